import { sql } from "kysely";
import { type Near, type Neighbour, nearest } from "../embeddings/nearest.ts";
import type { Clock } from "./query/dates.ts";
import { Names } from "./query/names.ts";
import { type Meaning, type Reading, understand } from "./query/understand.ts";
import { bestPassage } from "./snippets.ts";
import {
  bodyOf,
  type Candidate,
  candidates,
  type Found,
  type Reach,
  type Selection,
  type Store,
  storedTexts,
} from "./store.ts";

/** A query in plain language. `near` is its embedding, if it has one. */
export interface Asked {
  query: string;
  clock: Clock;
  near?: Near | undefined;
}

/** Reciprocal rank fusion's usual constant, and how far down each list it looks. */
const FUSION_K = 60;
const FUSED = 200;

const likeText = (key: string): string => key.replace(/[!%_]/g, "!$&");

export const narrowed = <R extends Omit<Reach, "limit">>(reach: R, { filters }: Reading): R => ({
  ...reach,
  filters: [...(reach.filters ?? []), ...filters],
});

/** The pages that hold a reading's words; undefined if it has none, and so rules out none. */
export function holding(
  store: Store,
  where: "searchTitles" | "searchWords",
  { terms, key }: Reading,
): Selection | undefined {
  if (terms.length > 0) return store.matching(where, terms);
  return key
    ? sql`select num from "searchPages" where key like ${`%${likeText(key)}%`} escape '!'`
    : undefined;
}

/** Exact titles, then those that start with the query, then the shortest. With no words, the last changed. */
export function byTitle(store: Store, reading: Reading, reach: Reach): Promise<Candidate[]> {
  return candidates(store.db, narrowed(reach, reading), holding(store, "searchTitles", reading))
    .$if(reading.key !== "", (query) =>
      query
        .orderBy(sql`"searchPages".key like ${`${likeText(reading.key)}%`} escape '!'`, "desc")
        .orderBy(sql`length("searchPages".key)`),
    )
    .orderBy("pages.updatedAt", "desc")
    .orderBy("searchPages.num", "desc")
    .limit(reach.limit)
    .execute();
}

async function byText(store: Store, reading: Reading, reach: Reach): Promise<Candidate[]> {
  const [term, ...others] = reading.terms;
  if (!term) return [];
  const dwelling = others.length === 0 && store.dwellingOn?.(term);
  const first = dwelling
    ? await candidates(store.db, narrowed(reach, reading), dwelling).distinct().limit(reach.limit).execute()
    : [];
  if (first.length === reach.limit) return first;
  // Sorted first, so that rights are looked up from the best match down, and only until there are enough.
  const scored = await candidates(store.db, narrowed(reach, reading), store.ranking(reading.terms))
    .orderBy(sql`found.rank`)
    .orderBy(sql`found.num`, "desc")
    .limit(reach.limit)
    .execute();
  return distinct(first, scored).slice(0, reach.limit);
}

export const distinct = <T extends { id: string }>(...lists: T[][]): T[] => [
  ...new Map(lists.flat().map((page) => [page.id, page])).values(),
];

/** One order from several. Only their tops are mixed, so that it does not depend on how many were asked for. */
function fuse(...lists: Candidate[][]): Candidate[] {
  const scores = new Map<string, number>();
  const tops = lists.map((list) => list.slice(0, FUSED));
  for (const list of tops)
    for (const [place, { id }] of list.entries())
      scores.set(id, (scores.get(id) ?? 0) + 1 / (FUSION_K + place));
  const mixed = distinct(...tops).sort((a, b) => (scores.get(b.id) ?? 0) - (scores.get(a.id) ?? 0));
  return distinct(mixed, ...lists);
}

/** The first pages for a reading: those with all its words in the title, then the rest by words and meaning. */
export async function rank(
  store: Store,
  reading: Reading,
  reach: Reach,
  neighbours: Neighbour[],
): Promise<Candidate[]> {
  const titled = await byTitle(store, reading, reach);
  if (titled.length === reach.limit) return titled;
  const limit = neighbours.length > 0 ? Math.max(reach.limit, FUSED) : reach.limit;
  return distinct(titled, fuse(await byText(store, reading, { ...reach, limit }), neighbours));
}

/** What a query means to this asker, and the pages that are close to it in meaning. */
export async function interpret(
  store: Store,
  { query, clock, near }: Asked,
  reach: Omit<Reach, "limit">,
): Promise<{ meaning: Meaning; neighbours: Neighbour[]; scopeIds: string[] }> {
  const names = new Names(store, reach);
  const meaning = await understand(query, names, clock);
  const neighbours = near ? await nearest(store, near, narrowed(reach, meaning)) : [];
  return { meaning, neighbours, scopeIds: [...names.scopeIds] };
}

/** The part of a query that is worth embedding. */
export async function subjectOf(store: Store, asked: Asked, reach: Omit<Reach, "limit">): Promise<string> {
  const { terms, text } = (await interpret(store, asked, reach)).meaning;
  return terms.length > 0 ? text : "";
}

/** Each page's text, or for one that was found by meaning, the part that was closest. */
export async function matchedTexts(store: Store, nums: number[], neighbours: Neighbour[]): Promise<string[]> {
  const texts = await storedTexts(store.db, nums);
  return nums.map((num) => {
    const text = bodyOf(texts.get(num) ?? "");
    const part = neighbours.find((neighbour) => neighbour.num === num);
    return part?.chars ? text.slice(part.start, part.start + part.chars) : text;
  });
}

/** A search of everything. "Image processing" may well be meant as words, so both readings are answered. */
export async function searchText(store: Store, asked: Asked, reach: Reach): Promise<Found> {
  const { meaning, neighbours, scopeIds } = await interpret(store, asked, reach);
  const { literal } = meaning;
  const more = { ...reach, limit: reach.limit + 1 };
  const meant = await rank(store, meaning, more, neighbours);
  const all = literal
    ? distinct(await byTitle(store, literal, more), fuse(meant, await byText(store, literal, more)))
    : meant;
  const pages = all.slice(0, reach.limit);
  const texts = await matchedTexts(
    store,
    pages.map(({ num }) => num),
    neighbours,
  );
  const readingOf = ({ id }: Candidate): Reading =>
    literal && !meant.some((page) => page.id === id) ? literal : meaning;
  return {
    hits: pages.map((page, index) => ({
      ...page,
      snippet: bestPassage(texts[index] ?? "", readingOf(page).terms),
    })),
    cut: all.length > reach.limit ? "limit" : undefined,
    chips: (literal && meant.length === 0 && all.length > 0 ? literal : meaning).chips,
    scopeIds,
  };
}
