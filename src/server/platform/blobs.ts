import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";

/** The bytes from `start` up to and including `end`, as HTTP counts them. It must lie inside the blob. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Bytes by key. A key is written once, and what it means is recorded in the database. */
export interface Blobs {
  /** Resolves once the bytes would survive a power cut. A failure may leave part of them, to be removed. */
  write(key: string, chunks: AsyncIterable<Uint8Array>): Promise<void>;
  /** Opens nothing until it is iterated. */
  read(key: string, range?: ByteRange): AsyncIterable<Uint8Array>;
  /** Does nothing for a key that is not there. */
  remove(key: string): Promise<void>;
}

/** Whether a read failed because the disk or the bucket has no such key. */
export const isMissing = (error: unknown): boolean =>
  error instanceof Error &&
  ((error as NodeJS.ErrnoException).code === "ENOENT" || error.name === "NoSuchKey");

/**
 * Full parts and then a short one, which may be empty. Each is overwritten by the next: the AWS SDK's own
 * uploader makes new buffers, and their garbage doubles the memory that an upload takes.
 */
export async function* inParts(
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  partBytes: number,
): AsyncGenerator<Buffer> {
  let part = Buffer.alloc(0);
  let filled = 0;
  for await (let chunk of chunks) {
    const needed = Math.min(partBytes, filled + chunk.length);
    if (needed > part.length) part = Buffer.concat([part], Math.min(partBytes, needed * 4));
    while (chunk.length > 0) {
      const taken = chunk.subarray(0, partBytes - filled);
      part.set(taken, filled);
      chunk = chunk.subarray(taken.length);
      filled = (filled + taken.length) % partBytes;
      if (filled === 0) yield part;
    }
  }
  yield part.subarray(0, filled);
}

/** A new name is durable only once its folder is. Windows cannot open a folder, and journals names itself. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

export function diskBlobs(root: string): Blobs {
  const pathOf = (key: string): string => join(root, key.slice(0, 2), key);
  return {
    async write(key, chunks) {
      const folder = dirname(pathOf(key));
      const made = await mkdir(folder, { recursive: true, mode: 0o700 });
      await pipeline(chunks, createWriteStream(pathOf(key), { flags: "wx", mode: 0o600, flush: true }));
      await Promise.all((made ? [folder, root, dirname(root)] : [folder]).map(syncFolder));
    },
    async *read(key, range) {
      yield* createReadStream(pathOf(key), range);
    },
    remove: (key) => rm(pathOf(key), { force: true }),
  };
}
