import { appendFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { isStored } from "../features/files/blobs.ts";
import { type Blobs, isMissing } from "../platform/blobs.ts";
import type { Db } from "../platform/database.ts";
import { FRAME_BYTES } from "./archive.ts";
import { readRows } from "./snapshot.ts";

/** Small files are read and written so many at a time, since each is mostly a wait for the store. */
export const FILES_AT_ONCE = 8;

/**
 * Writes down the keys of the blobs that are in use: those of a page, and those kept until further notice.
 * The others are still being written, or are waiting to be swept.
 */
export async function listBlobs(snapshot: Db, path: string): Promise<void> {
  for await (const rows of readRows(snapshot, { name: "blobs", columns: ["key", "pageId", "keepUntil"] })) {
    const used = rows.filter(
      ([key, pageId, keepUntil]) =>
        isStored(String(key)) && (pageId || keepUntil === Number.MAX_SAFE_INTEGER),
    );
    await appendFile(path, used.map(([key]) => `${key}\n`).join(""));
  }
}

interface Opened {
  key: string;
  /** Absent if the store does not have it. */
  chunks?: Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

/** Reads a small blob whole. A large one is begun again when its turn comes, so that no connection idles. */
async function readAhead(store: Blobs, key: string): Promise<Opened> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of store.read(key)) {
      size += chunk.length;
      if (size > FRAME_BYTES) return { key, chunks: store.read(key) };
      chunks.push(chunk);
    }
  } catch (error) {
    if (isMissing(error)) return { key };
    throw error;
  }
  return { key, chunks };
}

export const openEach = (store: Blobs, keys: AsyncIterable<string>): AsyncIterable<Opened> =>
  Readable.from(keys).map((key: string) => readAhead(store, key), { concurrency: FILES_AT_ONCE });
