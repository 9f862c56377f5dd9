import type { PageType } from "../../../shared/pages.ts";
import type { Db } from "../../platform/database.ts";
import { TEXT_SOURCES } from "../search/sources.ts";
import { bodyOf, storedTexts, withIndex } from "../search/store.ts";

/** So many pages that changed since they were indexed are read directly, rather than waited for. */
export const UNINDEXED_PAGES = 16;

export interface Indexed {
  num: number | null;
  stale: boolean;
}

/** How the index stands for each page. */
export async function indexState(db: Db, ids: string[]): Promise<Map<string, Indexed>> {
  if (ids.length === 0) return new Map();
  const rows = await withIndex(db)
    .selectFrom("pages")
    .leftJoin("stale", "stale.id", "pages.id")
    .leftJoin("searchPages", "searchPages.id", "pages.id")
    .select(["pages.id", "searchPages.num", "stale.mark"])
    .where("pages.id", "in", ids)
    .execute();
  return new Map(rows.map(({ id, num, mark }) => [id, { num, stale: mark !== null }]));
}

export type TextPage = { id: string; type: PageType };

/** The pages' text as it is now: from the index where that is current, else from the page's own source. */
export async function currentTexts(
  db: Db,
  pages: TextPage[],
  states: Map<string, Indexed>,
  chars?: number,
): Promise<string[]> {
  const nums = pages.map(({ id }) =>
    states.get(id)?.stale ? undefined : (states.get(id)?.num ?? undefined),
  );
  const stored = await storedTexts(
    db,
    nums.filter((num) => num !== undefined),
    chars,
  );
  return Promise.all(
    pages.map(async ({ id, type }, index) => {
      const text = stored.get(nums[index] ?? 0);
      return text === undefined ? ((await TEXT_SOURCES[type]?.(db, id)) ?? "") : bodyOf(text);
    }),
  );
}
