import { fromBase64, toBase64 } from "lib0/buffer";
import * as Y from "yjs";
import { notesUnder } from "../local-copies.ts";

/** More would crowd localStorage, which holds a few megabytes for the whole site. */
const MOST_BYTES = 500_000;

/**
 * A reload aborts the IndexedDB writes that are still queued, which are the last keystrokes. So edits
 * also go to localStorage, which is written at once, until the database has them. Call this after the
 * copy has loaded; it first applies what earlier visits left. Gives the function that stops it.
 */
export function keepTail(
  name: string,
  doc: Y.Doc,
  db: IDBDatabase,
  write: (key: string, value: string | undefined) => void,
): () => void {
  const prefix = `${name}:tail:`;
  const key = prefix + doc.clientID;
  // A transaction over every store ends after all that were started before it.
  const afterWrites = (then: () => void): void =>
    db.transaction([...db.objectStoreNames]).addEventListener("complete", then);

  for (const left of notesUnder(prefix)) {
    const stored = localStorage.getItem(left);
    if (stored) Y.applyUpdate(doc, fromBase64(stored));
    afterWrites(() => localStorage.getItem(left) === stored && write(left, undefined));
  }

  // Others' updates are queued too, since a local edit may depend on them.
  const queued: Uint8Array[] = [];
  let written = false;
  const onUpdate = (update: Uint8Array, _: unknown, __: Y.Doc, { local }: Y.Transaction): void => {
    queued.push(update);
    if (local && queued.reduce((bytes, { length }) => bytes + length, 0) <= MOST_BYTES) {
      write(key, toBase64(Y.mergeUpdates(queued)));
      written = true;
    }
    afterWrites(() => {
      queued.shift();
      if (queued.length > 0 || !written) return;
      write(key, undefined);
      written = false;
    });
  };
  doc.on("update", onUpdate);
  return () => doc.off("update", onUpdate);
}
