import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { z } from "zod";

/**
 * A backup is this line and then frames: a kind (1 byte), a length (4), a check (4), the payload and a check
 * (4). Each check is the CRC-32 of all that came before it, checks aside, so nothing damaged, lost or
 * reordered is ever acted on. Tar would need each file's size before its bytes, and checks no contents.
 */
const MAGIC = Buffer.from("Coterie backup\n");
export const FORMAT = 1;

/** In order: `header`; each `table` with its `rows`; each `file` with its `bytes`; `end`. */
const KINDS = ["header", "table", "rows", "file", "bytes", "end"] as const;
export type Kind = (typeof KINDS)[number];

/** About how much of a table or a file is in one frame, and so in memory. */
export const FRAME_BYTES = 1024 ** 2;

export const Header = z.object({
  format: z.number(),
  version: z.string(),
  createdAt: z.string(),
  migrations: z.array(z.string()),
  /** The data folder's secret. COTERIE_SECRET is never written to a backup. */
  secret: z.string().nullable(),
  /** Something sealed, to tell the right secret by. */
  secretCheck: z.string().nullable(),
});
export type Header = z.infer<typeof Header>;

export interface Counts {
  rows: number;
  files: number;
  /** Of the backup. */
  bytes: number;
}

export interface Watcher {
  /** The work waits for it. */
  progress?(counts: Counts): void | Promise<void>;
  /** Stops the work, and takes back what it has done. */
  signal?: AbortSignal;
}

/** zlib starts again from 0 when it is given a null pointer, which an empty buffer may have. */
const extend = (check: number, bytes: Uint8Array): number => (bytes.length > 0 ? crc32(bytes, check) : check);

export class ArchiveWriter {
  bytes = MAGIC.length;
  readonly #file: FileHandle;
  #check = 0;

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  /** Resolves once all that `fill` has written is on disk. */
  static async write<T>(path: string, fill: (archive: ArchiveWriter) => Promise<T>): Promise<T> {
    const file = await open(path, "wx", 0o600);
    try {
      await file.writeFile(MAGIC);
      const result = await fill(new ArchiveWriter(file));
      await file.sync();
      return result;
    } finally {
      await file.close();
    }
  }

  async add(kind: Kind, content: Uint8Array | string = ""): Promise<void> {
    const payload = typeof content === "string" ? Buffer.from(content) : content;
    const [head, tail] = [Buffer.alloc(9), Buffer.alloc(4)];
    head.writeUInt8(KINDS.indexOf(kind));
    head.writeUInt32BE(payload.length, 1);
    this.#check = extend(this.#check, head.subarray(0, 5));
    head.writeUInt32BE(this.#check, 5);
    this.#check = extend(this.#check, payload);
    tail.writeUInt32BE(this.#check);
    const parts = [head, payload, tail];
    const { bytesWritten } = await this.#file.writev(parts);
    const size = head.length + payload.length + tail.length;
    // A disk that fills up takes part of a write, and fails the next.
    if (bytesWritten < size) await this.#file.writeFile(Buffer.concat(parts).subarray(bytesWritten));
    this.bytes += size;
  }
}

export class ArchiveReader {
  bytes = 0;
  readonly #file: FileHandle;
  readonly #path: string;
  #check = 0;
  #next: { kind: Kind | undefined; length: number } | undefined;

  private constructor(file: FileHandle, path: string) {
    this.#file = file;
    this.#path = path;
  }

  static async read<T>(path: string, use: (archive: ArchiveReader) => Promise<T>): Promise<T> {
    const file = await open(path).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error(`There is no file at ${path}.`) : error;
    });
    try {
      const archive = new ArchiveReader(file, path);
      if ((await file.stat()).isDirectory() || !MAGIC.equals(await archive.#upTo(MAGIC.length)))
        throw new Error(`${path} is not a Coterie backup.`);
      return await use(archive);
    } finally {
      await file.close();
    }
  }

  damaged(): Error {
    return new Error(`${this.#path} is damaged, at or before byte ${this.bytes}.`);
  }

  async #upTo(length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await this.#file.read(bytes, filled, length - filled, null);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    this.bytes += filled;
    return bytes.subarray(0, filled);
  }

  async #checked(length: number): Promise<Buffer> {
    const bytes = await this.#upTo(length + 4);
    if (bytes.length < length + 4)
      throw new Error(`${this.#path} is cut short: it ends after ${this.bytes} bytes.`);
    this.#check = extend(this.#check, bytes.subarray(0, length));
    if (bytes.readUInt32BE(length) !== this.#check) throw this.damaged();
    return bytes.subarray(0, length);
  }

  /** The next frame's payload, if it is of this kind. */
  async take(kind: Kind): Promise<Buffer | undefined> {
    if (!this.#next) {
      const head = await this.#checked(5);
      this.#next = { kind: KINDS[head.readUInt8()], length: head.readUInt32BE(1) };
    }
    if (this.#next.kind !== kind) return undefined;
    const { length } = this.#next;
    this.#next = undefined;
    return this.#checked(length);
  }

  /** Frames, for as long as they are of this kind. Those between two of them must be taken meanwhile. */
  async *each(kind: Kind): AsyncGenerator<Buffer> {
    for (let payload = await this.take(kind); payload; payload = await this.take(kind)) yield payload;
  }

  async end(): Promise<void> {
    if (!(await this.take("end")) || (await this.#upTo(1)).length > 0) throw this.damaged();
  }
}
