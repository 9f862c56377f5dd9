import { z } from "zod";
import { MEDIA_TYPE, Media } from "../../../shared/media.ts";
import { visible } from "../../access/rights.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { notFound } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { audit } from "../audit/record.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, Metadata, Paging, pageOf } from "../fields.ts";
import { fileResponse } from "../files/download.ts";
import { currentVersion } from "../files/store.ts";
import { type HttpContext, operation, requireAllowed } from "../operation.ts";
import { locate, requirePage, requiringType } from "../pages/queries.ts";
import { changeTree } from "../pages/tree.ts";
import { Download } from "../replies.ts";

const requireFile = requiringType(["FILE"], "can be media");

const ContentType = z
  .string()
  .max(200)
  .regex(MEDIA_TYPE, "must be a media type, such as image/png")
  .overwrite((text) => text.replace(/;.*/, "").trim().toLowerCase());

/** Media outside the trash, each with the version of its file that was made media. */
const selectMedia = (db: Db) =>
  db
    .selectFrom("media")
    .innerJoin("pages", "pages.id", "media.pageId")
    .innerJoin("fileVersions", (join) =>
      join
        .onRef("fileVersions.pageId", "=", "media.pageId")
        .onRef("fileVersions.number", "=", "media.version"),
    )
    .selectAll("fileVersions")
    .select([
      "pages.id",
      "parentId",
      "title",
      "token",
      "public",
      "contentType",
      "metadata",
      "media.updatedAt",
    ])
    .select((eb) =>
      eb
        .selectFrom("fileVersions as all")
        .select((all) => all.fn.max("all.number").as("number"))
        .whereRef("all.pageId", "=", "media.pageId")
        .as("newest"),
    )
    .where("trashedAt", "is", null);

type Row = Awaited<ReturnType<ReturnType<typeof selectMedia>["execute"]>>[number];

/** Brackets and quotes are encoded too, so that the address can stand as it is in Markdown and YAML. */
const segment = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

async function describe(context: HttpContext, rows: Row[]): Promise<Media[]> {
  return (await locate(context, rows)).map((row) => ({
    pageId: row.id,
    name: row.title,
    path: row.path,
    url: row.public ? `${context.http.origin}/media/${row.token}/${segment(row.title)}` : null,
    contentType: row.contentType ?? row.mediaType,
    size: row.size,
    metadata: JSON.parse(row.metadata),
    outdated: row.newest !== row.number,
    updatedAt: isoTime(row.updatedAt),
  }));
}

/** Also served at `/media/{token}/{name}`, the address that is handed out. */
export const loadMedia = operation({
  name: "load_media",
  description: "Gives the bytes of public media, whole or by Range. Its `url` leads here.",
  group: "public",
  effect: "read",
  route: "GET /api/media/{token}",
  input: z.object({ token: z.string() }),
  output: Download,
  async handler(context, { token }) {
    const found = selectMedia(context.db).where("token", "=", token).where("public", "=", 1);
    const row = (await found.executeTakeFirst()) ?? notFound("file");
    const version = { ...row, mediaType: row.contentType ?? row.mediaType };
    return fileResponse(context, version, { name: row.title, download: false });
  },
});

export const mediaOperations = [
  operation({
    name: "set_media",
    description:
      "Makes a FILE's present version media for studies. Public media can be loaded by anyone who has its address, which stays the same. A later version is not served until this is called again.",
    group: "files",
    effect: "write",
    route: "PUT /api/pages/{pageId}/media",
    input: z.object({
      pageId: Id,
      public: z.boolean(),
      contentType: ContentType.optional().describe("The type to serve it as. Kept if left out."),
      metadata: Metadata.optional().describe("Kept if left out."),
    }),
    output: Media,
    async handler(context, { pageId, contentType, metadata, ...input }) {
      // Its address reads the file.
      requireAllowed(context.actor, "files", "read");
      const rows = await changeTree(context, async (tree) => {
        const page = await requireFile(tree, pageId, "editor");
        const changes = {
          public: input.public ? 1 : 0,
          version: (await currentVersion(tree.db, pageId)).number,
          contentType,
          updatedAt: Date.now(),
        } as const;
        const media = tree.db.selectFrom("media").select(["public", "version"]).where("pageId", "=", pageId);
        const before = await media.executeTakeFirst();
        const file = { driveId: page.driveId, pageId };
        if (input.public && !(before?.public && before.version === changes.version))
          audit(tree, { action: "publishing.media_opened", ...file, version: changes.version });
        if (!input.public && before?.public) audit(tree, { action: "publishing.media_closed", ...file });
        await tree.db
          .insertInto("media")
          .values({ ...changes, pageId, token: newId() + newId(), metadata: JSON.stringify(metadata ?? {}) })
          .onConflict((conflict) =>
            conflict
              .column("pageId")
              .doUpdateSet({ ...changes, metadata: metadata && JSON.stringify(metadata) }),
          )
          .execute();
        tree.touch(page.driveId, page.scopeId);
        return selectMedia(tree.db).where("media.pageId", "=", pageId).execute();
      });
      return (await describe(context, rows))[0] ?? notFound("file");
    },
  }),
  operation({
    name: "list_media",
    description: "Lists the media in a drive, public and private.",
    group: "files",
    effect: "read",
    route: "GET /api/drives/{driveId}/media",
    input: z.object({
      driveId: Id,
      parentId: Id.optional().describe("Only what is directly under this page."),
      ...Paging,
    }),
    output: listOf(Media),
    async handler(context, { driveId, parentId, cursor = "", limit }) {
      if (parentId) await requirePage(context, parentId, "viewer");
      else await requireDrive(context, driveId);
      const found = await selectMedia(context.db)
        .where("driveId", "=", driveId)
        .$if(parentId !== undefined, (query) => query.where("parentId", "=", parentId ?? ""))
        .where(visible(context.actor.rights))
        .where("media.pageId", ">", cursor)
        .orderBy("media.pageId")
        .limit(limit + 1)
        .execute();
      const { rows, nextCursor } = pageOf(found, limit, (last) => last.id);
      return { items: await describe(context, rows), nextCursor };
    },
  }),
  loadMedia,
] as const;
