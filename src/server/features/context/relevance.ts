import { sql } from "kysely";
import type { Actor } from "../../access/actor.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { locate } from "../pages/queries.ts";
import { termPattern } from "../search/snippets.ts";
import { TEXT_SOURCES } from "../search/sources.ts";
import { type Candidate, candidates, inReach, numbered, type Store, withIndex } from "../search/store.ts";
import { fold, type Term } from "../search/words.ts";
import { keywords } from "./keywords.ts";
import { countLines } from "./material.ts";
import { currentTexts, type Indexed, indexState, UNINDEXED_PAGES } from "./texts.ts";

/** A word on more pages than this tells little, so the rest of them are not fetched. */
const PAGES_PER_WORD = 1000;
const SHORTLIST = 12;
/** A longer page that is being typed in is matched as it was last indexed. */
const UNINDEXED_CHARS = 200_000;
/** How much more a word counts in a title, and a page that is near the agent. */
const TITLE_BOOST = 1.5;
const NEAR_BOOST = 1.5;
/** A page must score at least this part of what the best one does. */
const CUT_OFF = 0.5;
const AROUND_CHARS = 300;
const PLACES_TRIED = 50;

interface Keyword {
  pattern: RegExp;
  /** Higher for a word that fewer pages hold. */
  weight: number;
  inText: number[];
  inTitle: number[];
}

export interface Relevant extends Omit<Candidate, "num" | "driveId" | "updatedAt"> {
  path: string;
  text: string;
  /** Where in the text the question is best matched. */
  at: number;
}

export interface Asking {
  actor: Actor;
  driveId: string;
  folderId: string | undefined;
  /** The pages in the outline. */
  listed: Map<string, Indexed>;
  question: string;
}

async function lookUp(store: Store, term: Term): Promise<Keyword> {
  const holding = (where: "searchWords" | "searchTitles") =>
    sql`(select string_agg(cast(num as text), ',')
      from (select num from (${store.matching(where, [term])}) as found limit ${sql.lit(PAGES_PER_WORD)}) as first)`;
  const { rows } = await sql<{ text: string | null; title: string | null; pages: number | null }>`
    select ${holding("searchWords")} as text, ${holding("searchTitles")} as title,
      (select max(num) from "searchPages") as pages`.execute(store.db);
  const [inText = [], inTitle = []] = [rows[0]?.text, rows[0]?.title].map((nums) =>
    nums?.split(",").map(Number),
  );
  const weight = Math.log(1 + ((rows[0]?.pages ?? 0) + 1) / Math.max(1, inText.length));
  return { pattern: termPattern(term), weight, inText, inTitle };
}

/** The pages in reach that the index scores highest. */
async function shortlist(db: Db, words: Keyword[], asking: Asking): Promise<Candidate[]> {
  const scores = new Map<number, number>();
  for (const { weight, inText, inTitle } of words) {
    for (const num of inText) scores.set(num, (scores.get(num) ?? 0) + weight);
    for (const num of inTitle) scores.set(num, (scores.get(num) ?? 0) + (TITLE_BOOST - 1) * weight);
  }
  for (const { num } of asking.listed.values()) {
    const score = scores.get(num ?? 0);
    if (num && score) scores.set(num, NEAR_BOOST * score);
  }
  const ranked = [...scores].sort((a, b) => b[1] - a[1]).map(([num]) => num);
  const found: Candidate[] = [];
  for (const nums of [ranked.slice(0, 2 * SHORTLIST), ...inBatches(ranked.slice(2 * SHORTLIST))]) {
    if (nums.length === 0 || found.length >= SHORTLIST) break;
    const rows = await candidates(db, asking, numbered(nums)).execute();
    found.push(...rows.filter((row) => row.type in TEXT_SOURCES));
  }
  return found.sort((a, b) => ranked.indexOf(a.num) - ranked.indexOf(b.num)).slice(0, SHORTLIST);
}

function unindexed(db: Db, asking: Asking): Promise<Omit<Candidate, "num" | "driveId" | "updatedAt">[]> {
  return withIndex(db)
    .selectFrom("stale")
    .crossJoin("pages")
    .leftJoin("searchPages", "searchPages.id", "pages.id")
    .select(["pages.id", "pages.parentId", "pages.scopeId", "pages.title", "pages.type"])
    .whereRef("pages.id", "=", "stale.id")
    .where(inReach(asking))
    .where((eb) => eb(eb.fn.coalesce("searchPages.chars", eb.lit(0)), "<", UNINDEXED_CHARS))
    .limit(UNINDEXED_PAGES)
    .execute();
}

const held = (folded: string, words: Keyword[]): Keyword[] =>
  words.filter(({ pattern }) => pattern.test(folded));
const weightOf = (words: Keyword[]): number => words.reduce((sum, { weight }) => sum + weight, 0);

/** The weight of the words that a text holds, and the place of the rarest one that has most others around it. */
function weigh(text: string, words: Keyword[]): { score: number; at: number } {
  const folded = fold(text);
  const found = held(folded, words).sort((a, b) => b.weight - a.weight);
  if (!found[0]) return { score: 0, at: 0 };
  let best = { weight: 0, index: 0 };
  let tried = 0;
  for (const { index } of folded.matchAll(new RegExp(found[0].pattern, "g"))) {
    const weight = weightOf(
      held(folded.slice(Math.max(0, index - AROUND_CHARS), index + AROUND_CHARS), found),
    );
    if (weight > best.weight) best = { weight, index };
    if (++tried === PLACES_TRIED) break;
  }
  // Folding keeps line breaks but not lengths, so the place is carried over by line and column.
  let lineStart = 0;
  for (let line = countLines(folded, best.index); line > 1; line--)
    lineStart = text.indexOf("\n", lineStart) + 1;
  const column = best.index - folded.lastIndexOf("\n", best.index) - 1;
  return { score: weightOf(found), at: Math.min(lineStart + column, text.length - 1) };
}

/** The drive's pages that share the most, and the rarest, words with the question; best first. */
export async function relevantPages(store: Store, asking: Asking): Promise<Relevant[]> {
  const { db } = store;
  const terms = keywords(asking.question);
  if (terms.length === 0) return [];
  // In this order: a page leaves `stale` only after the index has it.
  const fresh = await unindexed(db, asking);
  const words = await Promise.all(terms.map((term) => lookUp(store, term)));
  const all = [...(await shortlist(db, words, asking)), ...fresh];
  const pages = [...new Map(all.map((page) => [page.id, page])).values()];
  const [located, texts] = await Promise.all([
    locate({ db, actor: asking.actor }, pages),
    indexState(
      db,
      pages.map((page) => page.id),
    ).then((states) => currentTexts(db, pages, states)),
  ]);
  const scored = located.map((page, index) => {
    const text = texts[index] ?? "";
    const { score, at } = weigh(text, words);
    const near = asking.listed.has(page.id) || page.ancestors.some(({ id }) => id === asking.folderId);
    const inTitle = weightOf(held(fold(page.title), words));
    const total = (Math.max(score, inTitle) + (TITLE_BOOST - 1) * inTitle) * (near ? NEAR_BOOST : 1);
    return { ...page, text, at, score: text.trim() ? total : 0 };
  });
  const best = Math.max(0, ...scored.map((page) => page.score));
  return scored.filter(({ score }) => score > 0 && score >= CUT_OFF * best).sort((a, b) => b.score - a.score);
}
