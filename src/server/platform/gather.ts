import { setImmediate } from "node:timers/promises";
import type { Db } from "./database.ts";

const MOST = 32;

/**
 * Does for many callers at once what would cost each a commit: `work` gets the items that arrive for one
 * database while it is busy, and gives a result for each. If it throws, they all fail.
 */
export function gathering<T, R>(work: (db: Db, items: T[]) => Promise<R[]>): (db: Db, item: T) => Promise<R> {
  const latest = new WeakMap<Db, { items: T[]; isOpen: boolean; results: Promise<R[]> }>();
  return async (db, item) => {
    let group = latest.get(db);
    if (!group?.isOpen || group.items.length >= MOST) {
      const earlier = Promise.allSettled([group?.results]);
      const run = async (): Promise<R[]> => {
        await earlier;
        await setImmediate();
        next.isOpen = false;
        return work(db, next.items);
      };
      const next = { items: [] as T[], isOpen: true, results: run() };
      group = next;
      latest.set(db, group);
    }
    const index = group.items.push(item) - 1;
    return (await group.results)[index] as R;
  };
}
