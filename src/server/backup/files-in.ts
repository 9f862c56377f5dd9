import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { filesFolder, openBucket } from "../features/files/blobs.ts";
import { type Blobs, diskBlobs, isMissing } from "../platform/blobs.ts";
import type { Settings } from "../platform/settings.ts";
import { type ArchiveReader, FRAME_BYTES } from "./archive.ts";
import { linesOf, moveInto } from "./disk.ts";
import { FILES_AT_ONCE } from "./files-out.ts";

/** No key leads out of the store. */
const KEY = /^[\w-]+(\/[\w-]+)*(\.\w+)?$/;

async function digest(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/**
 * A backup's files on their way into the bucket or the data folder. Nothing that is there already is written
 * over or removed, since it may be all that is left of the old server. No file has its key before it is
 * whole, so what a killed restore leaves is of use to the next.
 */
export class Arrivals {
  /** How many were there already, with the same bytes. */
  present = 0;
  readonly #folder: string;
  /** Inside the files' folder, which may be a disk of its own. */
  readonly #staging: string;
  readonly #bucket: Blobs | undefined;
  /** Lists the keys that have been written to the bucket. */
  readonly #written: string;

  constructor(settings: Settings, workFolder: string) {
    this.#folder = filesFolder(settings);
    this.#staging = join(this.#folder, "restoring");
    this.#bucket = openBucket(settings);
    this.#written = join(workFolder, "written");
  }

  async #add(key: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const there = await digest((this.#bucket ?? diskBlobs(this.#folder)).read(key)).catch((error: unknown) =>
      isMissing(error) ? undefined : Promise.reject(error),
    );
    if (!there) {
      if (this.#bucket) await appendFile(this.#written, `${key}\n`);
      return (this.#bucket ?? diskBlobs(this.#staging)).write(key, chunks);
    }
    if (there !== (await digest(chunks)))
      throw new Error(
        `${this.#bucket ? "The bucket" : this.#folder} holds another file under the key ${key}.`,
      );
    this.present++;
  }

  /** Takes every file from the archive. Nothing is still being written when it ends, even by failing. */
  async receive(archive: ArchiveReader, advanced: (files: number) => Promise<void>): Promise<void> {
    await rm(this.#staging, { recursive: true, force: true });
    async function* from(first: Buffer): AsyncGenerator<Buffer> {
      yield first;
      for await (const part of archive.each("bytes")) {
        await advanced(0);
        yield part;
      }
    }
    const writing: Promise<void>[] = [];
    try {
      for await (const name of archive.each("file")) {
        const [key, first] = [name.toString(), await archive.take("bytes")];
        if (!first || !KEY.test(key)) throw archive.damaged();
        if (writing.length === FILES_AT_ONCE) await writing.shift();
        // Only a file's last frame is short.
        const isWhole = first.length < FRAME_BYTES;
        const added = this.#add(key, isWhole ? Readable.from([first]) : from(first));
        added.catch(() => {});
        if (isWhole) writing.push(added);
        else await added;
        await advanced(1);
      }
      await Promise.all(writing);
    } finally {
      await Promise.allSettled(writing);
    }
  }

  /** From here on the files stay: a commit that seems to fail may have been made. */
  async keep(): Promise<void> {
    await rm(this.#written, { force: true });
    if (existsSync(this.#staging)) await moveInto(this.#staging, this.#folder);
  }

  /** Removes what has not been kept, as far as the store can be reached. */
  async close(): Promise<void> {
    await rm(this.#staging, { recursive: true, force: true });
    await rmdir(this.#folder).catch(() => {});
    await Readable.from(linesOf(this.#written))
      .forEach(async (key: string) => this.#bucket?.remove(key), { concurrency: FILES_AT_ONCE })
      .catch(() => {});
  }
}
