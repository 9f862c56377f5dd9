import { stat } from "node:fs/promises";
import { basename, extname } from "node:path";
import mime from "mime";
import type { Client } from "../shared/client.ts";
import { MEDIA_TYPE, type Media } from "../shared/media.ts";
import { parseMetadata } from "./config.ts";
import { findLogin, withDeleteScope, withServer } from "./connection.ts";
import { ask, megabytes, print, withProgress } from "./terminal.ts";
import { sendLocal } from "./upload.ts";

const FOLDER = "Media";

interface Options {
  bucket?: string;
  json?: boolean;
}

interface UploadOptions extends Options {
  object?: string;
  contentType?: string;
  metadata?: string;
  private?: boolean;
}

/** An object's name is its path in the Media folder. Media elsewhere in the drive goes by its whole path. */
type Stored = Media & { object: string };

const named = (media: Media): Stored => ({
  object: media.path.startsWith(`/${FOLDER}/`) ? media.path.slice(FOLDER.length + 2) : media.path,
  ...media,
});

async function driveOf(api: Client, bucket: string | undefined): Promise<string> {
  const { items } = await api("GET /api/drives");
  const [drive, another] = items.filter(({ id, name, personal }) =>
    bucket ? id === bucket || name.toLowerCase() === bucket.toLowerCase() : personal,
  );
  if (drive && !another) return drive.id;
  const found = drive ? "More than one drive is called" : "There is no drive called";
  throw new Error(`${found} “${bucket ?? "Your Pages"}”. Give --bucket an id from \`coterie drives\`.`);
}

async function mediaIn(api: Client, bucket: string | undefined): Promise<Stored[]> {
  const driveId = await driveOf(api, bucket);
  const items: Stored[] = [];
  let cursor: string | undefined;
  do {
    const page = await api("GET /api/drives/{driveId}/media", { driveId, cursor, limit: 1000 });
    items.push(...page.items.map(named));
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items.sort((a, b) => a.object.localeCompare(b.object, "en"));
}

export async function upload(file: string, options: UploadOptions): Promise<void> {
  const { bucket, json } = options;
  const metadata = options.metadata === undefined ? undefined : parseMetadata(options.metadata);
  if (options.contentType !== undefined && !MEDIA_TYPE.test(options.contentType))
    throw new Error("--content-type must be a media type, such as image/png.");
  const names = (options.object ?? basename(file)).split("/").filter((name) => name !== "" && name !== ".");
  if (names.length === 0 || names.includes(".."))
    throw new Error("--object is a path in the Media folder, such as stimuli/cat.png.");
  // The server goes by the object's name, which may have no extension.
  const guessed = mime.getType(extname(names.join("/"))) ? undefined : mime.getType(extname(file));
  const contentType = options.contentType ?? guessed ?? undefined;
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile()) throw new Error(`There is no file at ${file}.`);
  const local = { from: file, path: [FOLDER, ...names].join("/"), size: stats.size, mtimeMs: stats.mtimeMs };
  const login = await findLogin();
  const media = await withServer(async (api) => {
    const driveId = await driveOf(api, bucket);
    const pageId = await withProgress((show) =>
      sendLocal(login, driveId, local, (bytes) => show(`${megabytes(bytes)} of ${megabytes(local.size)}`)),
    );
    return named(
      await api("PUT /api/pages/{pageId}/media", { pageId, public: !options.private, contentType, metadata }),
    );
  });
  print(json, media, [
    `Uploaded ${media.object}.`,
    media.url ?? "It is private, so participants cannot load it.",
  ]);
}

export async function list({ bucket, prefix = "", json }: Options & { prefix?: string }): Promise<void> {
  const all = await withServer((api) => mediaIn(api, bucket));
  const items = all.filter(({ object }) => object.startsWith(prefix.normalize("NFC")));
  const width = items.reduce((widest, { object }) => Math.max(widest, object.length), 6) + 2;
  const line = (object: string, size: string, url: string): string =>
    `${object.padEnd(width)}${size.padEnd(11)}${url}`;
  print(json, { items, nextCursor: null }, [
    line("OBJECT", "SIZE", "ADDRESS"),
    ...items.map(({ object, size, url }) => line(object, megabytes(size), url ?? "private")),
  ]);
}

export async function remove(
  object: string,
  { bucket, force, json }: Options & { force?: boolean },
): Promise<void> {
  const all = await withServer((api) => mediaIn(api, bucket));
  const [media, another] = all.filter(
    (each) => each.object === object.normalize("NFC") || each.pageId === object,
  );
  if (!media)
    throw new Error(`There is no media called “${object}”. \`coterie media list\` shows what there is.`);
  if (another)
    throw new Error(`Several files are called “${object}”. Give a pageId from \`media list --json\`.`);
  if (!force && !/^y(es)?$/i.test((await ask(`Move ${object} to the trash? [y/N] `, "--force")).trim()))
    throw new Error("Cancelled.");
  await withDeleteScope((api) => api("DELETE /api/pages/{pageId}", { pageId: media.pageId }));
  print(json, { deleted: media.object }, [`Moved ${media.object} to the trash.`]);
}
