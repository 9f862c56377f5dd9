import { IndexeddbPersistence } from "y-indexeddb";
import type * as Y from "yjs";
import { dropCopy, notesUnder, unsavedPrefix } from "../local-copies.ts";
import type { Clash } from "./clashes.ts";
import { keepTail } from "./tail.ts";
import { combine, decodeEdits, type Edits, encodeEdits, isEmpty, NO_EDITS } from "./unsaved.ts";

/** One document's copy on this device, with its notes of unsaved edits and open clashes. */
export class Copy {
  /** False when the browser refuses to store it. */
  kept = true;
  readonly #name: string;
  readonly #doc: Y.Doc;
  readonly #note: string;
  readonly #closed = new AbortController();
  #stopTail: (() => void) | undefined;
  #store: IndexeddbPersistence | undefined;

  constructor(name: string, doc: Y.Doc) {
    this.#name = name;
    this.#doc = doc;
    this.#note = unsavedPrefix(name) + doc.clientID;
  }

  /**
   * Takes over the unsaved edits of visits that have ended. A lock marks those still open in other
   * tabs, so that only one tab repairs a clash. (Browsers have locks only on HTTPS and localhost.)
   */
  async adoptUnsaved(): Promise<Edits> {
    const ended = new Promise((resolve) => this.#closed.signal.addEventListener("abort", resolve));
    const locks: LockManager | undefined = navigator.locks;
    void locks?.request(this.#note, () => ended);
    const open = (await locks?.query())?.held?.map(({ name }) => name) ?? [];
    let edits = NO_EDITS;
    for (const key of notesUnder(unsavedPrefix(this.#name)).filter((key) => !open.includes(key))) {
      edits = combine(edits, decodeEdits(localStorage.getItem(key) ?? "[]"));
      localStorage.removeItem(key);
    }
    this.noteUnsaved(edits);
    return edits;
  }

  /** Reads the copy into the document and keeps it current. Gives whether it ever held the server's text. */
  async load(): Promise<boolean> {
    try {
      this.#store = new IndexeddbPersistence(this.#name, this.#doc);
      const whole = await this.#store.get("whole");
      await this.#store.whenSynced;
      const { db } = this.#store;
      if (!db) return false;
      this.#stopTail = keepTail(this.#name, this.#doc, db, (key, value) => this.#write(key, value));
      // Another tab has dropped the copy, or the browser has cleared it.
      for (const event of ["versionchange", "close"]) {
        db.addEventListener(event, () => {
          this.kept = false;
          this.#stopTail?.();
          void this.#store?.destroy();
        });
      }
      return Boolean(whole);
    } catch {
      this.kept = false;
      return false;
    }
  }

  markWhole(): void {
    this.#store?.set("whole", 1).catch(() => {
      this.kept = false;
    });
  }

  noteUnsaved(edits: Edits): void {
    this.#write(this.#note, isEmpty(edits) ? undefined : encodeEdits(edits));
  }

  get clashes(): Clash[] {
    return JSON.parse(localStorage.getItem(`${this.#name}:clashes`) ?? "[]");
  }

  set clashes(clashes: Clash[]) {
    this.#write(`${this.#name}:clashes`, clashes.length > 0 ? JSON.stringify(clashes) : undefined);
  }

  #write(key: string, value: string | undefined): void {
    try {
      if (value && this.kept) localStorage.setItem(key, value);
      else localStorage.removeItem(key);
    } catch {
      this.kept = false;
    }
  }

  async close(): Promise<void> {
    this.#closed.abort();
    this.#stopTail?.();
    if (this.kept) await this.#store?.destroy();
  }

  async drop(): Promise<void> {
    await this.close();
    await dropCopy(this.#name);
  }
}
