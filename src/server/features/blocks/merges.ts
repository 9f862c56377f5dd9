import { insertAt, type PageBlock, readPage, removeFrom } from "../../../shared/blocks/page.ts";
import { readBlock } from "../../../shared/blocks/read.ts";
import { applyHunks } from "../../../shared/hunks.ts";
import { type Merge, merge } from "../../sync/merge.ts";

/**
 * How a change to a block is made in a text that may have changed since. Blocks all end alike, so a diff of the
 * whole page can take one block's end for another's: these find their block by id first.
 */
export type Merger = (current: string) => Merge;

export interface Place {
  afterBlockId?: string | undefined;
  beforeBlockId?: string | undefined;
}

const clash = (current: string, wanted: string): Merge => ({ edits: [], overlaps: [{ current, wanted }] });
const blockIn = (text: string, id: string): PageBlock | undefined =>
  readPage(text).find((block) => block.id === id);

/** Where a new block goes; undefined if the block that it goes beside is not there. */
export function offsetOf(text: string, { afterBlockId, beforeBlockId }: Place): number | undefined {
  if (beforeBlockId) return blockIn(text, beforeBlockId)?.from;
  return afterBlockId ? blockIn(text, afterBlockId)?.to : text.length;
}

export const adding =
  (id: string, source: string, place: Place): Merger =>
  (current) => {
    const at = offsetOf(current, place);
    if (at === undefined || blockIn(current, id)) return clash("", source);
    const wanted = insertAt(current, at, source);
    return {
      edits: [{ from: at, to: at, text: wanted.slice(at, at + wanted.length - current.length) }],
      overlaps: [],
    };
  };

export const changing =
  (old: PageBlock, source: string): Merger =>
  (current) => {
    const now = blockIn(current, old.id);
    if (!now) return clash("", source);
    const { edits, overlaps } = merge(old.source, source, now.source);
    // Two changes that are each sound can make broken YAML, as when both add a title.
    if (now.fields && !readBlock(applyHunks(now.source, edits)).fields) return clash(now.source, source);
    return {
      edits: edits.map(({ from, to, text }) => ({ from: now.from + from, to: now.from + to, text })),
      overlaps,
    };
  };

export const removing =
  (old: PageBlock): Merger =>
  (current) => {
    const now = blockIn(current, old.id);
    if (now?.source !== old.source) return clash(now?.source ?? "", "");
    const { length } = removeFrom(current, now);
    const from = Math.min(now.from, length);
    return { edits: [{ from, to: from + current.length - length, text: "" }], overlaps: [] };
  };
