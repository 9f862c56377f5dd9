import { splitLines } from "../../../shared/hunks.ts";

/** Budgets count UTF-8 bytes, which follow tokens across scripts better than characters do. */
export const BYTES_PER_TOKEN = 3.5;
export const size = (text: string): number => Buffer.byteLength(text);

/** Keeps what people wrote from opening or closing the tags that mark it as material. */
const defuse = (text: string): string => text.replace(/<(?=\s{0,9}\/?\s{0,9}(?:page|outline)\b)/gi, "&lt;");

/** A title or path on one line, in quotes; a long one loses its start. */
export const quoted = (text: string, chars = 400): string =>
  defuse(JSON.stringify(text.length > chars ? `…${text.slice(-chars)}` : text));

export interface Passage {
  text: string;
  /** Numbered as `read_page` numbers them. */
  firstLine: number;
  lastLine: number;
  /** Where it ends in the page's text. */
  end: number;
  whole: boolean;
}

export function countLines(text: string, end: number): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

/** At most `budget` bytes of a text from `start` on, ending with a line unless that would lose half of them. */
export function passage(text: string, start: number, budget: number): Passage {
  const { read } = new TextEncoder().encodeInto(text.slice(start, start + budget), new Uint8Array(budget));
  let part = text.slice(start, start + read);
  const lineEnd = part.lastIndexOf("\n") + 1;
  if (start + read < text.length && lineEnd > read / 2) part = part.slice(0, lineEnd);
  const firstLine = countLines(text, start);
  return {
    text: part.toWellFormed(),
    firstLine,
    lastLine: firstLine + splitLines(part).length - 1,
    end: start + part.length,
    whole: part.length === text.length,
  };
}

export function pageTag(
  page: { id: string; path: string },
  { text, firstLine, lastLine, whole }: Passage,
): string {
  const shown = whole ? "whole" : `part, from lines ${firstLine}-${lastLine}`;
  return `<page id="${page.id}" path=${quoted(page.path)} shown="${shown}">\n${defuse(text.trimEnd())}\n</page>`;
}

/** About what `pageTag` adds to a passage. */
export const tagSize = (page: { path: string }): number => size(quoted(page.path)) + 90;
