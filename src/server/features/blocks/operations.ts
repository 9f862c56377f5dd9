import { z } from "zod";
import { BLOCKS } from "../../../shared/blocks/grammar.ts";
import { Id } from "../fields.ts";
import { operation } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { requireDocument } from "../pages/text.ts";
import { numberLines, PageLines, readLines } from "../pages/tools.ts";
import { BLOCK_MANUAL } from "./manual.ts";
import { BlockSummary, blocksOf, PageRun, runPage, summarizeBlock } from "./run.ts";
import { BlockEdit, GivenFields } from "./schemas.ts";

const edits = (): Promise<typeof import("./edits.ts")> => import("./edits.ts");

const baseVersion = z
  .string()
  .optional()
  .describe("The version from get_page. With it, a change that overlaps someone else's is a conflict.");
const bucketId = Id.optional().describe("The bucket that the block searches; the page's drive when absent.");

export const blockOperations = [
  operation({
    name: "get_page",
    description:
      "Reads a page with its blocks: its numbered lines, as read_page gives them, and each block's id, type, lines and error.",
    group: "blocks",
    effect: "read",
    route: "GET /api/pages/{pageId}/blocks",
    input: z.object({ pageId: Id }),
    output: PageLines.extend({
      blocks: z.array(
        BlockSummary.extend({ block: z.unknown().optional().describe("Its fields, with defaults.") }),
      ),
    }),
    async handler(context, { pageId }) {
      const { id, driveId, title, type, path } = await describePage(context, pageId);
      if (type !== "DOCUMENT") return { ...(await readLines(context, { pageId, lineStart: 1 })), blocks: [] };
      const { text, version } = await context.documents.read(pageId);
      const lines = numberLines(text, 1);
      // A model has the YAML among the lines, and need not be sent it twice.
      const repeat = !context.turn || !lines.complete;
      const blocks = (await blocksOf(text)).map((found) => ({
        ...summarizeBlock(found),
        block: repeat ? found.block : undefined,
      }));
      return { id, driveId, title, type, path, version, ...lines, blocks };
    },
  }),
  operation({
    name: "add_page_block",
    description: `Adds a live block to a document, at its end unless placed. Check it with run_page. ${BLOCK_MANUAL}`,
    group: "blocks",
    effect: "write",
    route: "POST /api/pages/{pageId}/blocks",
    status: 201,
    input: z.object({
      pageId: Id,
      block: GivenFields.describe("An object, or its YAML."),
      bucketId,
      afterBlockId: Id.optional(),
      beforeBlockId: Id.optional(),
      baseVersion,
    }),
    output: BlockEdit,
    handler: async (context, input) => (await edits()).addBlock(context, input),
  }),
  operation({
    name: "update_page_block",
    description:
      "Changes the given fields of a block, and keeps its others; null removes a field. components and queries are replaced whole. add_page_block describes the fields.",
    group: "blocks",
    effect: "write",
    route: "PATCH /api/pages/{pageId}/blocks/{blockId}",
    input: z.object({
      pageId: Id,
      blockId: Id,
      block: GivenFields.describe("The fields to change, as an object or its YAML."),
      bucketId: bucketId.describe("Used only if the block has none. To change one, give block.bucketId."),
      baseVersion,
    }),
    output: BlockEdit,
    handler: async (context, input) => (await edits()).updateBlock(context, input),
  }),
  operation({
    name: "delete_page_block",
    description: "Takes a block out of a document. The files or the page that it shows stay.",
    group: "blocks",
    effect: "destructive",
    route: "DELETE /api/pages/{pageId}/blocks/{blockId}",
    input: z.object({ pageId: Id, blockId: Id, baseVersion }),
    output: BlockEdit,
    async affects(context, input) {
      const { title } = await requireDocument(context, input.pageId, "editor");
      const { block } = await (await edits()).requireBlock(context, input, input.blockId);
      if (!block) return `Remove a broken block from “${title}”?`;
      const name = ("title" in block && block.title) || ("query" in block && block.query);
      return `Remove the ${BLOCKS[block.type].label} block ${name ? `“${name}” ` : ""}from “${title}”?`;
    },
    handler: async (context, input) => (await edits()).deleteBlock(context, input),
  }),
  operation({
    name: "run_page",
    description:
      "Runs a document's blocks as a reader's browser would. Gives each block's results or its error, and whether it is empty.",
    group: "blocks",
    effect: "read",
    route: "GET /api/pages/{pageId}/run",
    input: z.object({ pageId: Id }),
    output: PageRun,
    handler: (context, { pageId }) => runPage(context, pageId),
  }),
] as const;
