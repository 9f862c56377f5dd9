import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as Y from "yjs";
import { openSqlite } from "../src/server/platform/sqlite.ts";
import { catchUpMessage, savedMessage } from "../src/server/sync/messages.ts";
import { newDocument, newDrive } from "../test/support/people.ts";
import { percentile, type Row, sideBySide } from "./results.ts";
import { startCoterie, startScript } from "./servers.ts";
import { type Load, type } from "./typing.ts";

type Figures = Awaited<ReturnType<typeof type>>;

async function coterie(load: Load): Promise<Figures> {
  const server = await startCoterie();
  const { pageId } = await newDocument(server.owner, await newDrive(server.owner));
  const target = {
    server,
    url: `${server.url.replace("http", "ws")}/sync/${pageId}`,
    headers: server.owner.headers,
    prefix: new Uint8Array(),
    greeting: catchUpMessage(new Y.Doc(), Uint8Array.of(0)),
    // Hocuspocus acknowledges every edit unasked.
    askAck: savedMessage(1),
  };
  return type(target, load).finally(server.stop);
}

async function hocuspocus(load: Load): Promise<Figures> {
  const server = await startScript("peers/hocuspocus.js");
  // Its messages start with the document's name, and the first is an authentication with an empty token.
  const target = {
    server,
    url: server.url.replace("http", "ws"),
    prefix: Buffer.from("\x04room"),
    greeting: Uint8Array.of(2, 0, 0),
  };
  return type(target, load).finally(server.stop);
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
