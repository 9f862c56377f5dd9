import { diffHunks, type Hunk } from "../../shared/hunks.ts";
import { wouldFuse } from "../../shared/words.ts";

/** A change that was not made, because someone else changed the same words. */
export interface Overlap {
  /** What stands there now. */
  current: string;
  /** What the writer wanted there. */
  wanted: string;
}

export interface Merge {
  /** The writer's changes that overlap nothing, as offsets in the current text. */
  edits: Hunk[];
  overlaps: Overlap[];
}

const isInsertion = (hunk: Hunk): boolean => hunk.from === hunk.to;
const touches = (left: string, right: string): boolean => /^\S\S$/.test(left.slice(-1) + right.slice(0, 1));
const growth = (hunk: Hunk): number => hunk.text.length - (hunk.to - hunk.from);
const size = (hunk: Hunk): number => Math.max(hunk.text.length, hunk.to - hunk.from);

/** Whether two changes that meet at one point still read as they were meant, with `left` first. */
function canFollow(base: string, left: Hunk, right: Hunk): boolean {
  if (left.text.endsWith("\n") || right.text.startsWith("\n")) return true;
  if (isInsertion(left) && isInsertion(right)) return false;
  // Words added at either end of a line that the other side deleted would land on another line.
  const removesLine = (hunk: Hunk): boolean => !hunk.text && base.slice(hunk.from, hunk.to).includes("\n");
  const breaksAt = (offset: number): boolean => (base[offset] ?? "\n") === "\n";
  if (isInsertion(left) && removesLine(right)) return false;
  if (isInsertion(right) && removesLine(left) && breaksAt(left.to) && !breaksAt(left.to - 1)) return false;
  const upTo = (offset: number): string => base.slice(Math.max(0, offset - 2), offset);
  const onFrom = (offset: number): string => base.slice(offset, offset + 2);
  const [end, start] = [left.text || upTo(left.from), right.text || onFrom(right.to)];
  // They may touch with no space between, as a word and its comma do, only if one of the two writers meant that.
  const meant = touches(end, onFrom(left.to)) || touches(upTo(right.from), start);
  return !touches(end, start) || (meant && !wouldFuse(end, start));
}

/** Where the writer's hunk goes, relative to a change that someone else made. */
function place(base: string, mine: Hunk, theirs: Hunk): "before" | "after" | "same" | "overlap" {
  if (mine.from === theirs.from && mine.to === theirs.to && mine.text === theirs.text) return "same";
  if (theirs.to < mine.from || (theirs.to === mine.from && canFollow(base, theirs, mine))) return "after";
  if (mine.to < theirs.from || (mine.to === theirs.from && canFollow(base, mine, theirs))) return "before";
  return "overlap";
}

/** One of the writer's hunks with its range in the current text. */
interface Placed {
  hunk: Hunk;
  from: number;
  to: number;
  state: "free" | "same" | "overlap";
}

function placeAll(base: string, mine: Hunk[], theirs: Hunk[]): Placed[] {
  let next = 0;
  let shift = 0;
  return mine.map((hunk) => {
    for (let other = theirs[next]; other && place(base, hunk, other) === "after"; other = theirs[++next]) {
      shift += growth(other);
    }
    const placed: Placed = { hunk, from: hunk.from + shift, to: hunk.to + shift, state: "free" };
    let shiftAtEnd = shift;
    for (let index = next, other = theirs[index]; other; other = theirs[++index]) {
      const relation = place(base, hunk, other);
      if (relation === "before") break;
      if (placed.state !== "overlap") placed.state = relation === "same" ? "same" : "overlap";
      shiftAtEnd += growth(other);
      placed.from = Math.min(placed.from, other.from + shift);
      placed.to = Math.max(hunk.to, other.to) + shiftAtEnd;
    }
    return placed;
  });
}

/** Hunks that rewrite one passage, with only a stray word between them. Half of that would be nonsense. */
function passages(base: string, all: Placed[]): Placed[][] {
  const groups: Placed[][] = [];
  for (const placed of all) {
    const group = groups.at(-1);
    const last = group?.at(-1)?.hunk;
    const kept = last && base.slice(last.to, placed.hunk.from);
    if (
      group &&
      last &&
      kept &&
      kept.length <= Math.max(size(last), size(placed.hunk)) &&
      !kept.includes("\n")
    )
      group.push(placed);
    else groups.push([placed]);
  }
  return groups;
}

/** Three-way merge: how to make the changes from `base` to `wanted` in a text that has since become `current`. */
export function merge(base: string, wanted: string, current: string): Merge {
  const result: Merge = { edits: [], overlaps: [] };
  if (wanted === current) return result;
  for (const group of passages(base, placeAll(base, diffHunks(base, wanted), diffHunks(base, current)))) {
    if (group.some(({ state }) => state === "overlap")) {
      const lead = (index: number): string =>
        base.slice(group[index - 1]?.hunk.to ?? Infinity, group[index]?.hunk.from);
      result.overlaps.push({
        current: current.slice(group[0]?.from, group.at(-1)?.to),
        wanted: group.map(({ hunk }, index) => lead(index) + hunk.text).join(""),
      });
    } else {
      for (const { from, to, hunk, state } of group)
        if (state === "free") result.edits.push({ from, to, text: hunk.text });
    }
  }
  return result;
}
