import type { Chip } from "../../../../shared/library.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { Refusal } from "../../../platform/errors.ts";
import { queryTerms, type Term, titleKey } from "../words.ts";
import { type Clock, takeDates } from "./dates.ts";
import type { Filter } from "./filters.ts";
import { namedKind, takeKinds } from "./kinds.ts";
import { anyTag, type Named, type Names } from "./names.ts";
import { phrase, Sentence, type Understood } from "./sentence.ts";
import { takeSizes } from "./sizes.ts";
import { isFiller, QUOTED, subjectTerms } from "./terms.ts";

/** One way to take a query: words that a page must hold, and filters that it must pass. */
export interface Reading {
  terms: Term[];
  /** The words as typed, without the filters. */
  text: string;
  /** With no terms, what a title must contain: a query may be all punctuation. */
  key: string;
  filters: Filter[];
  chips: Chip[];
}

export interface Meaning extends Reading {
  /** The query with its plain-language filters taken as mere words, if it has any. */
  literal?: Reading;
}

const NAME_WORDS = 5;
const NAME_HERE = /^\s*(?:["“]([^"“”]+)["”]|([^,;?!"“]+))/;
const EXACT = /(?<!\S)(-?)(kind|type|tag|in|by):(?:["“]([^"“”]+)["”]?|([^\s"“]+))/gi;
const COUNTING = /\bhow\s+(?:many|much)\b/i;
const ADDED = "uploaded|added|created";
const TAGGED = phrase("tagged(?: (?:as|with))?|with (?:the )?tag");
const HASHTAG = phrase("#\\p{L}[\\p{L}\\p{N}_-]*");
const UNTAGGED = phrase("untagged|(?:without|with no) tags");
const INSIDE = phrase("(?:in|inside|under|within)(?: the)?(?: folder)?");
const FROM = phrase("from(?: the)?(?: folder)?");
const BY = phrase(`(?:(?:${ADDED}) )?by|from`);
const DID_ADD = phrase(`(?:(?:that|which|did) )?([^\\s,]+?)(?:['’]ve| have| has)? (?:${ADDED}|upload)`);

type Lookup = (name: string) => Promise<Named | undefined>;

/** Takes each `lead` that is followed by a name which `lookUp` knows, the longest that it does. */
async function takeNamed(
  sentence: Sentence,
  lead: RegExp,
  lookUp: Lookup,
  otherwise?: (name: string) => Named,
): Promise<void> {
  for (const match of [...sentence.find(lead)].slice(0, LIMITS.search.filters)) {
    const start = match.index + match[0].length;
    const [whole = "", quoted, plain = ""] = NAME_HERE.exec(sentence.rest.slice(start)) ?? [];
    if (!sentence.rest.startsWith(match[0], match.index)) continue;
    const ends = [...plain.matchAll(/\S*[^\s.]/g)]
      .slice(0, NAME_WORDS)
      .map((word) => word.index + word[0].length);
    const names = quoted
      ? [{ name: quoted, length: whole.length }]
      : ends
          .reverse()
          .map((end) => ({ name: plain.slice(0, end), length: whole.length - plain.length + end }));
    for (const [index, { name, length }] of names.entries()) {
      const named = (await lookUp(name)) ?? (index === names.length - 1 ? otherwise?.(name) : undefined);
      if (!named) continue;
      const noun =
        named.test.type === "folder" ? /^\s+folder\b/i.exec(sentence.rest.slice(start + length)) : null;
      sentence.take(match.index, match[0].length + length + (noun?.[0].length ?? 0), named.test, named.label);
      break;
    }
  }
}

async function exactly(key: string, value: string, names: Names): Promise<Named> {
  if (key === "tag") return anyTag(value);
  if (key === "in")
    return (await names.folder(value)) ?? { test: { type: "folder", ids: [] }, label: `In ${value}` };
  if (key === "by")
    return (await names.person(value)) ?? { test: { type: "person", ids: [] }, label: `Added by ${value}` };
  const [label, kinds] = namedKind(value);
  return { test: { type: "kind", ...kinds }, label };
}

