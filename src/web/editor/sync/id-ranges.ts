import type * as Y from "yjs";

/** Characters named by the Yjs client that wrote them and its clock; `to` is exclusive. */
export type IdRange = [client: number, from: number, to: number];

/** A set of characters that stays true however the text around them changes. */
export class IdRanges {
  readonly #clients = new Map<number, [number, number][]>();

  constructor(ranges: Iterable<IdRange> = []) {
    const sorted = [...ranges].sort((a, b) => a[1] - b[1]);
    for (const [client, from, to] of sorted) {
      const list = this.#clients.get(client) ?? [];
      this.#clients.set(client, list);
      const last = list.at(-1);
      if (last && last[1] >= from) last[1] = Math.max(last[1], to);
      else list.push([from, to]);
    }
  }

  static ofDeletions({ clients }: Y.Transaction["deleteSet"]): IdRanges {
    return new IdRanges(
      [...clients].flatMap(([client, items]) =>
        items.map(({ clock, len }): IdRange => [client, clock, clock + len]),
      ),
    );
  }

  get empty(): boolean {
    return this.#clients.size === 0;
  }

  list(): IdRange[] {
    return [...this.#clients].flatMap(([client, list]) =>
      list.map(([from, to]): IdRange => [client, from, to]),
    );
  }

  with(other: IdRanges): IdRanges {
    return new IdRanges([...this.list(), ...other.list()]);
  }

  /** Whether a character is in the set, and the clock up to which the answer stays the same. */
  lookUp(client: number, clock: number): { has: boolean; until: number } {
    const list = this.#clients.get(client) ?? [];
    let low = 0;
    for (let high = list.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((list[middle]?.[1] ?? 0) <= clock) low = middle + 1;
      else high = middle;
    }
    const [from = Number.POSITIVE_INFINITY, to = from] = list[low] ?? [];
    return from <= clock ? { has: true, until: to } : { has: false, until: from };
  }
}
