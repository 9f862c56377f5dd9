import { sql } from "kysely";
import { z } from "zod";
import { FileDetails, type FileMetadata } from "../../../shared/file-details.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, whole } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { type PageRow, requirePages } from "../pages/queries.ts";
import { changeTree } from "../pages/tree.ts";
import { announceFiles } from "./announce.ts";
import { describeItems } from "./items.ts";
import { Description, editLabels, Tags } from "./labels.ts";

/** About 5,000 tokens. */
const TEXT_CHARS = 20_000;

export const FileIds = z.array(Id).min(1).max(LIMITS.listItems);

/** The FILE pages, each once, if the actor holds `role` on all of them. */
export async function requireFiles(
  context: Pick<Context, "db" | "actor" | "turn">,
  fileIds: string[],
  role: "viewer" | "editor",
): Promise<PageRow[]> {
  const files = await requirePages(context, fileIds, role);
  const other = files.find(({ type }) => type !== "FILE");
  if (other) throw new Refusal("invalid", `${other.title} is a ${other.type}, not a FILE.`);
  return files;
}

async function describeFiles(context: Context, fileIds: string[]): Promise<FileDetails[]> {
  const ids = (await requireFiles(context, fileIds, "viewer")).map(({ id }) => id);
  // The state comes first, so that a file which is said to be indexed has what indexing found.
  const items = await describeItems(context, ids);
  const rows = await context.db
    .selectFrom("fileInfo")
    .select(["pageId", "metadata"])
    .where("pageId", "in", ids)
    .execute();
  const metadata = new Map<string, FileMetadata>(rows.map((row) => [row.pageId, JSON.parse(row.metadata)]));
  return items.flatMap(({ file, ...item }) =>
    file ? { ...item, file, metadata: metadata.get(item.id) ?? {} } : [],
  );
}

export const detailOperations = [
  operation({
    name: "get_file",
    description:
      "Gives a file's size, date, description, tags, metadata (camera, author, pages) and the start of its text. read_page gives the rest of a long text.",
    group: "library",
    effect: "read",
    route: "GET /api/files/{fileId}",
    input: z.object({ fileId: Id }),
    output: FileDetails.extend({
      text: z.string().describe("Empty if it has none, or has not been indexed yet."),
      textComplete: z.boolean().describe("Whether this is all of its text."),
    }),
    async handler(context, { fileId }) {
      const [details = notFound("file")] = await describeFiles(context, [fileId]);
      const row = await context.db
        .selectFrom("fileTexts")
        .select(sql<string>`substr(text, 1, ${sql.lit(TEXT_CHARS + 1)})`.as("start"))
        .where("pageId", "=", fileId)
        .executeTakeFirst();
      const start = row?.start ?? "";
      return {
        ...details,
        text: start.slice(0, TEXT_CHARS).toWellFormed(),
        textComplete: start.length <= TEXT_CHARS,
      };
    },
  }),
  operation({
    name: "get_files_metadata",
    description: "Gives the size, date, description, tags and metadata of several files, without their text.",
    group: "library",
    effect: "read",
    route: "POST /api/files/metadata",
    input: z.object({ fileIds: FileIds }),
    output: listOf(FileDetails),
    handler: async (context, { fileIds }) => whole(await describeFiles(context, fileIds)),
  }),
  operation({
    name: "update_files",
    description:
      "Sets the description of files, and adds or removes their tags. It changes all of them or none.",
    group: "library",
    effect: "write",
    route: "PATCH /api/files",
    input: z.object({
      fileIds: FileIds,
      description: Description.nullish().describe("Null or empty goes back to the model's, if there is one."),
      addTags: Tags.optional(),
      removeTags: Tags.optional(),
    }),
    output: z.object({ updated: z.number().int().describe("How many files are now as asked.") }),
    async handler(context, { fileIds, ...edit }) {
      const files = await changeTree(context, async (tree) => {
        const found = await requireFiles(tree, fileIds, "editor");
        await editLabels(tree, found, edit);
        return found;
      });
      await announceFiles(context.bus, files);
      return { updated: files.length };
    },
  }),
  operation({
    name: "list_tags",
    description: `Lists the tags in a bucket, each with its number of files: the ${LIMITS.listItems} most used.`,
    group: "library",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/tags",
    input: z.object({ bucketId: Id }),
    output: listOf(z.object({ tag: z.string(), count: z.number().int() })),
    async handler(context, { bucketId }) {
      await requireDrive(context, bucketId);
      const { tags, scopeIds } = await context.search.queries.run(
        "countTags",
        context.actor.rights,
        bucketId,
      );
      context.turn?.read(scopeIds);
      return whole(tags);
    },
  }),
] as const;