async function takeFilters(sentence: Sentence, names: Names, clock: Clock): Promise<void> {
  const field = new RegExp(`\\b(?:${ADDED}|upload)\\b`, "i").test(sentence.rest) ? "createdAt" : "date";
  for (const { 0: whole, 1: minus, 2: key = "", 3: quoted, 4: bare = "", index } of sentence.find(EXACT)) {
    const { test, label } = await exactly(key.toLowerCase(), quoted ?? bare, names);
    sentence.take(index, whole.length, test, label, { exact: true, negated: minus === "-" });
  }
  const setQuotesAside = (unless: RegExp): void => {
    for (const { 0: whole, index } of sentence.find(QUOTED))
      if (!unless.test(sentence.rest.slice(0, index))) sentence.setAside(index, index + whole.length);
  };
  setQuotesAside(/\b(?:tagged(?:\s+(?:as|with))?|tag|in|inside|under|within|folder|by|from)(?:\s+the)?\s+$/i);
  await takeNamed(sentence, TAGGED, (name) => names.tag(name), anyTag);
  for (const { 0: whole, index } of sentence.find(HASHTAG)) {
    const named = await names.tag(whole);
    if (named) sentence.take(index, whole.length, named.test, named.label);
  }
  for (const { 0: whole, index } of sentence.find(UNTAGGED))
    sentence.take(index, whole.length, { type: "tag" }, "Tagged", { negated: true });
  // A year is a year, though a folder be named after it.
  const folder: Lookup = async (name) => (/^\d{4}$/.test(name) ? undefined : names.folder(name));
  await takeNamed(sentence, INSIDE, folder);
  await takeNamed(sentence, BY, (name) => names.person(name));
  await takeNamed(sentence, FROM, folder);
  setQuotesAside(/(?!)/);
  for (const { 0: whole, 1: name = "", index } of sentence.find(DID_ADD)) {
    const named = await names.person(name);
    if (named) sentence.take(index, whole.length, named.test, named.label);
  }
  takeSizes(sentence);
  takeDates(sentence, clock, field);
  takeKinds(sentence);
  if (sentence.understood.length > LIMITS.search.filters)
    throw new Refusal("too_large", `A search takes at most ${LIMITS.search.filters} filters.`);
}

const without = (query: string, taken: Understood[]): string =>
  taken
    .reduceRight((text, { from, to }) => `${text.slice(0, from)} ${text.slice(to)}`, query)
    .replace(/\s+/g, " ")
    .trim();

function reading(query: string, taken: Understood[]): Reading {
  const rest = without(query, taken);
  const text =
    taken.length > 0 ? rest.replace(new RegExp(`\\b(?:${ADDED}|uploads|taken)\\b`, "gi"), "").trim() : rest;
  const subject = subjectTerms(text);
  // "The Who" is all filler. "All files" is too, and means it.
  const isBare = taken.length > 0 || (/\b(?:files|everything)\b/i.test(text) && text.includes(" "));
  const chips = taken.map((one) => {
    const left = without(query, [one]).replace(/^(?:of|about|and|or|with) | (?:and|or)$/i, "");
    return { type: one.filter.type, label: one.label, without: isFiller(left) ? "" : left };
  });
  const terms = subject.length > 0 || isBare ? subject : queryTerms(text);
  const key = terms.length === 0 && isBare ? "" : titleKey(text);
  return { terms, text, key, filters: taken.map(({ filter }) => filter), chips };
}

export async function understand(query: string, names: Names, clock: Clock): Promise<Meaning> {
  const sentence = new Sentence(query);
  await takeFilters(sentence, names, clock);
  const taken = sentence.understood.sort((a, b) => a.from - b.from);
  const exact = taken.filter((one) => one.exact);
  const meant = reading(query, taken);
  // "How many photos" is not asking for a folder called Photos as well.
  if (exact.length === taken.length || (meant.terms.length === 0 && COUNTING.test(query))) return meant;
  const literal = reading(query, exact);
  // A filter's small words count, or "in Marketing" would find every title with Marketing in it.
  const inFilters = taken.flatMap(({ from, to }) => queryTerms(query.slice(from, to)));
  const kept = new Set([...literal.terms, ...inFilters].map(({ word }) => word));
  // Not in both numbers: "PDFs" would then be found in the name of every one, and "photos" in "photo credits".
  const terms = queryTerms(literal.text).filter(({ word }) => kept.has(word));
  return { ...meant, literal: { ...literal, terms } };
}
