export const DAY_MS = 86_400_000;

/** Days are UTC's, so that every node and reader agrees on them. */
export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** When the caps next reset. */
export const nextDay = (time: number): number => (Math.floor(time / DAY_MS) + 1) * DAY_MS;
