import { isUtf8 } from "node:buffer";
import { createWriteStream } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32 } from "node:zlib";
import yauzl from "yauzl";
import { LIMITS } from "../../../shared/limits.ts";
import { importTooLarge, isHidden, isLitter } from "../../../shared/transfer.ts";
import { Refusal } from "../../platform/errors.ts";
import { checkBytes } from "../../platform/limited.ts";
import { NOTION_WRAPPER } from "./notion.ts";

export interface Entry {
  /** In NFC, with `/` between names and none at either end. */
  path: string;
  kind: "file" | "folder" | "symlink";
  size: number;
  read(): AsyncIterable<Uint8Array>;
}

export interface Archive {
  entries: Entry[];
  /** The dot-files and dot-folders that were left out. */
  hidden: Set<string>;
}

const UTF8_FLAG = 0x800;
const FILE_TYPE_BITS = 0o170000;
const SYMLINK = 0o120000;

export function checkSize(entries: number, bytes = 0): void {
  const reason = importTooLarge(entries, bytes);
  if (reason) throw new Refusal("too_large", reason);
}

/** Faults in the zip's own bytes are the sender's to hear of. Those of this machine's disk are not. */
function unreadable(error: unknown, message: (cause: string) => string): unknown {
  if (!(error instanceof Error) || error instanceof Refusal || "syscall" in error) return error;
  return new Refusal("invalid", message(error.message));
}

async function* bytesOf(zip: yauzl.ZipFile, entry: yauzl.Entry, path: string): AsyncGenerator<Uint8Array> {
  let checksum = 0;
  try {
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error("its checksum is wrong, so the zip is damaged.");
  } catch (error) {
    throw unreadable(error, (cause) => `${path} cannot be unpacked: ${cause}`);
  }
}

function describe(zip: yauzl.ZipFile, entry: yauzl.Entry): Entry {
  // macOS writes UTF-8 names without saying so.
  const flags = isUtf8(entry.fileNameRaw) ? UTF8_FLAG : entry.generalPurposeBitFlag;
  const name = yauzl.getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false).normalize("NFC");
  const names = name.split("/").filter((part) => part !== "" && part !== ".");
  if (names.includes("..") || /^(\/.|[a-z]:\/)/i.test(name))
    throw new Refusal("invalid", `The path ${name} points outside the zip.`);
  if (entry.isEncrypted())
    throw new Refusal("invalid", `${name} is protected by a password. Unpack the zip and import the folder.`);
  const path = names.join("/").replace(NOTION_WRAPPER, "");
  const isSymlink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE_BITS) === SYMLINK;
  return {
    path,
    kind: isSymlink ? "symlink" : name.endsWith("/") ? "folder" : "file",
    size: entry.uncompressedSize,
    read: () => bytesOf(zip, entry, path),
  };
}

/**
 * Saves a zip in a folder under `scratch`, lends `work` its entries, and removes it. One that holds nothing
 * but zips, as Notion's exports do, stands for what is in those.
 */
export async function withArchive<T>(
  scratch: string,
  upload: AsyncIterable<Uint8Array>,
  work: (archive: Archive) => Promise<T>,
): Promise<T> {
  await mkdir(scratch, { recursive: true });
  const folder = await mkdtemp(join(scratch, "import-"));
  const zips: yauzl.ZipFile[] = [];
  const hidden = new Set<string>();
  let count = 0;
  let unpacked = 0;

  async function list(chunks: AsyncIterable<Uint8Array>, what: string): Promise<Entry[]> {
    const file = join(folder, `${zips.length}.zip`);
    await pipeline(chunks, createWriteStream(file));
    const entries: Entry[] = [];
    try {
      const zip = await yauzl.openPromise(file, { autoClose: false, decodeStrings: false });
      zips.push(zip);
      count += zip.entryCount;
      checkSize(count);
      for await (const raw of zip.eachEntry()) {
        const entry = describe(zip, raw);
        const names = entry.path.split("/");
        if (entry.path === "" || names.some(isLitter)) continue;
        const at = names.findIndex((name, i) =>
          isHidden(name, i < names.length - 1 || entry.kind === "folder"),
        );
        if (at >= 0) {
          hidden.add(names.slice(0, at + 1).join("/"));
          continue;
        }
        unpacked += entry.size;
        checkBytes(entry.size, LIMITS.fileBytes, `A file (${entry.path})`);
        checkSize(count, unpacked);
        entries.push(entry);
      }
    } catch (error) {
      throw unreadable(error, () => `${what} is not a zip file, or it is damaged or cut short.`);
    }
    return entries;
  }

  try {
    const outer = await list(upload, "This");
    if (!outer.every(({ kind, path }) => kind === "file" && /^[^/]+\.zip$/i.test(path)))
      return await work({ entries: outer, hidden });
    const parts: Entry[][] = [];
    for (const part of outer) parts.push(await list(part.read(), part.path));
    return await work({ entries: parts.flat(), hidden });
  } finally {
    for (const zip of zips) zip.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
