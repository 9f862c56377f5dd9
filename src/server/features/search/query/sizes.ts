import type { Span } from "./filters.ts";
import { phrase, type Sentence } from "./sentence.ts";

const NUMBER = "(\\d{1,3}(?:,\\d{3})+|\\d{1,12}(?:[.,]\\d+)?)";
const UNIT = "(bytes?|b|[kmgt]i?b?|(?:kilo|mega|giga|tera)bytes?|megs?|gigs?)";
const OVER = "over|above|(?:larger|bigger|greater|more) than|exceeding|>";
const UNDER = "under|below|(?:smaller|less) than|<";
const COMPARED = phrase(
  `(?:(${OVER})|(${UNDER})|(at least|>=)|(at most|up to|no (?:more|larger|bigger) than|<=))\\s*${NUMBER}\\s*${UNIT}`,
);
const BETWEEN = phrase(`(?:between|from) ${NUMBER}\\s*${UNIT}? (?:and|to) ${NUMBER}\\s*${UNIT}`);
const LARGE = phrase("(?:large|big|huge)(?= (?:files?|videos?|images|photos|pdfs)\\b)");
const LARGE_BYTES = 10_000_000;

function amount(number = "", unit = ""): { bytes: number; label: string } {
  const value = Number(number.replace(/,(?=\d{3}\b)/g, "").replace(",", "."));
  const power = "bkmgt".indexOf(unit.charAt(0).toLowerCase());
  const binary = /^.ib?$/i.test(unit);
  return {
    bytes: Math.min(Math.round(value * (binary ? 1024 : 1000) ** power), Number.MAX_SAFE_INTEGER - 1),
    label: `${value} ${power === 0 ? "bytes" : `${unit.charAt(0).toUpperCase()}${binary ? "i" : ""}B`}`,
  };
}

function compared([, over, under, atLeast, , number, unit]: RegExpExecArray): [Span, string] {
  const { bytes, label } = amount(number, unit);
  if (over) return [{ from: bytes + 1 }, `Over ${label}`];
  if (under) return [{ to: bytes }, `Under ${label}`];
  return atLeast ? [{ from: bytes }, `At least ${label}`] : [{ to: bytes + 1 }, `At most ${label}`];
}

export function takeSizes(sentence: Sentence): void {
  const take = (match: RegExpExecArray, span: Span, label: string): void =>
    sentence.take(match.index, match[0].length, { type: "size", ...span }, label);
  for (const match of sentence.find(BETWEEN)) {
    const [low, high] = [amount(match[1], match[2] ?? match[4]), amount(match[3], match[4])];
    take(match, { from: low.bytes, to: high.bytes + 1 }, `${low.label} to ${high.label}`);
  }
  for (const match of sentence.find(COMPARED)) take(match, ...compared(match));
  if (sentence.understood.some(({ filter }) => filter.type === "size")) return;
  for (const match of sentence.find(LARGE)) take(match, { from: LARGE_BYTES + 1 }, "Over 10 MB");
}
