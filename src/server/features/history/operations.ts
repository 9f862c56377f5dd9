import { z } from "zod";
import { Authorship, Version } from "../../../shared/pages.ts";
import { notFound } from "../../platform/errors.ts";
import { NEWEST } from "../../sync/log.ts";
import { Id, listOf, Paging } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { changeText, requireText } from "../pages/text.ts";
import { findAuthors } from "./authors.ts";
import { listVersions } from "./versions.ts";

const OneVersion = z.object({ pageId: Id, number: z.number().int().min(0) });

export const Skipped = z
  .array(z.object({ current: z.string(), wanted: z.string() }))
  .describe("Passages left as they are, because someone has changed them since.");

async function textOfVersion(
  context: Context,
  { pageId, number }: z.infer<typeof OneVersion>,
): Promise<string> {
  await requireText(context, pageId, "viewer");
  return (await context.documents.textAfter(pageId, number)) ?? notFound("version");
}

export const historyOperations = [
  operation({
    name: "list_versions",
    description: "Lists a document's versions with their authors, newest first.",
    group: "history",
    effect: "read",
    route: "GET /api/pages/{pageId}/versions",
    input: z.object({
      pageId: Id,
      cursor: z
        .string()
        .regex(/^\d{1,9}$/)
        .optional(),
      limit: Paging.limit.unwrap().default(50),
    }),
    output: listOf(Version),
    async handler(context, { pageId, cursor, limit }) {
      await requireText(context, pageId, "viewer");
      return listVersions(context.db, pageId, Number(cursor ?? NEWEST), limit);
    },
  }),
  operation({
    name: "get_version",
    description:
      "Gives a document's text as it was after the edit of this number. Number 0 is the empty text.",
    group: "history",
    effect: "read",
    route: "GET /api/pages/{pageId}/versions/{number}",
    input: OneVersion,
    output: z.object({ content: z.string() }),
    handler: async (context, input) => ({ content: await textOfVersion(context, input) }),
  }),
  operation({
    name: "restore_version",
    description: "Brings back an earlier text as a new edit. What people typed after baseVersion is kept.",
    group: "history",
    effect: "write",
    route: "POST /api/pages/{pageId}/versions/{number}/restore",
    input: OneVersion.extend({
      baseVersion: z.string().optional().describe("The current version when absent."),
    }),
    output: z.object({ version: z.string(), skipped: Skipped }),
    async handler(context, input) {
      const text = await textOfVersion(context, input);
      const baseVersion = input.baseVersion ?? (await context.documents.read(input.pageId)).version;
      const { after, skipped } = await changeText(context, input.pageId, {
        kind: "restore",
        baseVersion,
        edit: () => text,
      });
      return { version: after, skipped };
    },
  }),
  operation({
    name: "get_authorship",
    description: "Tells who wrote each span of a document, person or agent, as the server recorded it.",
    group: "history",
    effect: "read",
    route: "GET /api/pages/{pageId}/authorship",
    input: z.object({ pageId: Id }),
    output: Authorship,
    async handler(context, { pageId }) {
      await requireText(context, pageId, "viewer");
      const record = await context.rooms.settled(pageId, ({ state }) => ({
        version: state.read().version,
        spans: state.spans(),
        clocks: state.clocks(),
      }));
      return {
        ...record,
        authors: await findAuthors(
          context.db,
          record.clocks.map((range) => range.authorId),
        ),
      };
    },
  }),
] as const;
