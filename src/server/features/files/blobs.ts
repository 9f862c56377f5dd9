import { join } from "node:path";
import { type Blobs, type ByteRange, diskBlobs, isMissing } from "../../platform/blobs.ts";
import type { Db } from "../../platform/database.ts";
import { s3Blobs, serverS3 } from "../../platform/s3.ts";
import type { Settings } from "../../platform/settings.ts";
import type { Services } from "../services.ts";
import { ATTACHED, readAttached } from "../sources/read.ts";

/** Starts the key of a blob that is an upload's parts, one after another. The upload's id follows. */
export const JOINED = "joined:";

async function* readJoined(
  db: Db,
  store: Blobs,
  uploadId: string,
  range?: ByteRange,
): AsyncGenerator<Uint8Array> {
  const { start: from = 0, end: to = Number.MAX_SAFE_INTEGER } = range ?? {};
  const parts = await db
    .selectFrom("uploadParts")
    .selectAll()
    .where("uploadId", "=", uploadId)
    .where("start", "<=", to)
    .orderBy("start")
    .execute();
  let expected = 0;
  for (const { key, start, size } of parts) {
    if (start !== expected) throw new Error(`Upload ${uploadId} lacks its part at byte ${expected}.`);
    expected += size;
    const inside = { start: Math.max(0, from - start), end: Math.min(size - 1, to - start) };
    if (inside.start < size) yield* store.read(key, inside);
  }
}

/** Writes to `bucket`, and still has what was stored on `disk` before there was one. */
const over = (disk: Blobs, bucket: Blobs): Blobs => ({
  write: bucket.write,
  async *read(key, range) {
    try {
      yield* disk.read(key, range);
    } catch (error) {
      if (!isMissing(error)) throw error;
      yield* bucket.read(key, range);
    }
  },
  remove: (key) => disk.remove(key).then(() => bucket.remove(key)),
});

export const filesFolder = (settings: Settings): string => join(settings.dataDir, "files");

export const openBucket = ({ env }: Settings): Blobs | undefined =>
  env.COTERIE_S3_BUCKET ? s3Blobs(env.COTERIE_S3_BUCKET, serverS3(env)) : undefined;

/** Whether a key has bytes of its own in the store. */
export const isStored = (key: string): boolean => !key.startsWith(JOINED) && !key.startsWith(ATTACHED);

export function openStore(settings: Settings): Blobs {
  const [disk, bucket] = [diskBlobs(filesFolder(settings)), openBucket(settings)];
  return bucket ? over(disk, bucket) : disk;
}

/** The disk or the S3 bucket, which also reads the keys that stand for bytes kept under other keys or elsewhere. */
export function openBlobs(services: Pick<Services, "settings" | "db" | "vault">): Blobs {
  const store = openStore(services.settings);
  return {
    write: store.write,
    read(key, range) {
      if (key.startsWith(JOINED)) return readJoined(services.db, store, key.slice(JOINED.length), range);
      if (key.startsWith(ATTACHED)) return readAttached(services, key.slice(ATTACHED.length), range);
      return store.read(key, range);
    },
    async remove(key) {
      if (isStored(key)) await store.remove(key);
    },
  };
}
