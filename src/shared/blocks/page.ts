import { parser as commonMark } from "@lezer/markdown";
import { LIMITS } from "../limits.ts";
import { BLOCK_ID } from "./check.ts";
import { type Fence, fencesIn, mayHoldBlocks, writtenId } from "./fences.ts";
import { type Reading, readBlock } from "./read.ts";

export type PageBlock = Fence & Reading & { id: string; startLine: number; endLine: number };

export const TOO_MANY = `A page runs at most ${LIMITS.blocks.perPage} blocks, of ${LIMITS.blocks.charsPerPage.toLocaleString("en")} characters in all.`;

const parser = commonMark.configure({
  remove: ["Escape", "Entity", "InlineCode", "HTMLTag", "Emphasis", "HardBreak", "Link", "Image", "LinkEnd"],
});

/** The parser's time grows with the square of the lists and quotes that one line opens. */
const DEEP_LINE = /^((?:[ \t]*(?:[-+*>]|\d{1,9}[.)])){64})./gm;

export function findFences(text: string): Fence[] {
  if (!mayHoldBlocks(text)) return [];
  return fencesIn(parser.parse(text.replace(DEEP_LINE, "$1x")).topNode, (from, to) => text.slice(from, to));
}

function fingerprint(source: string): string {
  let hash = 2166136261;
  for (let at = 0; at < source.length; at++) hash = Math.imul(hash ^ source.charCodeAt(at), 16777619);
  return (hash >>> 0).toString(36);
}

const countBreaks = (text: string): number => text.split("\n").length - 1;

/**
 * A document's blocks, in order, each with an id of its own. One whose id is missing or was copied from an earlier
 * block is named after its text, which other blocks' coming and going does not change.
 */
export function readPage(text: string): PageBlock[] {
  const taken = new Map<string, number>();
  let [at, line] = [0, 1];
  return findFences(text)
    .slice(0, LIMITS.listItems)
    .map((fence): PageBlock => {
      line += countBreaks(text.slice(at, fence.from));
      at = fence.from;
      const reading: Reading = fence.isOverLimit ? { error: TOO_MANY } : readBlock(fence.source, line);
      const written = reading.fields ? reading.fields.id : writtenId(fence.source);
      const isOwn = typeof written === "string" && BLOCK_ID.test(written) && !taken.has(written);
      const name = isOwn ? written : fingerprint(fence.source);
      const copies = (taken.get(name) ?? 0) + 1;
      taken.set(name, copies);
      const id = copies > 1 ? `${name}-${copies}` : name;
      return { ...fence, ...reading, id, startLine: line, endLine: line + countBreaks(fence.source) };
    });
}

/** The text with a block put in at the start or the end of a line, a blank line on either side of it. */
export function insertAt(text: string, at: number, source: string): string {
  const [head, tail] = [text.slice(0, at), text.slice(at)];
  const before = !head || head.endsWith("\n\n") ? "" : head.endsWith("\n") ? "\n" : "\n\n";
  const after =
    tail.startsWith("\n\n") || tail === "\n" ? "" : !tail || tail.startsWith("\n") ? "\n" : "\n\n";
  return head + before + source + after + tail;
}

/** The text without a block and the blank line that set it apart. */
export function removeFrom(text: string, { from, to }: Fence): string {
  const [head, tail] = [text.slice(0, from), text.slice(to + 1)];
  if (!tail) return head.replace(/\n\n$/, "\n");
  return head + (!head || head.endsWith("\n\n") ? tail.replace(/^\n/, "") : tail);
}
