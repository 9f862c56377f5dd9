import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { keepSecret, lockDataFolder } from "../platform/data-folder.ts";
import { type Db, exclusively, openDatabase, sqlitePath } from "../platform/database.ts";
import { hasMigrations, isKnownMigration } from "../platform/migrations/index.ts";
import type { Settings } from "../platform/settings.ts";
import { VERSION } from "../platform/version.ts";
import { ArchiveReader, type Counts, FORMAT, Header, type Watcher } from "./archive.ts";
import { putInPlace } from "./disk.ts";
import { Arrivals } from "./files-in.ts";
import { loadTables } from "./load.ts";
import { secretToKeep } from "./secret.ts";
import { liftTimeouts } from "./snapshot.ts";

export interface RestoreOptions extends Watcher {
  /** Go on although the server will not have the secret that the backup was made under. */
  newSecret?: boolean;
}

export interface RestoreResult extends Counts {
  createdAt: string;
  /** Of the files, those that the store had already. */
  filesPresent: number;
}

async function readHeader(archive: ArchiveReader): Promise<Header> {
  const frame = await archive.take("header");
  if (!frame) throw archive.damaged();
  const fields: unknown = JSON.parse(frame.toString());
  // These two keep their meaning in every format.
  const { format, version } = Header.pick({ format: true, version: true }).parse(fields);
  const header = format === FORMAT ? Header.parse(fields) : undefined;
  if (header?.migrations.every(isKnownMigration)) return header;
  throw new Error(
    `This backup was made by a newer Coterie (${version}; this is ${VERSION}). Upgrade to restore it; nothing was changed.`,
  );
}

const occupied = (): Error =>
  new Error("The database of DATABASE_URL holds Coterie's data already. Restore into a new, empty database.");

async function refuseIfOccupied(settings: Settings): Promise<void> {
  if (settings.databaseUrl) {
    const db = await openDatabase(settings);
    if (await hasMigrations(db).finally(() => db.destroy())) throw occupied();
  } else if (["", "-wal"].some((ending) => existsSync(sqlitePath(settings) + ending))) {
    throw new Error(
      `${settings.dataDir} holds Coterie's data already. Restore into a new folder, with --data.`,
    );
  }
}

/** Makes the database appear whole or not at all: PostgreSQL's by one commit, and SQLite's by a rename. */
async function createDatabase(
  settings: Settings,
  workFolder: string,
  fill: (trx: Db) => Promise<void>,
): Promise<void> {
  const staged = settings.databaseUrl ? settings : { ...settings, dataDir: workFolder };
  const db = await openDatabase(staged);
  try {
    // The write-ahead log would take as much room again as the database.
    if (!settings.databaseUrl) await sql`pragma journal_mode = delete`.execute(db);
    // A server that starts meanwhile waits for this lock.
    await exclusively(db, "migrations", async (trx) => {
      await liftTimeouts(trx);
      if (await hasMigrations(trx)) throw occupied();
      await fill(trx);
    });
    if (!settings.databaseUrl) await sql`pragma journal_mode = wal`.execute(db);
  } finally {
    await db.destroy();
  }
  if (!settings.databaseUrl) await putInPlace(sqlitePath(staged), sqlitePath(settings));
}

/** Lends `work` a folder in the data folder, which no server or other restore is using. */
async function inWorkFolder<T>(settings: Settings, work: (folder: string) => Promise<T>): Promise<T> {
  const lock = lockDataFolder(settings);
  const folder = join(settings.dataDir, "restoring");
  const clear = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    await clear();
    await mkdir(folder, { mode: 0o700 });
    return await work(folder).finally(clear);
  } finally {
    lock.release();
  }
}

/** Restores a backup where there is no data. The database comes last, so until then there is nothing to serve. */
export function restore(
  settings: Settings,
  path: string,
  options: RestoreOptions = {},
): Promise<RestoreResult> {
  return ArchiveReader.read(path, async (archive) => {
    const header = await readHeader(archive);
    await refuseIfOccupied(settings);
    const secret = options.newSecret ? null : secretToKeep(settings, header);
    const counts: Counts = { rows: 0, files: 0, bytes: 0 };
    const advance = async (what: keyof Counts, by: number): Promise<void> => {
      options.signal?.throwIfAborted();
      counts[what] += by;
      counts.bytes = archive.bytes;
      await options.progress?.(counts);
    };
    return inWorkFolder(settings, async (folder) => {
      const files = new Arrivals(settings, folder);
      await createDatabase(settings, folder, async (trx) => {
        await loadTables(trx, archive, header.migrations, (rows) => advance("rows", rows));
        await files.receive(archive, (count) => advance("files", count));
        await archive.end();
        await files.keep();
        if (secret) keepSecret(settings, secret);
      }).finally(() => files.close());
      return { createdAt: header.createdAt, ...counts, bytes: archive.bytes, filesPresent: files.present };
    });
  });
}
