import type { SyntaxNodeRef } from "@lezer/common";
import { LIMITS } from "../limits.ts";

/** Where a block stands in a document. `from` to `to` are whole lines, without the last line break. */
export interface Fence {
  from: number;
  to: number;
  /** All of it, fences included. */
  source: string;
  /** The page has more blocks before it than are run. */
  isOverLimit: boolean;
}

const OPENING = /^( {0,3})(`{3,}|~{3,})[ \t]*block[ \t]*(?:\r?\n|$)/i;

export const mayHoldBlocks = (text: string): boolean => /^ {0,3}(?:`{3,}|~{3,})[ \t]*block/im.test(text);

/**
 * The blocks under the top node of a Markdown syntax tree, so that the server and the editor agree on them.
 * A fence inside a list, a quote or other code is only code.
 */
export function fencesIn(top: SyntaxNodeRef, slice: (from: number, to: number) => string): Fence[] {
  const fences: Fence[] = [];
  let chars = 0;
  const cursor = top.node.cursor();
  for (let more = cursor.firstChild(); more; more = cursor.nextSibling()) {
    if (cursor.name !== "FencedCode") continue;
    const info = cursor.node.getChild("CodeInfo");
    if (!info || slice(info.from, info.to).trim().toLowerCase() !== "block") continue;
    const from = cursor.from - slice(Math.max(0, cursor.from - 3), cursor.from).replace(/^.*\n/s, "").length;
    const rest = /^[ \t]*/.exec(slice(cursor.to, cursor.to + 100))?.[0] ?? "";
    const to = cursor.to + rest.length;
    chars += Math.min(to - from, LIMITS.blocks.chars);
    const isOverLimit = fences.length >= LIMITS.blocks.perPage || chars > LIMITS.blocks.charsPerPage;
    fences.push({ from, to, source: slice(from, to), isOverLimit });
  }
  return fences;
}

/** A fence's YAML and where it starts in the source; or what is wrong with the fence itself. */
export function openFence(source: string): { body: string; offset: number; error?: string } {
  const [opening = "", indent = "", marks = "```"] = OPENING.exec(source) ?? [];
  const offset = opening.length;
  const lastLine = Math.max(offset, source.lastIndexOf("\n") + 1);
  const [, closingIndent = "", closing = ""] = /^( {0,3})(`+|~+)\s*$/.exec(source.slice(lastLine)) ?? [];
  const body = source.slice(offset, lastLine);
  // Without its own end, a block runs on to the end of the page or of the next block.
  if (!closing.startsWith(marks) || body.includes(`\n${marks}`))
    return {
      body: source.slice(offset),
      offset,
      error: `The block is not closed: end it with a line of ${marks}.`,
    };
  if (closingIndent.length <= indent.length + 1 || !/[|>][+-]?\d?\r?\n/.test(body)) return { body, offset };
  const error = `A ${marks} in its text ends the block early: start and end the block with ${marks}${marks[0]}.`;
  return { body, offset, error };
}

/** A block around this YAML, with a fence that nothing inside it can close. */
export function fenceAround(body: string): string {
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const marks = "`".repeat(longest + 1);
  return `${marks}block\n${body}${marks}`;
}

/** A block's id without reading its YAML, which may be broken. */
export function writtenId(source: string): string | undefined {
  const indent = /\n( *)[^\s#]/.exec(source)?.[1] ?? "";
  return new RegExp(`^${indent}(?:\\{.*?)?"?id"?: *["']?([\\w-]{1,64})`, "m").exec(source)?.[1];
}
