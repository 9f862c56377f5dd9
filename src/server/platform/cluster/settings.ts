import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../settings.ts";

const NEEDED = {
  DATABASE_URL: "nodes share one PostgreSQL database",
  COTERIE_S3_BUCKET: "a file on one node's disk would be missing on the others",
  COTERIE_SECRET: "each node must read the keys and tokens that the others have sealed",
};

/** Refuses settings with which nodes would seem to work together, and would not. */
export function checkClusterSettings({ redisUrl, dataDir, env }: Settings): void {
  if (!redisUrl) return;
  if (!/^rediss?:$/.test(URL.parse(redisUrl)?.protocol ?? ""))
    throw new Error("REDIS_URL must be an address like redis://host:6379, or rediss:// for TLS.");
  const missing = Object.entries(NEEDED).filter(([name]) => !env[name]);
  if (missing.length > 0) {
    const reasons = missing.map(([name, reason]) => `\n  ${name}: ${reason}`);
    throw new Error(`REDIS_URL makes this one node of several, which also needs:${reasons.join("")}`);
  }
  const files = join(dataDir, "files");
  const entries = existsSync(files) ? readdirSync(files, { recursive: true, withFileTypes: true }) : [];
  if (entries.some((entry) => entry.isFile()))
    throw new Error(
      `${files} holds uploaded files, which other nodes could not read. Move them to the bucket with coterie backup and coterie restore.`,
    );
}
