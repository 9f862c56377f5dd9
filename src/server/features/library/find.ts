import type { GroupBy, LibraryResults, LibrarySort, LibraryTotals } from "../../../shared/library.ts";
import { inBatches } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { requirePage } from "../pages/queries.ts";
import { portable, prepare } from "../search/find.ts";
import type { Asked } from "../search/ranked.ts";
import { describeItems } from "./items.ts";
import type { Listed } from "./listing.ts";
import type { Bucket } from "./matched.ts";

interface BucketQuery {
  bucketId: string;
  /** Plain language. Empty matches every file, or with `parentId` all that is directly in that place. */
  query: string;
  /** The minutes by which the asker's clock is ahead of UTC, for words such as "today". */
  utcOffset?: number | undefined;
  exceptId?: string | undefined;
}

export interface LibraryQuery extends BucketQuery {
  /** A folder, or "top" for the top of the bucket. With a query, all below it. */
  parentId?: string | undefined;
  sort?: LibrarySort | undefined;
  cursor?: string | undefined;
  limit: number;
}

async function open(
  context: Context,
  { bucketId, query, utcOffset, exceptId }: BucketQuery,
): Promise<[Asked, Bucket]> {
  const drive = await requireDrive(context, bucketId);
  if (query.trim()) await context.search.catchUpUnlessFarBehind();
  return [
    await prepare(context, query, drive, utcOffset),
    { actor: portable(context.actor), driveId: bucketId, exceptId },
  ];
}

/** `findInLibrary`, with `passageChars` of each item's text for a model to read. */
export async function findWithPassages(
  context: Context,
  query: LibraryQuery,
  passageChars?: number,
): Promise<{ results: LibraryResults; listed: Listed }> {
  const { sort, limit, cursor = "0" } = query;
  if (!/^\d{0,9}$/.test(cursor)) throw new Refusal("invalid", "cursor: is not a nextCursor of this list.");
  const offset = Number(cursor);
  const parentId = query.parentId === "top" ? null : query.parentId;
  if (parentId && (await requirePage(context, parentId, "viewer")).driveId !== query.bucketId)
    notFound("page");
  const listing = { parentId, sort, offset, limit, passageChars };
  const listed = await context.search.queries.run("list", ...(await open(context, query)), listing);
  const { pages, total, chips } = listed;
  context.turn?.read(listed.scopeIds);
  const snippets = new Map(pages.map(({ id, snippet }) => [id, snippet]));
  const items = (await describeItems(context, [...snippets.keys()])).map((item) => ({
    ...item,
    snippet: snippets.get(item.id),
  }));
  return {
    results: { items, nextCursor: offset + limit < total ? String(offset + limit) : null, total, chips },
    listed,
  };
}

/** The library's one search. */
export const findInLibrary = async (context: Context, query: LibraryQuery): Promise<LibraryResults> =>
  (await findWithPassages(context, query)).results;

/** Counts and sizes of what a query matches. Without `groupBy`, there are no groups. */
export async function totalsOf(
  context: Context,
  query: BucketQuery & { groupBy?: GroupBy | undefined },
): Promise<LibraryTotals> {
  const { groupBy } = query;
  const { scopeIds, ...totals } = await context.search.queries.run(
    "totals",
    ...(await open(context, query)),
    groupBy ?? "type",
  );
  context.turn?.read(scopeIds);
  return groupBy ? totals : { ...totals, groups: [] };
}

/** Those of these pages that match, in their order. It goes by words and filters alone, so no model sways it. */
export async function matchesQuery(
  context: Context,
  bucketId: string,
  query: string,
  pageIds: string[],
): Promise<string[]> {
  await requireDrive(context, bucketId);
  await context.search.catchUp();
  const asked = { query, clock: { now: Date.now(), utcOffset: 0 } };
  const matching = new Set<string>();
  for (const batch of inBatches(pageIds)) {
    const bucket = { actor: portable(context.actor), driveId: bucketId, pageIds: batch };
    const { ids, scopeIds } = await context.search.queries.run("matchingIds", asked, bucket);
    context.turn?.read(scopeIds);
    for (const id of ids) matching.add(id);
  }
  return pageIds.filter((id) => matching.has(id));
}
