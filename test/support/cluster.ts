import { mkdtempSync } from "node:fs";
import { join as joinPath } from "node:path";
import { startServer } from "../../src/server/main.ts";
import { readSettings } from "../../src/server/platform/settings.ts";
import { startValkey, VALKEY } from "./daemons.ts";
import { type Caller, caller, join } from "./people.ts";
import { relayTo } from "./relay.ts";
import { startS3, WEED } from "./s3.ts";
import { freshStorage } from "./storage.ts";

export const CLUSTER = process.env.TEST_POSTGRES_URL && VALKEY && WEED;
export const NO_CLUSTER = "Set TEST_POSTGRES_URL, and put `valkey-server` and SeaweedFS's `weed` on PATH.";

/** The same person, calling another node. */
export const via = <T extends Caller>(node: { url: string }, person: T): T => ({
  ...person,
  ...caller(node.url, person.headers),
});

/** Two nodes in this process, started together on empty storage. `bus` can be cut. Call `remove` when done. */
export async function twoNodes(moreEnv: Record<string, string> = {}) {
  const [storage, valkey, s3] = await Promise.all([freshStorage(), startValkey(), startS3()]);
  const bus = await relayTo(valkey.url);
  const env = { ...storage.env, ...s3.env, ...moreEnv, REDIS_URL: bus.url, COTERIE_SECRET: "shared by all" };
  const start = (changes: Record<string, string | undefined> = {}) =>
    startServer(readSettings(mkdtempSync(joinPath(storage.dataDir, "node")), { ...env, ...changes }), {
      host: "127.0.0.1",
      port: 0,
    });
  const [a, b] = await Promise.all([start(), start()]);
  return {
    a,
    b,
    bus,
    start,
    owner: await join(a.setupUrl ?? "", "Owner"),
    async remove() {
      await Promise.all([a.close(), b.close()]);
      await Promise.all([bus.close(), valkey.remove(), s3.stop(), storage.remove()]);
    },
  };
}
