import { RE2JS } from "re2js";
import { LIMITS } from "../../../shared/limits.ts";
import { Refusal } from "../../platform/errors.ts";
import { needleOf } from "./needles.ts";
import { excerpt, type Range, snippetText } from "./snippets.ts";
import {
  type Candidate,
  type Found,
  HIT_COLUMNS,
  inReach,
  type Needle,
  type Reach,
  type Store,
  storedTexts,
  withIndex,
} from "./store.ts";
import { timed } from "./timed.ts";

const LINES_PER_PAGE = 10;
const BATCH_PAGES = 500;
const BATCH_CHARS = 2_000_000;
/** A batch takes V8 a few milliseconds, unless the pattern makes it backtrack. */
const BACKTRACKING_MS = 250;

/** The first match in a line. */
type Matcher = (line: string) => Range | undefined;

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
function compile(pattern: string): { matchers: Matcher[]; needle?: Needle | undefined } {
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
  return { matchers: linear ? [fast, linear] : [fast], needle: needleOf(regex) };
}

function matchPage(page: Candidate, stored: string, matcher: Matcher): Found["hits"][number] | undefined {
  const lines = stored.split("\n");
  if (lines.at(-1) === "") lines.pop();
  const hit: Required<Found["hits"][number]> = { ...page, snippet: [], lines: [], matchingLines: 0 };
  for (let line = 1; line < lines.length; line++) {
    const text = lines[line] ?? "";
    const range = matcher(text);
    if (!range || ++hit.matchingLines > LINES_PER_PAGE) continue;
    const snippet = excerpt(text, [range]);
    if (hit.lines.push({ line, text: snippetText(snippet) }) === 1) hit.snippet = snippet;
  }
  return hit.matchingLines > 0 || matcher(page.title) ? hit : undefined;
}

function* bySize<T extends { chars: number }>(pages: T[]): Generator<T[]> {
  let batch: T[] = [];
  let chars = 0;
  for (const page of pages) {
    batch.push(page);
    chars += page.chars;
    if (chars < BATCH_CHARS && batch.length < BATCH_PAGES) continue;
    yield batch;
    batch = [];
    chars = 0;
  }
  if (batch.length > 0) yield batch;
}

/** Pages with a line or a title that matches, the most recently indexed first. */
export async function searchRegex(store: Store, pattern: string, reach: Reach): Promise<Found> {
  const deadline = performance.now() + LIMITS.search.patternMs;
  const { matchers, needle } = compile(pattern);
  const pages = await withIndex(store.db)
    .selectFrom("searchPages")
    .innerJoin("pages", "pages.id", "searchPages.id")
    .select([...HIT_COLUMNS, "searchPages.chars"])
    .where(inReach(reach))
    .where((eb) => eb.and(needle ? [store.mayHold("text", needle)] : []))
    .orderBy("searchPages.num", "desc")
    .execute();
  const hits: Found["hits"] = [];
  for (const batch of bySize(pages)) {
    const texts = await storedTexts(
      store.db,
      batch.map((page) => page.num),
    );
    let next = 0;
    const scan = (matcher: Matcher): true => {
      for (const page of batch.slice(next)) {
        if (hits.length > reach.limit) break;
        const hit = matchPage(page, texts.get(page.num) ?? "", matcher);
        if (hit && hits.at(-1)?.id !== hit.id) hits.push(hit);
        next++;
      }
      return true;
    };
    for (;;) {
      const [matcher] = matchers;
      if (!matcher) return { hits: hits.slice(0, reach.limit), cut: "time" };
      const left = deadline - performance.now();
      if (timed(matchers.length > 1 ? Math.min(left, BACKTRACKING_MS) : left, () => scan(matcher))) break;
      matchers.shift();
    }
    if (hits.length > reach.limit) return { hits: hits.slice(0, reach.limit), cut: "limit" };
  }
  return { hits };
}
