import type * as Y from "yjs";
import { type IdRange, IdRanges } from "./id-ranges.ts";

/** What some local transactions did. */
export interface Edits {
  inserted: IdRanges;
  deleted: IdRanges;
}

export const NO_EDITS: Edits = { inserted: new IdRanges(), deleted: new IdRanges() };

export const isEmpty = (edits: Edits): boolean => edits.inserted.empty && edits.deleted.empty;

export function combine(a: Edits, b: Edits): Edits {
  return { inserted: a.inserted.with(b.inserted), deleted: a.deleted.with(b.deleted) };
}

export function editsOf({ doc, beforeState, afterState, deleteSet }: Y.Transaction): Edits {
  const [from = 0, to = 0] = [beforeState.get(doc.clientID), afterState.get(doc.clientID)];
  return {
    inserted: new IdRanges(to > from ? [[doc.clientID, from, to]] : []),
    deleted: IdRanges.ofDeletions(deleteSet),
  };
}

export function encodeEdits({ inserted, deleted }: Edits): string {
  return JSON.stringify([inserted.list(), deleted.list()]);
}

export function decodeEdits(stored: string): Edits {
  const [inserted, deleted]: IdRange[][] = JSON.parse(stored);
  return { inserted: new IdRanges(inserted), deleted: new IdRanges(deleted) };
}

/** The local edits that the server has not acknowledged, with at most one request in flight. */
export class Unsaved {
  /** All of them. */
  edits = NO_EDITS;
  /** Those made since the request in flight was sent. */
  #newer = NO_EDITS;
  #token = 0;
  #asking = false;

  add(edits: Edits): void {
    this.edits = combine(this.edits, edits);
    this.#newer = combine(this.#newer, edits);
  }

  /** The token to send now, unless there is nothing to ask or an answer is still due. */
  ask(): number | undefined {
    if (this.#asking || isEmpty(this.edits)) return undefined;
    this.#asking = true;
    this.#newer = NO_EDITS;
    return ++this.#token;
  }

  answered(token: number): void {
    if (!this.#asking || token !== this.#token) return;
    this.#asking = false;
    this.edits = this.#newer;
  }

  /** The socket closed, so no answer will come. */
  abandon(): void {
    this.#asking = false;
  }

  /** A Y.Doc's `gcFilter`: text deleted here is kept until that is saved, in case a clash needs it. */
  readonly mayCollect = ({ id, length }: Y.Item): boolean => {
    const { has, until } = this.edits.deleted.lookUp(id.client, id.clock);
    return !has && until >= id.clock + length;
  };
}
