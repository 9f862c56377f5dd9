import { createHash } from "node:crypto";
import { LIMITS } from "../../../shared/limits.ts";
import { nameParts, withoutTargets } from "../search/words.ts";

const LEAST_CHARS = 500;
/** Within the 512 tokens of the smallest models in common use. */
const MOST_CHARS = 1500;
const PIECE = /[^\n]{1,500}(?:\n+|$)|[^\n]{1,500}[.!?。] ?|[^\n]{1,500} |[^\n]{1,500}|\n+/gu;

/** Embedded once for each model, to tell how far from a query it puts texts that are about something else. */
export const BYSTANDERS = [
  "Tighten each bolt by a quarter turn before refitting the gasket.",
  "The committee adjourned without setting a date for its next hearing.",
  "Simmer the lentils until soft, then stir in cumin and lemon.",
  "Every bounded sequence of real numbers has a convergent subsequence.",
  "Her second sonata was first performed eleven years after she wrote it.",
  "Passengers for the northbound ferry should wait behind the yellow line.",
  "Lichens grow slowly on bare granite and are sensitive to sulphur.",
];

export interface Chunk {
  /** Where it is in the page's text. The title's chunk has no length. */
  start: number;
  chars: number;
  text: string;
  hash: string;
}

export const hashOf = (text: string): string =>
  createHash("sha256").update(text).digest("base64url").slice(0, 27);

/**
 * A page's title, and its text in parts. Where a part ends depends on the line or sentence there, and not on
 * how far into the page it is, so an edit changes only the parts around it.
 */
export function chunksOf(title: string, whole: string): Chunk[] {
  const body = whole.slice(0, LIMITS.search.embeddedChars);
  const chunks: Chunk[] = [];
  const add = (start: number, chars: number, written: string): void => {
    const text = written.trim().toWellFormed();
    if (/[\p{L}\p{N}]/u.test(text)) chunks.push({ start, chars, text, hash: hashOf(text) });
  };
  add(0, 0, nameParts(title).replaceAll("_", " "));
  let start = 0;
  const cut = (end: number): void => {
    add(start, end - start, withoutTargets(body.slice(start, end)));
    start = end;
  };
  for (const { 0: piece, index } of body.matchAll(PIECE)) {
    const opens = (): boolean => piece.startsWith("#") || hashOf(piece.trim()).charCodeAt(0) % 4 === 0;
    if (index + piece.length - start > MOST_CHARS || (index - start >= LEAST_CHARS && opens())) cut(index);
  }
  cut(body.length);
  return chunks;
}
