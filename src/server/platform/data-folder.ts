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

const secretPath = (settings: Settings): string => join(settings.dataDir, "secret");

export const storedSecret = (settings: Settings): string | undefined =>
  existsSync(secretPath(settings)) ? readFileSync(secretPath(settings), "utf8").trim() : undefined;

export function keepSecret(settings: Settings, secret: string): string {
  const path = secretPath(settings);
  writeFileSync(`${path}.new`, secret, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  return secret;
}

/** COTERIE_SECRET, or else one that is made on first run and kept in the folder. */
export const serverSecret = (settings: Settings): string =>
  settings.env.COTERIE_SECRET || (storedSecret(settings) ?? keepSecret(settings, newToken()));
