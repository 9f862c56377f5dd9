import * as Y from "yjs";
import type { IdRanges } from "./id-ranges.ts";
import type { Edits } from "./unsaved.ts";

/** Who has a piece of text: both sides, or the side that added it; or who removed it. */
export type Fate = "kept" | "iAdded" | "theyAdded" | "iRemoved" | "theyRemoved" | "bothRemoved";

export interface Piece {
  id: Y.ID;
  text: string;
  fate: Fate;
}

/** Unsaved local edits, and the remote update that has just met them. */
export interface Meeting {
  mine: Edits;
  /** The document's clocks before the update. */
  known: Map<number, number>;
  /** What the update removed from this document. */
  removed: IdRanges;
  /** All that the update lists as deleted, also if it was deleted here already. */
  listed: IdRanges;
}

/** An item's text, cut wherever its fate changes. Text that neither side sees is left out. */
function piecesOf(item: Y.Item, { mine, known, removed, listed }: Meeting): Piece[] {
  if (!(item.content instanceof Y.ContentString)) return [];
  const { client, clock: start } = item.id;
  const end = start + item.length;
  const knownTo = known.get(client) ?? 0;
  const pieces: Piece[] = [];
  for (let clock = start; clock < end; ) {
    const answers = [mine.inserted, mine.deleted, removed, listed].map((set) => set.lookUp(client, clock));
    const [iAdded, iRemoved, theyRemoved, theyListed] = answers.map(({ has }) => has);
    const isNew = clock >= knownTo;
    const until = Math.min(end, isNew ? end : knownTo, ...answers.map((answer) => answer.until));
    let fate: Fate | undefined;
    if (!item.deleted) fate = isNew ? "theyAdded" : iAdded ? "iAdded" : "kept";
    else if (theyRemoved) fate = isNew ? undefined : "theyRemoved";
    else if (iRemoved && !iAdded) fate = theyListed ? "bothRemoved" : "iRemoved";
    const text = item.content.str.slice(clock - start, until - start);
    if (fate) pieces.push({ id: Y.createID(client, clock), text, fate });
    clock = until;
  }
  return pieces;
}

const endsLine = ({ fate, text }: Piece): boolean => fate === "kept" && text.includes("\n");

/** Cuts a row of pieces at the line breaks that both sides kept. */
function splitAtLines(pieces: Piece[]): Piece[][] {
  const passages: Piece[][] = [[]];
  for (const piece of pieces) {
    if (!endsLine(piece)) {
      passages.at(-1)?.push(piece);
      continue;
    }
    const { id, text } = piece;
    const last = text.lastIndexOf("\n") + 1;
    passages.at(-1)?.push({ ...piece, text: text.slice(0, text.indexOf("\n")) });
    passages.push([{ ...piece, id: Y.createID(id.client, id.clock + last), text: text.slice(last) }]);
  }
  return passages.map((passage) => passage.filter(({ text }) => text));
}

/**
 * The runs of whole lines that hold unsaved insertions. Call it inside the remote update's
 * transaction, while the text that it removed can still be read. It visits only those lines.
 */
export function passagesWithMyText(text: Y.Text, meeting: Meeting): Piece[][] {
  const passages: Piece[][] = [];
  const visited = new Set<Y.Item>();
  for (const [client, from, to] of meeting.mine.inserted.list()) {
    const structs = text.doc?.store.clients.get(client) ?? [];
    const last = structs.at(-1);
    if (!last || last.id.clock + last.length <= from) continue;
    for (let index = Y.findIndexSS(structs, from); (structs[index]?.id.clock ?? to) < to; index++) {
      const start = structs[index];
      if (!(start instanceof Y.Item) || start.deleted || start.parent !== text || visited.has(start))
        continue;
      let first = start;
      while (first.left) {
        first = first.left;
        if (piecesOf(first, meeting).some(endsLine)) break;
      }
      const row: Piece[] = [];
      for (let item: Y.Item | null = first, passed = false; item; item = item.right) {
        const pieces = piecesOf(item, meeting);
        row.push(...pieces);
        const boundary = pieces.some(endsLine);
        if (!boundary) visited.add(item);
        if (passed && boundary) break;
        passed ||= item === start;
      }
      const holdsStart = ({ id, fate }: Piece): boolean =>
        fate === "iAdded" &&
        id.client === client &&
        id.clock >= start.id.clock &&
        id.clock < start.id.clock + start.length;
      passages.push(...splitAtLines(row).filter((passage) => passage.some(holdsStart)));
    }
  }
  return passages;
}
