import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, vi } from "vitest";

export const NO_DISK = "A small disk is a tmpfs, which only root on Linux can mount.";

/** A real file system of 48 MiB in a temporary folder, if one can be mounted. Call it at the top of a test file. */
export function smallDisk() {
  const folder = mkdtempSync(join(tmpdir(), "coterie-disk-"));
  try {
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=48m", "tmpfs", folder], { stdio: "ignore" });
  } catch {
    rmSync(folder, { recursive: true });
    return undefined;
  }
  afterAll(() => {
    execFileSync("umount", ["--lazy", folder]);
    rmSync(folder, { recursive: true });
  });
  const filler = join(folder, "filler");
  return {
    /** Starts a test server whose data folder is on this disk. */
    holding<T>(start: () => Promise<T>) {
      vi.stubEnv("TMPDIR", folder);
      // The folder is made before the first await.
      const starting = start();
      vi.unstubAllEnvs();
      return starting;
    },
    /** Takes all the space that is left, but for `spare` bytes. */
    fill(spare = 0) {
      // A write-ahead log that has been used before has room for more commits, however full the disk is.
      for (const name of readdirSync(folder).filter((each) => each.startsWith("coterie-"))) {
        const database = new Sqlite(join(folder, name, "coterie.db"), { timeout: 30_000 });
        database.pragma("wal_checkpoint(truncate)");
        database.close();
      }
      appendFileSync(`${filler}.spare`, Buffer.alloc(spare));
      try {
        for (;;) appendFileSync(filler, Buffer.alloc(1024 ** 2));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
      rmSync(`${filler}.spare`);
    },
    free: () => rmSync(filler, { force: true }),
  };
}
