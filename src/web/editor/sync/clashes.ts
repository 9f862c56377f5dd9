import * as Y from "yjs";
import { IdRanges } from "./id-ranges.ts";
import { type Fate, type Piece, passagesWithMyText } from "./passages.ts";
import { isStranded, reordered, runsOf } from "./stranded.ts";
import type { Edits } from "./unsaved.ts";

/** Two versions of a passage, side by side in the document. It is plain JSON. */
export interface Clash {
  id: string;
  /** Where their version starts and ends, and then mine. */
  bounds: unknown[];
}

export interface Outcome {
  clashes: Clash[];
  /** Where the caret belongs, if the text that it was in has moved. */
  caret?: number;
}

export type Choice = "mine" | "theirs" | "both";
type Bounds = Record<"theirs" | "mine", { from: number; to: number }>;

const MINE: Fate[] = ["kept", "iAdded", "theyRemoved"];
const THEIRS: Fate[] = ["kept", "theyAdded", "iRemoved"];
const MERGED: Fate[] = ["kept", "iAdded", "theyAdded"];

const read = (pieces: Piece[], fates: Fate[]): string =>
  pieces.map(({ fate, text }) => (fates.includes(fate) ? text : "")).join("");

function indexOf(text: Y.Text, position: unknown): number | undefined {
  const relative = Y.createRelativePositionFromJSON(position);
  return text.doc
    ? Y.createAbsolutePositionFromRelativePosition(relative, text.doc, false)?.index
    : undefined;
}

const startOf = (text: Y.Text, [first]: Piece[]): number => indexOf(text, { item: first?.id }) ?? 0;

/** How far into these pieces, as I had them, the character before the caret ends. */
function offsetAfter(pieces: Piece[], id: Y.ID | null): number | undefined {
  let offset = 0;
  for (const piece of pieces.filter(({ fate }) => MINE.includes(fate))) {
    const within = id?.client === piece.id.client ? id.clock - piece.id.clock : -1;
    if (within >= 0 && within < piece.text.length) return offset + within + 1;
    offset += piece.text.length;
  }
  return undefined;
}

/** A deleted paragraph takes its line breaks along, which joins an untouched line to the passage. */
function withoutSharedLines(passage: Piece[]): Piece[] {
  const first = passage.findIndex(({ fate }) => fate !== "kept");
  const end = passage.findLastIndex(({ fate }) => fate !== "kept") + 1;
  const versions = [MINE, THEIRS].map((fates) => read(passage.slice(first, end), fates));
  const [before, after] = [first > 0, end < passage.length];
  if (!before && versions.every((version) => version === "" || version.endsWith("\n")))
    return passage.slice(0, end);
  if (!after && versions.every((version) => version === "" || version.startsWith("\n")))
    return passage.slice(first);
  return passage;
}

function separator(theirs: string, mine: string): string {
  if (theirs === "" || mine.startsWith("\n")) return "";
  const wanted = /^\s*(?:[-*+] |\d+[.)] |\|)/.test(mine) ? 1 : 2;
  return "\n".repeat(Math.max(0, wanted - (/\n*$/.exec(theirs.slice(-2))?.[0].length ?? 0)));
}

/** Takes my edits out of the passage, so that it is theirs, and puts my version after it. */
function keepBoth(text: Y.Text, passage: Piece[], caret: Y.ID | null, outcome: Outcome): unknown {
  const [theirs, mine] = [read(passage, THEIRS), read(passage, MINE)];
  const from = startOf(text, passage);
  let at = from;
  for (const { fate, text: piece } of passage) {
    if (fate === "iAdded") text.delete(at, piece.length);
    if (fate === "iRemoved") text.insert(at, piece);
    if (THEIRS.includes(fate)) at += piece.length;
  }
  const position = (index: number, side: number): unknown =>
    Y.relativePositionToJSON(Y.createRelativePositionFromTypeIndex(text, index, side));
  const offset = offsetAfter(passage, caret);
  if (theirs === mine) return offset && position(from + offset, -1);
  const gap = separator(theirs, mine);
  text.insert(at, gap + mine);
  const start = at + gap.length;
  const bounds = [
    position(from, 0),
    position(at, theirs ? -1 : 0),
    position(start, 0),
    position(start + mine.length, 0),
  ];
  outcome.clashes.push({ id: JSON.stringify(bounds[2]), bounds });
  return offset && position(start + offset, -1);
}

