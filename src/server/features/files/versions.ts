import { z } from "zod";
import { Page, type Role } from "../../../shared/pages.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { Id, listOf, Paging, pageOf } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { type PageRow, requirePage } from "../pages/queries.ts";
import { changeTree } from "../pages/tree.ts";
import { Download } from "../replies.ts";
import { fileResponse } from "./download.ts";
import { addVersion, requireReplaceable } from "./place.ts";
import { currentVersion, type FileVersion } from "./store.ts";

const VersionNumber = z
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

async function requireFile(
  context: Pick<Context, "db" | "actor">,
  pageId: string,
  role: Role,
): Promise<PageRow> {
  const page = await requirePage(context, pageId, role);
  if (page.type === "FILE") return page;
  throw new Refusal("invalid", `Only a FILE has bytes; this page is a ${page.type}.`);
}

async function versionOf(db: Db, pageId: string, number: number): Promise<FileVersion> {
  const versions = db.selectFrom("fileVersions").selectAll().where("pageId", "=", pageId);
  return (await versions.where("number", "=", number).executeTakeFirst()) ?? notFound("version");
}

export const versionOperations = [
  operation({
    name: "download_file",
    description: "Gives the bytes of a FILE page. Honours Range, If-Range and If-None-Match.",
    group: "files",
    effect: "read",
    route: "GET /api/pages/{pageId}/file",
    input: z.object({
      pageId: Id,
      version: VersionNumber.optional().describe("The current one otherwise."),
      download: z.boolean().default(false).describe("Has a browser save it, even if it could show it."),
    }),
    output: Download,
    async handler(context, { pageId, version, download }) {
      const { title } = await requireFile(context, pageId, "viewer");
      const found = await (version
        ? versionOf(context.db, pageId, version)
        : currentVersion(context.db, pageId));
      return fileResponse(context, found, { name: title, download });
    },
  }),
  operation({
    name: "list_file_versions",
    description: "Lists the versions of a FILE page, the current one first.",
    group: "files",
    effect: "read",
    route: "GET /api/pages/{pageId}/file-versions",
    input: z.object({
      pageId: Id,
      ...Paging,
      cursor: z
        .string()
        .regex(/^\d{1,9}$/)
        .optional(),
    }),
    output: listOf(
      z.object({
        number: z.number().int(),
        size: z.number().int(),
        sha256: z.string(),
        mediaType: z.string(),
        createdAt: z.iso.datetime(),
        author: z.string().nullable().describe("The name of whoever stored it."),
      }),
    ),
    async handler(context, { pageId, cursor, limit }) {
      await requireFile(context, pageId, "viewer");
      const found = await context.db
        .selectFrom("fileVersions")
        .leftJoin("users", "users.id", "fileVersions.createdBy")
        .select(["number", "size", "sha256", "mediaType", "fileVersions.createdAt", "users.name as author"])
        .where("pageId", "=", pageId)
        .$if(cursor !== undefined, (query) => query.where("number", "<", Number(cursor)))
        .orderBy("number", "desc")
        .limit(limit + 1)
        .execute();
      const { rows, nextCursor } = pageOf(found, limit, ({ number }) => String(number));
      return { items: rows.map((row) => ({ ...row, createdAt: isoTime(row.createdAt) })), nextCursor };
    },
  }),
  operation({
    name: "restore_file_version",
    description: "Gives a FILE page a new version with the bytes of an earlier one.",
    group: "files",
    effect: "write",
    route: "POST /api/pages/{pageId}/file-versions/{version}/restore",
    input: z.object({ pageId: Id, version: VersionNumber }),
    output: Page,
    async handler(context, { pageId, version }) {
      await changeTree(context, async (tree) => {
        const page = await requireFile(tree, pageId, "editor");
        const old = await versionOf(tree.db, pageId, version);
        const current = await requireReplaceable(tree, page);
        if (old.sha256 !== current.sha256) await addVersion(tree, page, current.number + 1, old);
      });
      return describePage(context, pageId);
    },
  }),
] as const;
