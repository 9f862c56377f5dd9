import * as Y from "yjs";

/** After applying updates, wait this many times as long as that took, so typing keeps most of the thread. */
const REST_FACTOR = 6;
const LONGEST_REST_MS = 250;

/**
 * What the server has sent, applied in order. In a long document that many are typing in, each update
 * costs a reparse, so those that arrive close together are applied as one. Other steps keep their place
 * among the updates: an acknowledgement that overtook one would hide a clash in it.
 */
export class Inbox {
  readonly #apply: (update: Uint8Array) => void;
  #waiting: (Uint8Array[] | (() => void))[] = [];
  #held = false;
  #restUntil = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(apply: (update: Uint8Array) => void) {
    this.#apply = apply;
  }

  add(next: Uint8Array | (() => void)): void {
    const last = this.#waiting.at(-1);
    if (typeof next === "function") this.#waiting.push(next);
    else if (Array.isArray(last)) last.push(next);
    else this.#waiting.push([next]);
    this.#schedule();
  }

  /** While held, nothing is applied. */
  hold(held: boolean): void {
    this.#held = held;
    this.#schedule();
  }

  clear(): void {
    this.#waiting = [];
  }

  #schedule(): void {
    if (this.#held || this.#timer !== undefined) return;
    const rest = this.#restUntil - performance.now();
    if (rest <= 0) this.#drain();
    else this.#timer = setTimeout(() => this.#drain(), rest);
  }

  #drain(): void {
    this.#timer = undefined;
    if (this.#held) return;
    const start = performance.now();
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      if (typeof next === "function") next();
      else this.#apply(Y.mergeUpdates(next));
    }
    const end = performance.now();
    this.#restUntil = end + Math.min(LONGEST_REST_MS, (end - start) * REST_FACTOR);
  }
}
