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

const PICTURE = /^\p{Extended_Pictographic}/u;

/** Finds a term in folded text. Terms hold no character that a regex treats specially. */
export const termPattern = (term: Term): RegExp =>
  new RegExp(
    spellings(term)
      .map(({ word, prefix }) =>
        isUnspaced(word) || PICTURE.test(word) ? word : `(?<![a-z0-9])${word}${prefix ? "" : "(?![a-z0-9])"}`,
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

const NOT_ASCII = /[^\0-\x7f]/;

interface Finders {
  /** Each term in folded text, and as a whole word in ASCII text. */
  folded: RegExp[];
  written: RegExp[];
  /** Finds the lines that could hold a term. */
  anywhere: RegExp;
}

const finders = new WeakMap<Term[], Finders>();

function findersOf(terms: Term[]): Finders {
  let made = finders.get(terms);
  if (!made) {
    const folded = terms.map(termPattern);
    const words = terms.flatMap(spellings).map(({ word }) => word);
    made = {
      folded,
      written: folded.map(({ source }) => new RegExp(`(?:${source})[a-z0-9]*`, "gi")),
      anywhere: new RegExp([...words, NOT_ASCII.source].join("|"), "gi"),
    };
    finders.set(terms, made);
  }
  return made;
}

/** `findTerms` for a line that needs no folding, several times as fast. */
function findInAscii(line: string, patterns: RegExp[]): Pick<Line, "ranges" | "found"> {
  const ranges: Range[] = [];
  let found = 0;
  for (const pattern of patterns) {
    const before = ranges.length;
    pattern.lastIndex = 0;
    for (
      let match = pattern.exec(line);
      match && ranges.length - before < SNIPPET_CHARS;
      match = pattern.exec(line)
    )
      ranges.push([match.index, pattern.lastIndex]);
    if (ranges.length > before) found++;
  }
  return { ranges: ranges.sort((a, b) => a[0] - b[0]), found };
}

function bestLine(text: string, terms: Term[]): Line | undefined {
  const { folded, written, anywhere } = findersOf(terms);
  let best: Line | undefined;
  anywhere.lastIndex = 0;
  for (let tried = 0; (best?.found ?? 0) < terms.length && tried < LINES_TRIED; ) {
    const at = anywhere.exec(text)?.index;
    if (at === undefined) break;
    const [index, end] = [text.lastIndexOf("\n", at) + 1, text.indexOf("\n", at)];
    anywhere.lastIndex = end < 0 ? text.length : end;
    const source = text.slice(index, anywhere.lastIndex);
    const lower = fold(source);
    if (folded.filter((pattern) => pattern.test(lower)).length <= (best?.found ?? 0)) continue;
    tried++;
    const line = plain(source);
    const held = NOT_ASCII.test(line) ? findTerms(line, terms) : findInAscii(line, written);
    if (held.found > (best?.found ?? 0)) best = { index, line, ...held };
  }
  if (best) return best;
  for (const { 0: source, index } of text.matchAll(/[^\n]+/g)) {
    const line = plain(source);
    if (line) return { index, line, ranges: [], found: 0 };
  }
  return undefined;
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
