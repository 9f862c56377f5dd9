import { titleKey } from "../search/words.ts";

/** Keeps an entry of PostgreSQL's index within its limit, however a title expands. */
const KEY_CHARS = 500;

/** What titles are sorted by: without case or accents, and each number after its length, so 2 precedes 10. */
export const nameKey = (title: string): string =>
  titleKey(title)
    .replace(/0*(\d+)/g, (_, digits: string) => String(digits.length).padStart(3, "0") + digits)
    .slice(0, KEY_CHARS)
    .toWellFormed();
