import { z } from "zod";
import {
  componentsOf,
  type FilesAsk,
  filesAsk,
  type TotalsAsk,
  totalsAsk,
} from "../../../shared/blocks/asks.ts";
import type { PageBlock } from "../../../shared/blocks/page.ts";
import type { Block, BlockOf } from "../../../shared/blocks/types.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import { findInLibrary, totalsOf } from "../library/find.ts";
import type { Context } from "../operation.ts";
import type { PageRow } from "../pages/queries.ts";
import { requireDocument } from "../pages/text.ts";
import { about, requireTarget } from "./targets.ts";

/** Enough to judge a result by, in few tokens. */
const SAMPLE = { files: 5, groups: 12 };

const Result = z.object({
  place: z.string().optional().describe("In a Custom UI, the component."),
  query: z.string(),
  total: z.number().int().describe("How many files match."),
  size: z.number().optional(),
  filters: z.array(z.string()).optional().describe("What was understood from the query's words."),
  files: z
    .array(z.object({ id: z.string(), title: z.string() }))
    .optional()
    .describe("The first few."),
  groups: z.array(z.object({ label: z.string(), count: z.number(), size: z.number() })).optional(),
  empty: z.boolean(),
});
type Result = z.infer<typeof Result>;

export const BlockSummary = z.object({
  id: z.string(),
  type: z.string().optional(),
  startLine: z.number().int(),
  endLine: z.number().int(),
  error: z.string().optional().describe("Why the block shows an error instead of its contents."),
});

export const BlockRun = BlockSummary.extend({
  title: z.string().optional(),
  empty: z.boolean().describe("Whether any of its searches has nothing to show."),
  results: z.array(Result).optional(),
  target: z
    .object({ id: z.string(), title: z.string(), type: z.string() })
    .optional()
    .describe("What it shows."),
});
export type BlockRun = z.infer<typeof BlockRun>;

export const PageRun = z.object({ id: z.string(), title: z.string(), blocks: z.array(BlockRun) });
export type PageRun = z.infer<typeof PageRun>;

/** The YAML and Markdown parsers load on first use. */
export const blocksOf = async (text: string): Promise<PageBlock[]> =>
  (await import("../../../shared/blocks/page.ts")).readPage(text);

export function summarizeBlock(found: PageBlock): z.infer<typeof BlockSummary> {
  const { id, block, fields, startLine, endLine, error } = found;
  const type = block?.type ?? (typeof fields?.type === "string" ? fields.type.slice(0, 40) : undefined);
  return { id, type, startLine, endLine, error };
}

async function answer(context: Context, ask: FilesAsk | TotalsAsk, exceptId: string): Promise<Result> {
  const { query } = ask;
  const filtersOf = (chips: { label: string }[]): string[] | undefined =>
    chips.length > 0 ? chips.map(({ label }) => label) : undefined;
  if ("limit" in ask) {
    const limit = Math.min(ask.limit, SAMPLE.files);
    const { items, total, chips } = await findInLibrary(context, { ...ask, limit, exceptId });
    const files = items.map(({ id, title }) => ({ id, title }));
    return { query, total, filters: filtersOf(chips), files, empty: total === 0 };
  }
  const { count, size, groups, chips } = await totalsOf(context, { ...ask, exceptId });
  return {
    ...{ query, total: count, size, filters: filtersOf(chips) },
    groups: ask.groupBy && groups.slice(0, SAMPLE.groups).map(({ key: _, ...group }) => group),
    empty: ask.groupBy ? groups.length === 0 : count === 0,
  };
}

function asksOf(
  block: BlockOf<"query" | "graph" | "ui">,
  driveId: string,
): { place?: string; ask: FilesAsk | TotalsAsk }[] {
  const bucketId = block.bucketId ?? driveId;
  if (block.type === "query") return [{ ask: filesAsk({ bucketId, query: block.query }, block) }];
  if (block.type === "graph") return [{ ask: totalsAsk({ bucketId, query: block.query }, block) }];
  return componentsOf(block).flatMap(({ place, component }) => {
    if (!("source" in component) || component.type === "search" || component.type === "select") return [];
    const search = { bucketId, query: block.queries[component.source] ?? "" };
    const plot = component.type === "chart" ? component : undefined;
    return { place, ask: "limit" in component ? filesAsk(search, component) : totalsAsk(search, plot) };
  });
}

async function runBlock(
  context: Context,
  page: PageRow,
  block: Block,
  answers: Map<string, Result>,
): Promise<Pick<BlockRun, "empty" | "results" | "target">> {
  if (block.type === "note") return { empty: false };
  if (block.type === "media" || block.type === "embed") {
    const { id, title, type } = await requireTarget(context, page.id, block);
    return { empty: false, target: { id, title, type } };
  }
  await requireDrive(context, block.bucketId ?? page.driveId).catch(about("bucketId"));
  const results: Result[] = [];
  for (const { place, ask } of asksOf(block, page.driveId)) {
    const key = JSON.stringify(ask);
    if (!answers.has(key) && answers.size >= LIMITS.blocks.searchesPerRun)
      throw new Refusal(
        "too_large",
        `One run makes at most ${LIMITS.blocks.searchesPerRun} different searches.`,
      );
    const result = answers.get(key) ?? (await answer(context, ask, page.id));
    answers.set(key, result);
    results.push({ place, ...result });
  }
  return { empty: results.some(({ empty }) => empty), results };
}

/** Runs a document's blocks with the actor's rights. An embedded page's own blocks are not run. */
export async function runPage(context: Context, pageId: string): Promise<PageRun> {
  const page = await requireDocument(context, pageId, "viewer");
  const answers = new Map<string, Result>();
  const blocks: BlockRun[] = [];
  for (const found of await blocksOf((await context.documents.read(pageId)).text)) {
    const { block } = found;
    const summary = { ...summarizeBlock(found), title: block && "title" in block ? block.title : undefined };
    try {
      blocks.push({
        ...summary,
        ...(block ? await runBlock(context, page, block, answers) : { empty: false }),
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      blocks.push({ ...summary, empty: false, error: error.message });
    }
  }
  return { id: page.id, title: page.title, blocks };
}
