import { buffer } from "node:stream/consumers";
import { downloadZip } from "client-zip";
import yauzl from "yauzl";
import type { Caller } from "./people.ts";

/** By path. A folder's path ends in `/`. */
export type Files = Record<string, string | Buffer>;

export async function zipOf(files: Files) {
  const entries = Object.entries(files).map(([name, input]) =>
    name.endsWith("/") ? { name } : { name, input },
  );
  return Buffer.from(await downloadZip(entries).arrayBuffer());
}

export async function unzip(bytes: Buffer) {
  const zip = await yauzl.fromBufferPromise(bytes);
  const files: Record<string, Buffer> = {};
  for await (const entry of zip.eachEntry())
    files[entry.fileName] = await buffer(await zip.openReadStreamPromise(entry));
  return files;
}

export const importZip = ({ api }: Caller, driveId: string, body: Buffer, parentId?: string) =>
  api("POST /api/drives/{driveId}/import", { driveId, parentId }, { body });

export const exportZip = async ({ api }: Caller, driveId: string, pageId?: string) =>
  Buffer.from(await (await api.fetch("GET /api/drives/{driveId}/export", { driveId, pageId })).arrayBuffer());

/** A drive's pages in order, each with its text or bytes. Ids in texts are replaced by `{name(page)}`. */
export async function readDrive(
  { api }: Caller,
  driveId: string,
  name: (path: string, index: number) => string = (path) => path,
) {
  const pages: { id: string; path: string; type: string; text: string; mediaType?: string }[] = [];
  async function walk(parentId?: string) {
    const { items } = await api("GET /api/drives/{driveId}/pages", { driveId, parentId, limit: 1000 });
    for (const { id: pageId, hasChildren } of items) {
      const { path, type, content = "", file } = await api("GET /api/pages/{pageId}", { pageId });
      const text = file
        ? await (await api.fetch("GET /api/pages/{pageId}/file", { pageId })).text()
        : content;
      pages.push({ id: pageId, path, type, text, mediaType: file?.mediaType });
      if (hasChildren) await walk(pageId);
    }
  }
  await walk();
  const names = new Map(pages.map(({ id, path }, index) => [id, `{${name(path, index)}}`]));
  return pages.map(({ id: _, ...page }) => ({
    ...page,
    text: page.text.replace(/\w{20}/g, (id) => names.get(id) ?? id),
  }));
}
