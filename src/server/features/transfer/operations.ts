import { text } from "node:stream/consumers";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { scratchFolder } from "../../platform/data-folder.ts";
import { Refusal } from "../../platform/errors.ts";
import { limitedBody } from "../../platform/limited.ts";
import { Id, listOf, whole } from "../fields.ts";
import { operation } from "../operation.ts";
import { requireDestination } from "../pages/tree.ts";
import { Download } from "../replies.ts";
import { ImportResult } from "./result.ts";

export const transferOperations = [
  operation({
    name: "import_zip",
    description:
      "Imports the zip in the request's body: Markdown files become documents with working links, and other files become FILE pages. Takes Obsidian vaults, Notion exports and Coterie's own. All of it arrives, or none.",
    group: "files",
    effect: "write",
    route: "POST /api/drives/{driveId}/import",
    status: 201,
    body: "bytes",
    input: z.object({ driveId: Id, parentId: Id.nullish() }),
    output: ImportResult,
    async handler(context, place) {
      const { http, settings } = context;
      const to = await requireDestination(context, place);
      const upload = limitedBody(http, LIMITS.importBytes, "An import");
      const [{ withArchive }, { importArchive }] = await Promise.all([
        import("./archive.ts"),
        import("./import.ts"),
      ]);
      return withArchive(scratchFolder(settings), upload, (archive) =>
        importArchive(context, archive, to, http.hasLeft),
      );
    },
  }),
  operation({
    name: "list_imports",
    description: "Tells how many pages each of the caller's running imports has made so far.",
    group: "files",
    effect: "read",
    route: "GET /api/imports",
    input: z.object({}),
    output: listOf(z.object({ driveId: z.string(), done: z.number().int(), total: z.number().int() })),
    handler: async ({ db, actor }) =>
      whole(
        await db
          .selectFrom("imports")
          .select(["driveId", "done", "total"])
          .where("userId", "=", actor.userId)
          .orderBy("keepUntil")
          .execute(),
      ),
  }),
  operation({
    name: "export_zip",
    description:
      "Gives a zip of what the caller can open in a drive, as Markdown with relative links, and files. It imports again unchanged.",
    group: "files",
    effect: "read",
    route: "GET /api/drives/{driveId}/export",
    input: z.object({ driveId: Id, pageId: Id.optional().describe("Only this page, and those under it.") }),
    output: Download,
    handler: async (context, { driveId, pageId }) =>
      (await import("./export.ts")).exportZip(context, driveId, pageId),
  }),
  operation({
    name: "download_pages",
    description:
      "Gives a zip of some of a drive's pages and files, and all under them. The body is a form whose `pageIds` holds their ids, separated by spaces, so that a browser can save the answer as it comes.",
    group: "files",
    effect: "read",
    route: "POST /api/drives/{driveId}/download",
    body: "bytes",
    input: z.object({ driveId: Id }),
    output: Download,
    async handler(context, { driveId }) {
      const form = new URLSearchParams(
        await text(limitedBody(context.http, LIMITS.messageBytes, "This request's body")),
      );
      const pageIds = form.get("pageIds")?.match(/\S+/g);
      if (!pageIds) throw new Refusal("invalid", "The body must be a form with pageIds.");
      return (await import("./export.ts")).downloadZip(context, driveId, pageIds);
    },
  }),
] as const;
