import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { LEASE_MS } from "../../src/server/platform/cluster/membership.ts";
import { startNginx, startPostgres, startValkey } from "../support/daemons.ts";
import { serve } from "../support/process.ts";
import { freePorts } from "../support/programs.ts";
import { startS3 } from "../support/s3.ts";

/** Two `coterie serve` processes behind nginx, with a database, bus and bucket of their own, and ways to hurt them. */
export async function startStack(moreEnv: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "coterie-nodes-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const kept = <T extends { remove(): Promise<void> }>(server: T) => {
    onTestFinished(server.remove);
    return server;
  };
  const [postgres, valkey, s3] = [kept(await startPostgres()), kept(await startValkey()), await startS3()];
  onTestFinished(s3.stop);
  const [port = 0, ...nodePorts] = await freePorts(3);
  const { url } = kept(await startNginx(port, nodePorts));
  const env = {
    ...s3.env,
    ...moreEnv,
    DATABASE_URL: postgres.url,
    REDIS_URL: valkey.url,
    COTERIE_SECRET: "shared by all",
    COTERIE_PUBLIC_URL: url,
  };
  const newFolder = () => mkdtempSync(join(root, "node"));
  const folders = nodePorts.map(newFolder);
  const start = (index: number) => serve(folders[index] ?? "", `${nodePorts[index]}`, env);
  const nodes = await Promise.all([start(0), start(1)]);
  const stop = async (index: number, signal: NodeJS.Signals) => {
    nodes[index]?.child.kill(signal);
    await nodes[index]?.exited;
  };
  onTestFinished(async () => void (await Promise.all([stop(0, "SIGKILL"), stop(1, "SIGKILL")])));

  const restart = async (indexes: number[], signal: NodeJS.Signals, downMs: number) => {
    await Promise.all(indexes.map((index) => stop(index, signal)));
    await sleep(downMs);
    await Promise.all(
      indexes.map(async (index) => {
        nodes[index] = await start(index);
      }),
    );
  };
  const outage = (server: typeof valkey) => async (_: number, downMs: number) => {
    await server.stop();
    await sleep(downMs);
    await server.start();
  };
  const faults: Record<string, (index: number, downMs: number) => Promise<void>> = {
    "a node is killed": (index, downMs) => restart([index], "SIGKILL", downMs),
    "the bus is killed": outage(valkey),
    "the database crashes": outage(postgres),
    "a node is killed, and replaced by a new one": (index, downMs) => {
      folders[index] = newFolder();
      return restart([index], "SIGKILL", downMs);
    },
    "a node is asked to stop": (index, downMs) => restart([index], "SIGTERM", downMs),
    "both nodes are killed": (_, downMs) => restart([0, 1], "SIGKILL", downMs),
    async "a node hangs past its lease"(index, downMs) {
      nodes[index]?.child.kill("SIGSTOP");
      await sleep(LEASE_MS + 2000 + downMs);
      nodes[index]?.child.kill("SIGCONT");
    },
  };
  return {
    faults,
    setupUrl: nodes[0].setupUrl,
    nodeUrls: nodes.map((node) => node.url),
    /** How many nodes have ended without being told to. */
    crashed: () => nodes.filter(({ child }) => child.exitCode !== null || child.signalCode !== null).length,
  };
}
