import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { openStore } from "../features/files/blobs.ts";
import { holdingBlobs } from "../features/files/hold.ts";
import { inParts } from "../platform/blobs.ts";
import { type Db, openDatabase, sqlitePath } from "../platform/database.ts";
import { appliedMigrations } from "../platform/migrations/index.ts";
import type { Settings } from "../platform/settings.ts";
import { VERSION } from "../platform/version.ts";
import { ArchiveWriter, type Counts, FORMAT, FRAME_BYTES, type Header, type Watcher } from "./archive.ts";
import { linesOf, putInPlace } from "./disk.ts";
import { listBlobs, openEach } from "./files-out.ts";
import { packRows } from "./rows.ts";
import { tablesOf } from "./schema.ts";
import { secretsOf } from "./secret.ts";
import { inSnapshot, readRows } from "./snapshot.ts";

export interface BackupOptions extends Watcher {
  /** Go on without files that the store has lost. */
  allowMissing?: boolean;
}

export interface BackupResult extends Counts {
  createdAt: string;
  missingFiles: number;
  /** Attached folders and buckets, whose files are not copied. */
  sources: number;
  secret: "included" | "environment" | "unknown";
}

async function lostFile(db: Db, key: string, { dataDir, env }: Settings): Promise<Error> {
  const blob = await db.selectFrom("blobs").select("pageId").where("key", "=", key).executeTakeFirst();
  const place = env.COTERIE_S3_BUCKET ? `${dataDir} or the bucket ${env.COTERIE_S3_BUCKET}` : dataDir;
  return new Error(
    `The stored file ${key}${blob?.pageId ? ` of page ${blob.pageId}` : ""} is not in ${place}. Give the server's own --data and COTERIE_S3_BUCKET, or add --allow-missing to back up the rest.`,
  );
}

async function write(
  db: Db,
  settings: Settings,
  { archive, keys }: { archive: ArchiveWriter; keys: string },
  { allowMissing, progress, signal }: BackupOptions,
): Promise<BackupResult> {
  const secrets = secretsOf(settings);
  const result: BackupResult = {
    createdAt: new Date().toISOString(),
    rows: 0,
    files: 0,
    bytes: 0,
    missingFiles: 0,
    sources: 0,
    secret: secrets.secret ? "included" : secrets.secretCheck ? "environment" : "unknown",
  };
  const add: ArchiveWriter["add"] = async (...frame) => {
    signal?.throwIfAborted();
    await archive.add(...frame);
    result.bytes = archive.bytes;
    await progress?.(result);
  };
  // The snapshot ends before the files are copied: while it lasts, neither database can reclaim space.
  await inSnapshot(settings, async (snapshot) => {
    const migrations = await appliedMigrations(snapshot);
    const { createdAt } = result;
    const header: Header = { format: FORMAT, version: VERSION, createdAt, migrations, ...secrets };
    await add("header", JSON.stringify(header));
    for (const table of await tablesOf(migrations)) {
      await add("table", JSON.stringify(table));
      for await (const rows of readRows(snapshot, table)) {
        result.rows += rows.length;
        if (table.name === "sources") result.sources += rows.length;
        await add("rows", await packRows(rows));
      }
    }
    await listBlobs(snapshot, keys);
  });
  for await (const { key, chunks } of openEach(openStore(settings), linesOf(keys))) {
    if (!chunks && !allowMissing) throw await lostFile(db, key, settings);
    result[chunks ? "files" : "missingFiles"]++;
    if (!chunks) continue;
    await add("file", key);
    for await (const part of inParts(chunks, FRAME_BYTES)) await add("bytes", part);
  }
  await add("end");
  return result;
}

/** Writes the database, as it is at one moment, and every file that it names to `path`. Servers may be running. */
export async function backUp(
  settings: Settings,
  path: string,
  options: BackupOptions = {},
): Promise<BackupResult> {
  if (existsSync(path)) throw new Error(`${path} exists already. Choose another name.`);
  if (!existsSync(dirname(path))) throw new Error(`There is no folder at ${dirname(path)}.`);
  const nothing = new Error(
    `There is no Coterie data in ${settings.databaseUrl ? "the database of DATABASE_URL" : settings.dataDir}. Give the server's own --data and DATABASE_URL.`,
  );
  if (!settings.databaseUrl && !existsSync(sqlitePath(settings))) throw nothing;
  const db = await openDatabase(settings);
  try {
    if ((await appliedMigrations(db)).length === 0) throw nothing;
    const folder = await mkdtemp(`${path}.partial-`);
    try {
      const [partial, keys] = [join(folder, "backup"), join(folder, "keys")];
      const result = await holdingBlobs(db, () =>
        ArchiveWriter.write(partial, (archive) => write(db, settings, { archive, keys }, options)),
      );
      await putInPlace(partial, path);
      return result;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  } finally {
    await db.destroy();
  }
}
