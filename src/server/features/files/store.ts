import { createHash } from "node:crypto";
import { extname } from "node:path";
import { type Db, inBatches } from "../../platform/database.ts";
import { notFound } from "../../platform/errors.ts";
import { gathering } from "../../platform/gather.ts";
import { newId } from "../../platform/ids.ts";
import { outageOf } from "../../platform/outages.ts";
import type { Tables } from "../../platform/tables.ts";
import { resetFileInfo } from "../library/info.ts";
import { textTypeOf } from "../library/kinds.ts";
import type { Services } from "../services.ts";
import { breathe } from "../transfer/breathe.ts";
import { blobsAreHeld } from "./hold.ts";

export type FileVersion = Tables["fileVersions"];
export type Stored = Pick<FileVersion, "blobKey" | "size" | "sha256">;
type Storage = Pick<Services, "db" | "blobs">;

/** Longer than any upload takes: after it, bytes that no page claimed were left by a crash. */
const UNCLAIMED_MS = 24 * 60 * 60 * 1000;

/** Removes the blobs that no page holds and no upload is still writing, unless a backup may need them. */
export async function sweepBlobs({ db, blobs }: Storage): Promise<void> {
  const loose = await db
    .selectFrom("blobs")
    .select("key")
    .where("pageId", "is", null)
    .where("keepUntil", "<=", Date.now())
    .execute();
  if (loose.length === 0 || (await blobsAreHeld(db))) return;
  for (const keys of inBatches(
    loose.map(({ key }) => key),
    50,
  )) {
    await Promise.all(keys.map((key) => blobs.remove(key)));
    await db.deleteFrom("blobs").where("key", "in", keys).execute();
    await breathe();
  }
}

/** Has the next sweep remove these blobs, unless a page holds them. */
export async function releaseBlobs(db: Db, keys: string[]): Promise<void> {
  for (const batch of inBatches(keys))
    await db.updateTable("blobs").set({ keepUntil: 0 }).where("key", "in", batch).execute();
}

async function removeUnclaimed({ db, blobs }: Storage, keys: string[]): Promise<void> {
  for (const batch of inBatches(keys)) {
    const unclaimed = await db
      .selectFrom("blobs")
      .select("key")
      .where("key", "in", batch)
      .where("pageId", "is", null)
      .where("keepUntil", "<", Number.MAX_SAFE_INTEGER)
      .execute();
    for (const { key } of unclaimed) await blobs.remove(key);
  }
}

const recordKeys = gathering(async (db, lists: string[][]) => {
  const keepUntil = Date.now() + UNCLAIMED_MS;
  for (const batch of inBatches(lists.flat())) {
    await db
      .insertInto("blobs")
      .values(batch.map((key) => ({ key, keepUntil })))
      .execute();
  }
  return lists;
});

/**
 * Lends `work` keys to store bytes under and then claim with `addVersions`. They are recorded first, so
 * that neither a failure nor a crash leaves bytes on disk that nothing knows of.
 */
export async function withBlobKeys<T>(
  storage: Storage,
  count: number,
  work: (keys: string[]) => Promise<T>,
): Promise<T> {
  const { db } = storage;
  const keys = Array.from({ length: count }, () => newId());
  await recordKeys(db, keys);
  try {
    return await work(keys);
  } catch (error) {
    // The bytes go first: on a full disk, nothing can be recorded until they have.
    if (outageOf(error) === "disk_full") await removeUnclaimed(storage, keys).catch(() => {});
    // The first failure is the one to report. What cannot be freed now is freed by a later sweep.
    await releaseBlobs(db, keys)
      .then(() => sweepBlobs(storage))
      .catch(() => {});
    throw error;
  }
}

export const UNKNOWN_TYPE = "application/octet-stream";

/** The name decides. What the sender `declared` counts only for a name that says nothing. */
export async function mediaTypeOf(name: string, declared = ""): Promise<string> {
  const { default: mime } = await import("mime");
  return (
    textTypeOf(name) ??
    mime.getType(extname(name)) ??
    mime.getType(mime.getExtension(declared) ?? "") ??
    UNKNOWN_TYPE
  );
}

export async function storeBytes(
  { blobs }: Storage,
  blobKey: string,
  chunks: AsyncIterable<Uint8Array>,
): Promise<Stored> {
  const hash = createHash("sha256");
  let size = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  await blobs.write(blobKey, measured());
  return { blobKey, size, sha256: hash.digest("hex") };
}

/** Makes stored bytes those of FILE pages, in the transaction that adds or changes the pages. */
export async function addVersions(
  trx: Db,
  createdBy: string,
  versions: (Omit<FileVersion, "createdBy" | "createdAt" | "modifiedAt"> & { modifiedAt?: number | null })[],
): Promise<void> {
  const createdAt = Date.now();
  for (const batch of inBatches(versions)) {
    await trx
      .insertInto("fileVersions")
      .values(
        batch.map((version) => ({
          ...version,
          modifiedAt: version.modifiedAt ?? null,
          createdBy,
          createdAt,
        })),
      )
      .execute();
    await trx
      .insertInto("blobs")
      .values(batch.map(({ blobKey, pageId }) => ({ key: blobKey, pageId, keepUntil: 0 })))
      .onConflict((conflict) =>
        conflict.column("key").doUpdateSet((eb) => ({ pageId: eb.ref("excluded.pageId"), keepUntil: 0 })),
      )
      .execute();
    await resetFileInfo(trx, batch);
  }
}

export async function currentVersion(db: Db, pageId: string): Promise<FileVersion> {
  const version = await db
    .selectFrom("fileVersions")
    .selectAll()
    .where("pageId", "=", pageId)
    .orderBy("number", "desc")
    .limit(1)
    .executeTakeFirst();
  return version ?? notFound("file");
}
