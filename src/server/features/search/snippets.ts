import type { Snippet } from "../../../shared/search.ts";
import { fold, isUnspaced, spellings, type Term, withoutTargets, wordsAt } from "./words.ts";

const BEFORE_CHARS = 40;
const SNIPPET_CHARS = 200;
/** How many lines that hold the query's letters are examined for its words. */
const LINES_TRIED = 200;

export type Range = [from: number, to: number];

/** The part of a line around the first of its ranges, which are in order. */
export function excerpt(line: string, ranges: Range[]): Snippet {
  const first = ranges[0]?.[0] ?? 0;
  let at = line.length <= SNIPPET_CHARS && first < 2 * BEFORE_CHARS ? 0 : Math.max(0, first - BEFORE_CHARS);
  if (at > 0) at += line.slice(at, first).indexOf(" ") + 1;
  const end = Math.min(line.length, at + SNIPPET_CHARS);
  const parts: Snippet = [];
  const add = (text: string, match: boolean): void => {
    const last = parts.at(-1);
    if (last?.match === match) last.text += text;
    else if (text) parts.push({ text, match });
  };
  if (at > 0) add("…", false);
  for (const [from, to] of ranges) {
    if (from >= end) break;
    if (from > at) add(line.slice(at, from), false);
    add(line.slice(Math.max(at, from), Math.min(to, end)), true);
    at = Math.max(at, Math.min(to, end));
  }
  if (at < end) add(line.slice(at, end), false);
  if (end < line.length) add("…", false);
  // A cut may fall inside a surrogate pair.
  return parts.map(({ text, match }) => ({ text: text.replace(/\p{Surrogate}/gu, ""), match }));
}

export const snippetText = (snippet: Snippet): string => snippet.map((part) => part.text).join("");

const MARKUP = /^[\s>]*(?:#{1,6} |[-*+] (?:\[[ xX]\] )?|```\w*|---+$)?|\*\*|~~|`|!?\[|\]/g;

const plain = (line: string): string =>
  withoutTargets(line).replace(MARKUP, "").replace(/\s+/g, " ").trim().normalize("NFC");

const satisfies = (word: string, term: Term): boolean =>
  (term.prefix ? word.startsWith(term.word) : word === term.word) || (term.forms?.includes(word) ?? false);

/** Where the terms are in a line, and how many different ones those are. */
function findTerms(line: string, terms: Term[]): { ranges: Range[]; found: number } {
  const ranges: Range[] = [];
  const found = new Set<Term>();
  for (const { 0: written, 1: unspaced, index } of wordsAt(line)) {
    const word = fold(written);
    for (const term of terms) {
      if (!(unspaced ? word.includes(term.word) : satisfies(word, term))) continue;
      found.add(term);
      if (!unspaced || word.length !== written.length) ranges.push([index, index + written.length]);
      else
        for (let at = word.indexOf(term.word); at >= 0; at = word.indexOf(term.word, at + 1))
          ranges.push([index + at, index + at + term.word.length]);
    }
    if (ranges.length > SNIPPET_CHARS) break;
  }
  return { ranges: ranges.sort((a, b) => a[0] - b[0]), found: found.size };
}

/** Finds a term in folded text. Terms hold no character that a regex treats specially. */
export const termPattern = (term: Term): RegExp =>
  new RegExp(
    spellings(term)
      .map(({ word, prefix }) =>
        isUnspaced(word) ? word : `(?<![a-z0-9])${word}${prefix ? "" : "(?![a-z0-9])"}`,
      )
      .join("|"),
  );

interface Line {
  /** Where it starts in the text. */
  index: number;
  line: string;
  ranges: Range[];
  found: number;
}

function bestLine(text: string, terms: Term[]): Line | undefined {
  const patterns = terms.map(termPattern);
  let best: Line | undefined;
  let tried = 0;
  for (const { 0: written, index } of text.matchAll(/[^\n]+/g)) {
    if (best) {
      if (best.found === terms.length || tried === LINES_TRIED) break;
      const folded = fold(written);
      if (patterns.filter((pattern) => pattern.test(folded)).length <= best.found) continue;
      tried++;
    }
    const line = plain(written);
    const candidate = { index, line, ...findTerms(line, terms) };
    if (line && candidate.found > (best?.found ?? -1)) best = candidate;
  }
  return best;
}

/** The line of a Markdown text that holds the most terms, with them marked; its opening if none does. */
export function bestPassage(text: string, terms: Term[]): Snippet {
  const best = bestLine(text, terms);
  return best ? excerpt(best.line, best.ranges) : [];
}

/** So many characters of a text, from a little before its best passage. */
export function passageAround(text: string, terms: Term[], chars: number): string {
  const best = bestLine(text, terms);
  const at = best ? best.index + (best.ranges[0]?.[0] ?? 0) : 0;
  const from = Math.max(0, Math.min(at - Math.floor(chars / 4), text.length - chars));
  return text.slice(from, from + chars).toWellFormed();
}
