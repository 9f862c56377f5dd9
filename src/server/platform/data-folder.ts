import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { newToken } from "./secrets.ts";
import type { Settings } from "./settings.ts";

export function makeDataFolder(settings: Settings): void {
  mkdirSync(settings.dataDir, { recursive: true, mode: 0o700 });
}

/** For files that one request needs. It is emptied when the server starts. */
export const scratchFolder = (settings: Settings): string => join(settings.dataDir, "scratch");

/**
 * Refuses a second server on one folder, whose rooms would not see the first one's edits. The lock is
 * SQLite's, so the operating system releases it however the process ends.
 */
export function lockDataFolder(settings: Settings): { release(): void } {
  makeDataFolder(settings);
  const lock = new Sqlite(join(settings.dataDir, "server.lock"), { timeout: 0 });
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (cause) {
    lock.close();
    if (!(cause instanceof Sqlite.SqliteError && cause.code === "SQLITE_BUSY")) throw cause;
    throw new Error(`Another Coterie server is already using ${settings.dataDir}.`);
  }
  return { release: () => void lock.close() };
}

/** COTERIE_SECRET, or else one that is made on first run and kept in the folder. */
export function serverSecret(settings: Settings): string {
  if (settings.env.COTERIE_SECRET) return settings.env.COTERIE_SECRET;
  const path = join(settings.dataDir, "secret");
  if (!existsSync(path)) {
    writeFileSync(`${path}.new`, newToken(), { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  }
  return readFileSync(path, "utf8").trim();
}
