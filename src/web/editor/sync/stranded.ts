import { wouldFuse } from "../../../shared/words.ts";
import type { Fate, Piece } from "./passages.ts";

const isBase = ({ fate }: Piece): boolean => fate !== "iAdded" && fate !== "theyAdded";
const isRemoved = (piece: Piece): boolean => isBase(piece) && piece.fate !== "kept";
const has = (pieces: Piece[], fate: Fate): boolean => pieces.some((piece) => piece.fate === fate);
const ink = (pieces: Piece[]): number =>
  pieces.reduce((sum, { text }) => sum + text.replace(/\s/g, "").length, 0);

/** A stretch of a passage in which neither side kept anything. */
export interface Run {
  start: number;
  pieces: Piece[];
}

export function runsOf(passage: Piece[]): Run[] {
  const runs: Run[] = [];
  passage.forEach((piece, index) => {
    if (piece.fate === "kept") return;
    const last = runs.at(-1);
    if (last && last.start + last.pieces.length === index) last.pieces.push(piece);
    else runs.push({ start: index, pieces: [piece] });
  });
  return runs;
}

/** The nearest piece on one side of `index` that passes the test. */
function nearest(
  passage: Piece[],
  index: number,
  step: 1 | -1,
  test: (piece: Piece) => boolean,
): Piece | undefined {
  for (let piece = passage[index + step], at = index + step; piece; at += step, piece = passage[at])
    if (test(piece)) return piece;
  return undefined;
}

/** Whether some of my text in this passage has lost the words that it was written among. */
export function isStranded(passage: Piece[]): boolean {
  const theirs = passage.filter(({ fate }) => fate === "theyRemoved");
  const rewritten = ink(theirs) > ink(passage.filter(({ fate }) => fate === "kept"));
  // The server echoes my own deletions, so `bothRemoved` alone does not show that they touched anything.
  const isWitness = ({ fate, text }: Piece): boolean =>
    fate === "theyRemoved" || (fate === "kept" && text.trim() !== "");

  return runsOf(passage).some(({ start, pieces }) => {
    if (has(pieces, "iAdded") && has(pieces, "theyAdded") && has(pieces, "bothRemoved")) return true;
    // The mirror image: they wrote inside the text that I replaced.
    const fates = pieces.map(({ fate }) => fate);
    const replaced = pieces.slice(fates.indexOf("iRemoved") + 1, Math.max(0, fates.lastIndexOf("iRemoved")));
    if (has(pieces, "iAdded") && has(replaced, "theyAdded")) return true;
    return pieces.some(({ fate }, offset) => {
      if (fate !== "iAdded" || pieces[offset - 1]?.fate === "iAdded") return false;
      const index = start + offset;
      let text = "";
      for (let at = index; passage[at]?.fate === "iAdded"; at++) text += passage[at]?.text;
      if (!text.trim()) return false;
      const [left, right] = [nearest(passage, index, -1, isBase), nearest(passage, index, 1, isBase)];
      const ownLines =
        (!left || left.text.endsWith("\n") || text.startsWith("\n")) &&
        (!right || right.text.startsWith("\n") || text.endsWith("\n"));
      const surrounded = ([-1, 1] as const).every(
        (step) => nearest(passage, index, step, isWitness)?.fate === "theyRemoved",
      );
      const inTheirWord =
        (left?.fate === "theyRemoved" && wouldFuse(left.text, text)) ||
        (right?.fate === "theyRemoved" && wouldFuse(text, right.text));
      return surrounded || inTheirWord || (rewritten && !ownLines);
    });
  });
}

/**
 * Text typed just after (or before) words that they replaced belongs after (or before) the new
 * words, but Yjs orders the two by client id. Gives the run in its right order, if it is not.
 */
export function reordered({ pieces }: Run): Piece[] | undefined {
  const [first, last] = [pieces.findIndex(isRemoved), pieces.findLastIndex(isRemoved)];
  if (!has(pieces, "theyRemoved")) return undefined;
  const rank = new Map(
    pieces.map((piece, index) => [
      piece,
      piece.fate !== "iAdded" ? 0 : index < first ? -1 : index > last ? 1 : 0,
    ]),
  );
  const shown = pieces.filter((piece) => !isBase(piece));
  const sorted = shown.toSorted((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0));
  return sorted.some((piece, index) => piece !== shown[index]) ? sorted : undefined;
}
