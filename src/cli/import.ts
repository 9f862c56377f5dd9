import { stat } from "node:fs/promises";
import { ReadableStream } from "node:stream/web";
import { makeZip, predictLength } from "client-zip";
import {
  checkImportSize,
  counted,
  describeCounts,
  type ImportResult,
  sendImport,
} from "../shared/transfer.ts";
import { withServer } from "./connection.ts";
import { bytesOf, listFolder, packedFile } from "./folder.ts";
import { megabytes, print, printable, withProgress } from "./terminal.ts";

interface Options {
  drive: string;
  parent?: string;
  json?: boolean;
}

const WARNINGS_SHOWN = 20;

async function zipOf(
  path: string,
  show: (status: string) => void,
): Promise<{ chunks: AsyncIterable<Uint8Array>; size: number }> {
  const stats = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new Error(`There is no file or folder at ${path}.`) : error;
  });
  if (!stats.isDirectory()) checkImportSize(1, stats.size);
  if (!stats.isDirectory() && /\.zip$/i.test(path)) return { chunks: bytesOf(path), size: stats.size };
  const entries = stats.isDirectory()
    ? await listFolder(path, (count) => show(`Found ${counted(count, "file")}`))
    : [packedFile(path, stats.size)];
  return { chunks: makeZip(entries), size: Number(predictLength(entries)) };
}

function report(result: ImportResult, json: boolean | undefined): void {
  const { counts, warnings, skipped } = result;
  print(json, result, [
    `Imported ${describeCounts(counts)}, with ${counted(counts.links, "link")} among them.`,
  ]);
  if (json) return;
  const notes = warnings.slice(0, WARNINGS_SHOWN).map(({ path, message }) => `${path}: ${message}`);
  if (counts.warnings > notes.length)
    notes.push(`There were ${counted(counts.warnings - notes.length, "more warning")}.`);
  if (skipped.length > 0)
    notes.push(
      `Left out as hidden: ${skipped.slice(0, WARNINGS_SHOWN).join(", ")}${skipped.length > WARNINGS_SHOWN ? ", and more" : ""}`,
    );
  for (const note of notes) console.error(printable(note));
}

export async function importPath(path: string, { drive, parent, json }: Options): Promise<void> {
  const result = await withServer((api) =>
    withProgress(async (show) => {
      const { chunks, size } = await zipOf(path, show);
      let readFailure: unknown;
      async function* sending(): AsyncGenerator<Uint8Array> {
        let sent = 0;
        try {
          for await (const chunk of chunks) {
            sent += chunk.length;
            show(`Sending ${megabytes(sent)} of ${megabytes(size)}`);
            yield chunk;
          }
        } catch (error) {
          readFailure = error;
          throw error;
        }
      }
      // Unless redirects are ruled out, fetch keeps a copy of the whole body to send again.
      const init = {
        body: ReadableStream.from(sending()) as BodyInit,
        duplex: "half",
        redirect: "error",
        window: null,
      } as const;
      const onProgress = (done: number, total: number): void =>
        show(`Made ${done.toLocaleString("en")} of ${counted(total, "page")}`);
      return sendImport(
        api,
        { driveId: drive, parentId: parent },
        init,
        process.stderr.isTTY ? onProgress : undefined,
      ).catch((error: unknown) => {
        throw readFailure ?? error;
      });
    }),
  );
  report(result, json);
}
