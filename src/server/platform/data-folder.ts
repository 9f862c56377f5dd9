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

function stored({ dataDir }: Settings, name: string): string | undefined {
  const path = join(dataDir, name);
  return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
}

function keep({ dataDir }: Settings, name: string, value: string): string {
  const path = join(dataDir, name);
  writeFileSync(`${path}.new`, value, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  return value;
}

export const storedSecret = (settings: Settings): string | undefined => stored(settings, "secret");
export const keepSecret = (settings: Settings, secret: string): string => keep(settings, "secret", secret);

/** COTERIE_SECRET, or else one that is made on first run and kept in the folder. */
export const serverSecret = (settings: Settings): string =>
  settings.env.COTERIE_SECRET || (storedSecret(settings) ?? keepSecret(settings, newToken()));

/** Tells a server that was restarted from another that has come beside it. */
export const folderId = (settings: Settings): string =>
  stored(settings, "node") ?? keep(settings, "node", newToken());
