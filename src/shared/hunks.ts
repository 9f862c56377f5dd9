import { diffArrays } from "diff";
import { splitWords } from "./words.ts";

/** Replaces the UTF-16 range `from` to `to` of a text with `text`. */
export interface Hunk {
  from: number;
  to: number;
  text: string;
}

/** Past this, what is left of a diff becomes coarse hunks: still correct, only likelier to conflict. */
const TIME_CAP_MS = 250;
/** Up to this many characters, words are compared across lines, which blank lines cannot mislead. */
const PASSAGE_CHARS = 2000;

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** A stretch that differs, at offset `from` of the old text. */
interface Gap {
  from: number;
  before: string[];
  after: string[];
}

const length = (parts: string[]): number => parts.reduce((sum, part) => sum + part.length, 0);

function trim({ from, before, after }: Gap): Gap {
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return {
    from: from + length(before.slice(0, head)),
    before: before.slice(head, before.length - tail),
    after: after.slice(head, after.length - tail),
  };
}

/** Pairs of indexes of the parts that occur once on each side: the longest series that is in order on both. */
function anchors({ before, after }: Gap): [number, number][] {
  const indexOnce = (parts: string[]): Map<string, number> => {
    const indexes = new Map<string, number>();
    for (const [index, part] of parts.entries())
      indexes.set(part, indexes.has(part) || !part.trim() ? -1 : index);
    return indexes;
  };
  interface Link {
    pair: [number, number];
    previous: Link | undefined;
  }
  const inAfter = indexOnce(after);
  const ends: Link[] = [];
  for (const [part, i] of indexOnce(before)) {
    const j = inAfter.get(part) ?? -1;
    if (i < 0 || j < 0) continue;
    let low = 0;
    for (let high = ends.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((ends[middle]?.pair[1] ?? 0) < j) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair: [i, j], previous: ends[low - 1] };
  }
  const pairs: [number, number][] = [];
  for (let link = ends.at(-1); link; link = link.previous) pairs.push(link.pair);
  return pairs.reverse();
}

/** What differs between the parts that `same` pairs up. */
function between(gap: Gap, same: [number, number][]): Gap[] {
  const gaps: Gap[] = [];
  let { from } = gap;
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...same, [gap.before.length, gap.after.length] as const]) {
    if (nextI > i || nextJ > j) {
      const before = gap.before.slice(i, nextI);
      const found = trim({ from, before, after: gap.after.slice(j, nextJ) });
      if (found.before.length + found.after.length > 0) gaps.push(found);
      from += length(before);
    }
    from += gap.before[nextI]?.length ?? 0;
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return gaps;
}

/** Splitting at unique parts first keeps a change on every line of a long text quick. */
const anchored = (gap: Gap): Gap[] => between(gap, anchors(gap));

function shortestEdit(gap: Gap, deadline: number): Gap[] {
  const timeout = deadline - performance.now();
  const changes = timeout > 0 && diffArrays(gap.before, gap.after, { timeout });
  if (!changes) return [gap];
  const same: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let n = 0; n < count; n++) same.push([i++, j++]);
  }
  return between(gap, same);
}

const isLong = (gap: Gap): boolean => Math.min(length(gap.before), length(gap.after)) > PASSAGE_CHARS;

function byWords({ from, before, after }: Gap, deadline: number): Gap[] {
  if (before.length === 0 || after.length === 0 || performance.now() > deadline)
    return [{ from, before, after }];
  const words = trim({ from, before: splitWords(before.join("")), after: splitWords(after.join("")) });
  return (isLong(words) ? anchored(words) : [words]).flatMap((gap) => shortestEdit(gap, deadline));
}

/** The changes that turn `before` into `after`, in order and apart, found by lines and then by whole words. */
export function diffHunks(before: string, after: string): Hunk[] {
  if (before === after) return [];
  const lines = anchored(trim({ from: 0, before: splitLines(before), after: splitLines(after) }));
  const deadline = performance.now() + TIME_CAP_MS;
  const gaps = lines
    .flatMap((gap) => (isLong(gap) ? shortestEdit(gap, deadline) : [gap]))
    .flatMap((gap) => byWords(gap, deadline));
  const hunks: Hunk[] = [];
  for (const gap of gaps) {
    const hunk = { from: gap.from, to: gap.from + length(gap.before), text: gap.after.join("") };
    const last = hunks.at(-1);
    const kept = last && before.slice(last.to, hunk.from);
    // Neighbouring words that both changed are one change, not two around a space that happens to match.
    if (last && /^[^\S\n]*$/.test(kept ?? ""))
      Object.assign(last, { to: hunk.to, text: last.text + kept + hunk.text });
    else hunks.push(hunk);
  }
  return hunks;
}

export function applyHunks(text: string, hunks: Hunk[]): string {
  let result = "";
  let at = 0;
  for (const hunk of hunks) {
    result += text.slice(at, hunk.from) + hunk.text;
    at = hunk.to;
  }
  return result + text.slice(at);
}