/** Moves my text to the sides of their replacement, which stays untouched. */
function reorder(text: Y.Text, run: Piece[], sorted: Piece[], caret: Y.ID | null): unknown {
  const from = startOf(text, run);
  let at = from;
  for (const piece of run.filter(({ fate }) => MERGED.includes(fate))) {
    if (piece.fate === "iAdded") text.delete(at, piece.text.length);
    else at += piece.text.length;
  }
  let moved: unknown;
  at = from;
  for (const piece of sorted) {
    if (piece.fate === "iAdded") text.insert(at, piece.text);
    const offset = offsetAfter([piece], caret);
    if (offset)
      moved = Y.relativePositionToJSON(Y.createRelativePositionFromTypeIndex(text, at + offset, -1));
    at += piece.text.length;
  }
  return moved;
}

/**
 * Applies a remote update. Where it replaced text that `mine` were made in, a second, local
 * transaction leaves both clean versions in the document instead of a mixture.
 */
export function applyRemote(
  text: Y.Text,
  update: Uint8Array,
  origin: unknown,
  mine: Edits,
  caret?: number,
): Outcome {
  const { doc } = text;
  const outcome: Outcome = { clashes: [] };
  if (!doc) return outcome;
  if (mine.inserted.empty) {
    Y.applyUpdate(doc, update, origin);
    return outcome;
  }
  const caretId = caret ? Y.createRelativePositionFromTypeIndex(text, caret, -1).item : null;
  const meet = ({ beforeState: known, deleteSet }: Y.Transaction): Piece[][] => {
    Y.applyUpdate(doc, update);
    const listed = IdRanges.ofDeletions(Y.decodeUpdate(update).ds);
    if (listed.empty && mine.deleted.empty) return [];
    return passagesWithMyText(text, { mine, known, listed, removed: IdRanges.ofDeletions(deleteSet) });
  };
  const passages = Y.transact(doc, meet, origin, false);
  let moved: unknown;
  doc.transact(() => {
    for (const passage of passages) {
      if (isStranded(passage)) {
        moved = keepBoth(text, withoutSharedLines(passage), caretId, outcome) ?? moved;
        continue;
      }
      for (const run of runsOf(passage)) {
        const sorted = reordered(run);
        if (sorted) moved = reorder(text, run.pieces, sorted, caretId) ?? moved;
      }
    }
  }, "repair");
  if (moved) outcome.caret = indexOf(text, moved);
  return outcome;
}

/** Where the two versions are now; nothing once mine has been deleted. */
export function locate(text: Y.Text, clash: Clash): Bounds | undefined {
  const [from = 0, to = 0, start = 0, end = 0] = clash.bounds.map((position) => indexOf(text, position));
  if (start >= end) return undefined;
  return { theirs: { from, to: Math.max(from, to) }, mine: { from: start, to: end } };
}

/** The range that a choice removes. Whatever someone has written between the two versions stays. */
export function rejected(
  text: Y.Text,
  clash: Clash,
  choice: Choice,
): { from: number; to: number } | undefined {
  const bounds = locate(text, clash);
  if (!bounds || choice === "both") return undefined;
  const { theirs, mine } = bounds;
  if (text.toString().slice(theirs.to, mine.from).trim()) return choice === "mine" ? theirs : mine;
  return choice === "mine" ? { from: theirs.from, to: mine.from } : { from: theirs.to, to: mine.to };
}
