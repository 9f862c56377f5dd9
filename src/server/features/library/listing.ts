import { sql } from "kysely";
import type { Chip, LibrarySort } from "../../../shared/library.ts";
import type { Snippet } from "../../../shared/search.ts";
import { FOLDERS_FIRST } from "../../platform/migrations/listing.ts";
import type { Neighbour } from "../embeddings/nearest.ts";
import { fileFact, PAGE_DATE } from "../search/query/filters.ts";
import { orderOf } from "../search/query/terms.ts";
import type { Meaning } from "../search/query/understand.ts";
import { type Asked, byTitle, distinct, interpret, matchedTexts, rank } from "../search/ranked.ts";
import { bestPassage, passageAround } from "../search/snippets.ts";
import { type Store, withIndex } from "../search/store.ts";
import { type Bucket, children, hasWords, inWholeWords, type Matched, matched } from "./matched.ts";

export interface Listing {
  /** Null for the top of the bucket. */
  parentId?: string | null | undefined;
  sort?: LibrarySort | undefined;
  offset: number;
  limit: number;
  /** For a question: each page comes with this much of its text, and may lack one of the words. */
  passageChars?: number | undefined;
}

export interface Listed {
  pages: { id: string; snippet?: Snippet; passage?: string }[];
  total: number;
  chips: Chip[];
  /** The word that no page had along with the others. */
  omitted?: string | undefined;
  /** Everything that was counted or named is in these. */
  scopeIds: string[];
}

const OMITTING = { from: 3, to: 12 };

async function count(pages: Matched): Promise<Pick<Listed, "total" | "scopeIds">> {
  const rows = await pages
    .select((eb) => ["pages.scopeId", eb.fn.countAll<number>().as("count")])
    .groupBy("pages.scopeId")
    .execute();
  return {
    total: rows.reduce((sum, row) => sum + row.count, 0),
    scopeIds: rows.map(({ scopeId }) => scopeId),
  };
}

async function sorted(pages: Matched, sort: LibrarySort, { offset, limit }: Listing): Promise<string[]> {
  const size = sql`coalesce(${fileFact("size")}, 0)`;
  const by = {
    newest: [sql`${PAGE_DATE} desc`],
    oldest: [PAGE_DATE],
    largest: [sql`${size} desc`],
    smallest: [size],
    name: [],
    relevance: [],
  };
  const rows = await pages
    .select("pages.id")
    .orderBy(sql.join([FOLDERS_FIRST, ...by[sort], sql`pages."nameKey"`, sql`pages.id`]))
    .limit(limit)
    .offset(offset)
    .execute();
  return rows.map(({ id }) => id);
}

type Attempt = Meaning & { omitted?: string };

/** The readings of a query, each to be tried only if those before it found nothing. */
function* attempts(meaning: Meaning, isQuestion: boolean): Generator<Attempt> {
  const { literal, terms } = meaning;
  yield { ...inWholeWords(meaning), literal: literal && inWholeWords(literal) };
  if (!hasWords(meaning)) return;
  if (!isQuestion && terms.some(({ prefix }) => prefix)) yield meaning;
  if (literal) yield inWholeWords(literal);
  if (!isQuestion || terms.length < OMITTING.from || terms.length > OMITTING.to) return;
  // A short word is the likeliest to be a manner of speaking.
  for (const { word } of terms.toSorted((a, b) => a.word.length - b.word.length))
    yield inWholeWords({
      ...meaning,
      literal: undefined,
      terms: terms.filter((term) => term.word !== word),
      omitted: word,
    });
}

async function ranked(
  store: Store,
  meaning: Meaning,
  bucket: Bucket,
  neighbours: Neighbour[],
  listing: Listing,
): Promise<string[]> {
  const reach = { ...bucket, limit: listing.offset + listing.limit };
  const titled =
    meaning.literal && hasWords(meaning.literal) ? await byTitle(store, meaning.literal, reach) : [];
  const pages = distinct(titled, await rank(store, meaning, reach, neighbours));
  return pages.slice(listing.offset, reach.limit).map(({ id }) => id);
}

async function withPassages(
  store: Store,
  ids: string[],
  { terms }: Meaning,
  neighbours: Neighbour[],
  chars: number | undefined,
): Promise<Listed["pages"]> {
  if (ids.length === 0 || (terms.length === 0 && !chars)) return ids.map((id) => ({ id }));
  const rows = await withIndex(store.db)
    .selectFrom("searchPages")
    .select(["id", "num"])
    .where("id", "in", ids)
    .execute();
  const nums = new Map(rows.map(({ id, num }) => [id, num]));
  const texts = await matchedTexts(
    store,
    ids.map((id) => nums.get(id) ?? 0),
    neighbours,
  );
  return ids.map((id, index) => ({
    id,
    snippet: bestPassage(texts[index] ?? "", terms),
    passage: chars ? passageAround(texts[index] ?? "", terms, chars) : undefined,
  }));
}

/** One page of a folder, or of what a query matches. Runs in a search thread. */
export async function list(store: Store, asked: Asked, whole: Bucket, listing: Listing): Promise<Listed> {
  const { parentId, sort } = listing;
  if (parentId !== undefined && !asked.query.trim()) {
    const pages = await children(store, whole, parentId);
    const ids = await sorted(pages, sort ?? "name", listing);
    return { pages: ids.map((id) => ({ id })), chips: [], ...(await count(pages)) };
  }
  const bucket = { ...whole, belowId: parentId ?? undefined };
  const { meaning, neighbours, scopeIds } = await interpret(store, asked, bucket);
  for (const attempt of attempts(meaning, listing.passageChars !== undefined)) {
    const pages = matched(store, attempt, bucket, neighbours);
    const counted = await count(pages);
    if (counted.total === 0) continue;
    const chosen = sort && sort !== "relevance" ? sort : orderOf(attempt.text);
    const ids =
      !chosen && hasWords(attempt)
        ? await ranked(store, attempt, bucket, neighbours, listing)
        : await sorted(pages, chosen ?? (asked.query.trim() ? "newest" : "name"), listing);
    return {
      pages: await withPassages(store, ids, attempt, neighbours, listing.passageChars),
      total: counted.total,
      chips: attempt.chips,
      omitted: attempt.omitted,
      scopeIds: [...scopeIds, ...counted.scopeIds],
    };
  }
  return { pages: [], total: 0, chips: meaning.chips, scopeIds };
}
