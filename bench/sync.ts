import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as Y from "yjs";
import { openSqlite } from "../src/server/platform/sqlite.ts";
import { catchUpMessage, savedMessage } from "../src/server/sync/messages.ts";
import { startPostgres, startValkey } from "../test/support/daemons.ts";
import { newDocument, newDrive } from "../test/support/people.ts";
import { percentile, type Row, sideBySide, within } from "./results.ts";
import { CLI, type Measured, startCoterie, startScript } from "./servers.ts";
import { type Load, type } from "./typing.ts";

type Figures = Awaited<ReturnType<typeof type>>;

const stopAll = (servers: Measured[]): Promise<unknown> =>
  Promise.all(servers.map((server) => server.stop()));

/** With `nodes` above one, `env` must make them a cluster. */
async function coterie(load: Load, nodes = 1, env: Record<string, string> = {}): Promise<Figures> {
  const { owner, ...first } = await startCoterie(env);
  const servers: Measured[] = [first];
  while (servers.length < nodes) servers.push(await startScript(CLI, ["serve", "--port", "0"], env));
  const { pageId } = await newDocument(owner, await newDrive(owner));
  const target = {
    servers,
    path: `/sync/${pageId}`,
    headers: owner.headers,
    prefix: new Uint8Array(),
    greeting: catchUpMessage(new Y.Doc(), Uint8Array.of(0)),
    // Hocuspocus acknowledges every edit unasked.
    askAck: savedMessage(1),
  };
  return type(target, load).finally(() => stopAll(servers));
}

async function hocuspocus(load: Load, nodes = 1, env: Record<string, string> = {}): Promise<Figures> {
  const script = nodes > 1 ? "peers/hocuspocus-node.js" : "peers/hocuspocus.js";
  const servers: Measured[] = [];
  while (servers.length < nodes) servers.push(await startScript(script, [], env));
  // Its messages start with the document's name, and the first is an authentication with an empty token.
  const target = { servers, path: "", prefix: Buffer.from("\x04room"), greeting: Uint8Array.of(2, 0, 0) };
  return type(target, load).finally(() => stopAll(servers));
}

/** The 99th percentile of one small durable commit on this disk, at the rooms' pace. */
async function commitMs(): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "coterie-bench-"));
  const db = openSqlite(join(folder, "commit.db")).exec("create table log (entry blob)");
  const insert = db.prepare("insert into log values (randomblob(500))");
  const times: number[] = [];
  for (let n = 0; n < 300; n++) {
    const began = performance.now();
    insert.run();
    times.push(performance.now() - began);
    await sleep(15);
  }
  db.close();
  rmSync(folder, { recursive: true });
  return percentile(times, 0.99);
}

export async function benchSync(): Promise<Row[]> {
  const rows: Row[] = [];
  const commit = await commitMs();
  for (const cursors of [true, false]) {
    const load = { editors: 100, keysPerSecond: 5, cursors };
    const { ours, peer } = await sideBySide(
      () => coterie(load),
      () => hocuspocus(load),
    );
    const room = `100 editors, ${cursors ? "with" : "no"} cursors`;
    const peerName = "Hocuspocus";
    rows.push(
      {
        measure: `${room}: CPU ms per 1,000 edits`,
        ours: ours.cpuMs,
        peer: peer.cpuMs,
        peerName,
        target: "0.33 or less",
        met: ours.cpuMs <= peer.cpuMs / 3,
      },
      {
        measure: `${room}: p99 delay, ms`,
        ours: ours.p99Ms,
        peer: peer.p99Ms,
        peerName,
        target: `peer plus one commit (${commit.toFixed(1)} ms)`,
        met: ours.p99Ms <= peer.p99Ms + commit,
      },
    );
  }
  return rows;
}

export async function benchCluster(): Promise<Row[]> {
  const valkey = await startValkey();
  // No file is stored, so nothing is ever sent to the bucket.
  const shared = {
    REDIS_URL: valkey.url,
    COTERIE_SECRET: "bench",
    COTERIE_S3_BUCKET: "unused",
    COTERIE_S3_ENDPOINT: "http://127.0.0.1",
  };
  const onNewDatabase = async (side: typeof coterie, load: Load): Promise<Figures> => {
    const postgres = await startPostgres();
    return side(load, 2, { ...shared, DATABASE_URL: postgres.url }).finally(postgres.remove);
  };
  const rows: Row[] = [];
  try {
    for (const cursors of [true, false]) {
      const load = { editors: 100, keysPerSecond: 5, cursors };
      const { ours, peer } = await sideBySide(
        () => onNewDatabase(coterie, load),
        () => onNewDatabase(hocuspocus, load),
      );
      const room = `Two nodes, 100 editors, ${cursors ? "with" : "no"} cursors`;
      const peerName = "Hocuspocus with Redis";
      rows.push(
        within(`${room}: CPU ms per 1,000 edits`, { ours: ours.cpuMs, peer: peer.cpuMs }, peerName, 0.5),
        {
          measure: `${room}: p99 delay, ms`,
          ours: ours.p99Ms,
          peer: peer.p99Ms,
          peerName,
          target: "under 100",
          met: ours.p99Ms < 100,
        },
      );
    }
  } finally {
    await valkey.remove();
  }
  return rows;
}
