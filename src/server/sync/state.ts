import { createHash } from "node:crypto";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as Y from "yjs";
import type { Hunk } from "../../shared/hunks.ts";
import type { Authorship } from "../../shared/pages.ts";
import { CONTENT } from "../../shared/sync.ts";

/** One Yjs update and the authenticated author who sent it. */
export interface Edit {
  authorId: string;
  update: Uint8Array;
}

type ClockRange = Authorship["clocks"][number];

export const textHash = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 12);

export function replaceIn(text: Y.Text, hunks: Hunk[]): void {
  text.applyDelta(
    hunks.flatMap((hunk, index) => [
      { retain: hunk.from - (hunks[index - 1]?.to ?? 0) },
      // Yjs throws on a deletion of nothing from an empty text.
      ...(hunk.to > hunk.from ? [{ delete: hunk.to - hunk.from }] : []),
      { insert: hunk.text },
    ]),
  );
}

/** A document after its first `seq` log entries: the Y.Doc, and who inserted each part of it. */
export class DocumentState {
  /** Only subdocuments use a guid, and making a random one is most of the cost of loading a short page. */
  readonly doc = new Y.Doc({ guid: CONTENT });
  readonly content = this.doc.getText(CONTENT);
  seq = 0;
  /** By Yjs client, in clock order. A client id proves nothing, so one may have several authors. */
  readonly #clocks = new Map<number, ClockRange[]>();

  static fromSnapshot(seq: number, snapshot: Uint8Array): DocumentState {
    const state = new DocumentState();
    const decoder = decoding.createDecoder(snapshot);
    state.seq = seq;
    Y.applyUpdate(state.doc, decoding.readVarUint8Array(decoder));
    for (const range of JSON.parse(decoding.readVarString(decoder))) state.#credit(range);
    return state;
  }

  snapshot(): Uint8Array {
    return encoding.encode((encoder) => {
      encoding.writeVarUint8Array(encoder, Y.encodeStateAsUpdate(this.doc));
      encoding.writeVarString(encoder, JSON.stringify(this.clocks()));
    });
  }

  /** The length of the text and of any fields, a number counting as one. */
  get size(): number {
    let size = 0;
    for (const { _length, _map } of this.doc.share.values()) {
      size += _length;
      for (const { deleted } of _map.values()) if (!deleted) size++;
    }
    return size;
  }

  /** The text, and the version that names it. */
  read(): { text: string; version: string } {
    const text = this.content.toString();
    return { text, version: `${this.seq}.${textHash(text)}` };
  }

  /** Runs `change`, and gives all that it did as one update. */
  updateFrom(change: () => void): Uint8Array | undefined {
    const updates: Uint8Array[] = [];
    const listener = this.doc.on("update", (update: Uint8Array) => updates.push(update));
    try {
      change();
    } finally {
      this.doc.off("update", listener);
    }
    return updates.length > 0 ? Y.mergeUpdates(updates) : undefined;
  }

  /**
   * Applies an edit that inserts for the given Yjs clients. A part that depends on something unknown is
   * dropped, not kept waiting, so that no one else's later edit can be credited with it.
   */
  apply({ authorId, update }: Edit, clients: number[]): { changed: boolean; complete: boolean } {
    const { store } = this.doc;
    const sizeBefore = this.size;
    const clocksBefore = clients.map((client) => ({ client, from: Y.getState(store, client) }));
    Y.applyUpdate(this.doc, update);
    const complete = !store.pendingStructs && !store.pendingDs;
    store.pendingStructs = null;
    store.pendingDs = null;
    let changed = this.size !== sizeBefore;
    for (const { client, from } of clocksBefore) {
      const to = Y.getState(store, client);
      if (to === from) continue;
      this.#credit({ client, from, to, authorId });
      changed = true;
    }
    return { changed, complete };
  }

  /** Runs `work` as an edit of the server's own. */
  change(authorId: string, work: () => void): Edit | undefined {
    const client = this.doc.clientID;
    const from = Y.getState(this.doc.store, client);
    const update = this.updateFrom(work);
    const to = Y.getState(this.doc.store, client);
    if (to > from) this.#credit({ client, from, to, authorId });
    return update && { authorId, update };
  }

  /** Makes the server's own edit, as small replacements in the live text. */
  edit(authorId: string, hunks: Hunk[]): Edit | undefined {
    return this.change(authorId, () => replaceIn(this.content, hunks));
  }

  /** Makes line endings LF, as in every other write, and replaces NUL, which no other write would accept back. */
  tidy(authorId: string): Edit | undefined {
    const text = this.content.toString();
    const hunks = [...text.matchAll(/[\r\0]/g)].map(({ 0: found, index }) => ({
      from: index,
      to: index + 1,
      text: found === "\0" ? "\ufffd" : text[index + 1] === "\n" ? "" : "\n",
    }));
    return this.edit(authorId, hunks);
  }

  #credit(range: ClockRange): void {
    const ranges = this.#clocks.get(range.client);
    const last = ranges?.at(-1);
    if (last?.authorId === range.authorId) last.to = range.to;
    else if (ranges) ranges.push(range);
    else this.#clocks.set(range.client, [range]);
  }

  clocks(): ClockRange[] {
    return [...this.#clocks.values()].flat().map((range) => ({ ...range }));
  }

  /** Who wrote each stretch of the text as it stands. */
  spans(): Authorship["spans"] {
    const spans: Authorship["spans"] = [];
    for (let item = this.content._start; item; item = item.right) {
      if (item.deleted) continue;
      const { client, clock } = item.id;
      for (const { from, to, authorId } of this.#clocks.get(client) ?? []) {
        const length = Math.min(to, clock + item.length) - Math.max(from, clock);
        if (length <= 0) continue;
        const last = spans.at(-1);
        if (last?.authorId === authorId) last.to += length;
        else spans.push({ from: last?.to ?? 0, to: (last?.to ?? 0) + length, authorId });
      }
    }
    return spans;
  }
}

export interface Inspected {
  /** The Yjs clients that it inserts for. */
  clients: number[];
  /** Whether it holds a CR or a NUL. */
  untidy: boolean;
  /** Whether it holds anything but text for `content`, which only a workspace with fields allows. */
  structured: boolean;
}

/**
 * Throws unless an update is well formed and holds only plain text and values: an embed or a format mark
 * would put every offset after it out of step with the Markdown.
 */
export function inspectUpdate(update: Uint8Array): Inspected {
  const clients: number[] = [];
  let untidy = false;
  let structured = false;
  for (const struct of Y.decodeUpdate(update).structs) {
    if (struct.length === 0) throw new Error("An update holds an empty item.");
    if (struct instanceof Y.Item) {
      // Before an item is integrated, its parent is a root's name, or null where a neighbour implies it.
      const parent: unknown = struct.parent;
      const isText = struct.content instanceof Y.ContentString || struct.content instanceof Y.ContentDeleted;
      if (!isText && !(struct.content instanceof Y.ContentAny))
        throw new Error("An update may only hold plain text.");
      structured ||= !isText || struct.parentSub !== null || (parent !== null && parent !== CONTENT);
      untidy ||= struct.content instanceof Y.ContentString && /[\r\0]/.test(struct.content.str);
    }
    if (clients.at(-1) !== struct.id.client) clients.push(struct.id.client);
  }
  return { clients, untidy, structured };
}
