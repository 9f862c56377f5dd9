import { sql } from "kysely";
import { RE2JS } from "re2js";
import { LIMITS } from "../../../shared/limits.ts";
import type { SearchHit } from "../../../shared/search.ts";
import { Refusal } from "../../platform/errors.ts";
import { needleOf, pageTest } from "./needles.ts";
import { shapeNeedle } from "./shapes.ts";
import { excerpt, type Range, snippetText } from "./snippets.ts";
import {
  candidates,
  type Found,
  numbered,
  type Reach,
  type Selection,
  type Store,
  storedTexts,
} from "./store.ts";
import { timed } from "./timed.ts";

const LINES_PER_PAGE = 10;
const NEWEST_PAGES = 1000;
const BATCH_PAGES = 500;
const BATCH_CHARS = 2_000_000;
/** A batch takes V8 a few milliseconds, unless the pattern makes it backtrack. */
const BACKTRACKING_MS = 250;

interface Matcher {
  /** The first match in a line. */
  (line: string): Range | undefined;
  /** Rules a whole page out, which saves cutting it into lines. */
  page?: RegExp | undefined;
}

function linearMatcher(source: string, ignoreCase: boolean): Matcher | undefined {
  try {
    const regex = RE2JS.compile(RE2JS.translateRegExp(source), ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    return (line) => {
      const matcher = regex.test(line) ? regex.matcher(line) : undefined;
      return matcher?.find() ? [matcher.start(), matcher.end()] : undefined;
    };
  } catch {
    return undefined;
  }
}

/** V8's engine is several times faster; RE2's never backtracks, and knows some syntax that V8's does not. */
function compile(pattern: string): { matchers: Matcher[]; regex?: RegExp } {
  const ignoreCase = pattern.startsWith("(?i)");
  // Other dialects let any punctuation be escaped; JavaScript's Unicode mode does not.
  const source = pattern
    .slice(ignoreCase ? 4 : 0)
    .replace(/\\([ -/:-@[-`{-~])/g, (_, char: string) => `\\x${char.charCodeAt(0).toString(16)}`);
  const linear = linearMatcher(source, ignoreCase);
  let regex: RegExp;
  try {
    regex = new RegExp(source, ignoreCase ? "isu" : "su");
  } catch (error) {
    if (linear) return { matchers: [linear] };
    throw new Refusal(
      "invalid",
      `That is not a valid regular expression: ${String(error).split(": ").at(-1)}.`,
    );
  }
  const fast: Matcher = (line) => {
    const match = regex.exec(line);
    return match ? [match.index, match.index + match[0].length] : undefined;
  };
  fast.page = pageTest(regex);
  return { matchers: linear ? [fast, linear] : [fast], regex };
}

type Matches = Required<Pick<SearchHit, "snippet" | "lines" | "matchingLines">>;

function matchPage(stored: string, matcher: Matcher): Matches | undefined {
  if (matcher.page && !matcher.page.test(stored)) return undefined;
  const matches: Matches = { snippet: [], lines: [], matchingLines: 0 };
  let inTitle = false;
  const lines = stored.split("\n");
  if (lines.at(-1) === "") lines.pop();
  for (const [line, text] of lines.entries()) {
    const range = matcher(text);
    if (line === 0) inTitle = range !== undefined;
    if (line === 0 || !range || ++matches.matchingLines > LINES_PER_PAGE) continue;
    const snippet = excerpt(text, [range]);
    if (matches.lines.push({ line, text: snippetText(snippet) }) === 1) matches.snippet = snippet;
  }
  return inTitle || matches.matchingLines > 0 ? matches : undefined;
}

/** The pages' numbers, in batches that start small, since a common pattern needs only the first few. */
function* batches(pages: { num: number; chars: number }[]): Generator<number[]> {
  let batch: number[] = [];
  let chars = 0;
  for (const [index, page] of pages.entries()) {
    batch.push(page.num);
    chars += page.chars;
    const full = chars > BATCH_CHARS || batch.length >= Math.min(BATCH_PAGES, 50 + index / 2);
    if (!full && index < pages.length - 1) continue;
    yield batch;
    batch = [];
    chars = 0;
  }
}

/** The pages that could match. Plain text tells more than shapes do. */
function narrow(store: Store, regex: RegExp | undefined): Selection | undefined {
  const needle = regex && needleOf(regex);
  if (needle) return store.mayHold("text", needle, regex.ignoreCase);
  const shapes = regex && store.mayHaveShapes && shapeNeedle(regex);
  return shapes ? store.mayHaveShapes?.(shapes) : undefined;
}

/** The pages in reach, newest first. The newest few are looked up alone, since a common pattern needs no more. */
async function* toScan(
  { db }: Store,
  reach: Reach,
  selection: Selection | undefined,
): AsyncGenerator<number[]> {
  const sized = (among: Selection | undefined) =>
    candidates(db, reach, among)
      .clearSelect()
      .select(["searchPages.num", "searchPages.chars"])
      .orderBy("searchPages.num", "desc");
  const { rows } = await sql<{
    num: number;
  }>`select num from (${selection ?? sql`select num from "searchPages"`}) as found
    order by num desc limit ${sql.lit(NEWEST_PAGES)}`.execute(db);
  const nums = rows.map(({ num }) => num);
  if (nums.length > 0) yield* batches(await sized(numbered(nums)).execute());
  const last = nums[NEWEST_PAGES - 1];
  if (last !== undefined)
    yield* batches(await sized(selection).where("searchPages.num", "<", last).execute());
}

/** Pages with a line or a title that matches, the newest first. */
export async function searchRegex(store: Store, pattern: string, reach: Reach): Promise<Found> {
  const deadline = performance.now() + LIMITS.search.patternMs;
  const { matchers, regex } = compile(pattern);
  const found = new Map<number, Matches>();
  for await (const nums of toScan(store, reach, narrow(store, regex))) {
    const texts = await storedTexts(store.db, nums);
    const scan = (matcher: Matcher): true => {
      for (const num of nums) {
        const matches = found.size <= reach.limit && matchPage(texts.get(num) ?? "", matcher);
        if (matches) found.set(num, matches);
      }
      return true;
    };
    for (let matcher = matchers[0]; matcher; matcher = matchers[0]) {
      const left = Math.min(deadline - performance.now(), matchers.length > 1 ? BACKTRACKING_MS : Infinity);
      if (timed(left, scan.bind(null, matcher))) break;
      matchers.shift();
    }
    if (found.size > reach.limit || matchers.length === 0) break;
  }
  const cut = found.size > reach.limit ? "limit" : matchers.length === 0 ? "time" : undefined;
  if (found.size === 0) return { hits: [], cut };
  const rows = await candidates(store.db, reach, numbered([...found.keys()].slice(0, reach.limit)))
    .orderBy("searchPages.num", "desc")
    .execute();
  return { hits: rows.map((row) => ({ ...row, snippet: [], ...found.get(row.num) })), cut };
}
