import { createWriteStream, existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import yauzl from "yauzl";
import { counted, isLitter } from "../shared/transfer.ts";
import { withServer } from "./connection.ts";
import { megabytes, print, withProgress } from "./terminal.ts";

interface Options {
  drive: string;
  out: string;
  page?: string;
  force?: boolean;
  json?: boolean;
}

async function checkFree(out: string, asZip: boolean, force: boolean): Promise<void> {
  if (!existsSync(out)) return;
  const isFolder = (await stat(out)).isDirectory();
  if (isFolder === asZip)
    throw new Error(`${out} is a ${isFolder ? "folder" : "file"}. Choose another --out.`);
  if (force || (isFolder && (await readdir(out)).every(isLitter))) return;
  throw new Error(
    `${out} ${isFolder ? "is not empty" : "exists"}. Choose another --out, or add --force to write over it.`,
  );
}

/** The zip reader refuses names that would leave `out`. */
async function unpack(
  zip: yauzl.ZipFile,
  out: string,
  force: boolean,
  onDone: (count: number) => void,
): Promise<void> {
  const folders = new Set<string>();
  for await (const entry of zip.eachEntry()) {
    const path = join(out, entry.fileName);
    const isFolder = entry.fileName.endsWith("/");
    const folder = isFolder ? path : dirname(path);
    if (!folders.has(folder)) await mkdir(folder, { recursive: true });
    folders.add(folder);
    if (!isFolder)
      await pipeline(
        await zip.openReadStreamPromise(entry),
        createWriteStream(path, { flags: force ? "w" : "wx" }),
      );
    onDone(zip.entriesRead);
  }
}

export async function exportDrive({ drive, page, force = false, json, ...options }: Options): Promise<void> {
  const out = resolve(options.out);
  const asZip = /\.zip$/i.test(out);
  await checkFree(out, asZip, force);
  const pages = await withServer((api) =>
    withProgress(async (show) => {
      const { body } = await api.fetch("GET /api/drives/{driveId}/export", { driveId: drive, pageId: page });
      async function* receiving(): AsyncGenerator<Uint8Array> {
        let received = 0;
        for await (const chunk of body ?? []) {
          received += chunk.length;
          show(`Received ${megabytes(received)}`);
          yield chunk;
        }
      }
      // Nothing is written over until the whole export is here, on the disk that it is meant for.
      const folder = asZip ? dirname(out) : out;
      await mkdir(folder, { recursive: true });
      const scratch = await mkdtemp(join(folder, ".coterie-export-"));
      const file = join(scratch, "export.zip");
      try {
        await pipeline(receiving(), createWriteStream(file));
        const zip = await yauzl.openPromise(file, { autoClose: false });
        try {
          if (!asZip)
            await unpack(zip, out, force, (done) => show(`Wrote ${done} of ${zip.entryCount} files`));
        } finally {
          zip.close();
        }
        if (asZip) await rename(file, out);
        // One entry for each page, and the manifest.
        return zip.entryCount - 1;
      } finally {
        await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
      }
    }),
  );
  print(json, { out, pages }, [`Exported ${counted(pages, "page")} to ${out}.`]);
}
