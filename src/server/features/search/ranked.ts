import { sql } from "kysely";
import { bestPassage } from "./snippets.ts";
import {
  bodyOf,
  type Candidate,
  candidates,
  type Found,
  type Reach,
  type Store,
  storedTexts,
} from "./store.ts";
import { queryTerms, type Term, titleKey } from "./words.ts";

/** Exact titles, then those that start with the query, then the shortest. */
function byTitle(store: Store, key: string, terms: Term[], reach: Reach): Promise<Candidate[]> {
  const pattern = key.replace(/[!%_]/g, "!$&");
  const pages =
    terms.length > 0
      ? candidates(store.db, reach, store.matching("searchTitles", terms))
      : candidates(store.db, reach).where(sql<boolean>`"searchPages".key like ${`%${pattern}%`} escape '!'`);
  return pages
    .$if(key !== "", (query) =>
      query
        .orderBy(sql`"searchPages".key like ${`${pattern}%`} escape '!'`, "desc")
        .orderBy(sql`length("searchPages".key)`),
    )
    .orderBy("pages.updatedAt", "desc")
    .limit(reach.limit + 1)
    .execute();
}

/** Pages that hold every word of the query: first those with all of them in the title, then the rest by rank. */
export async function searchText(store: Store, query: string, reach: Reach): Promise<Found> {
  const terms = queryTerms(query);
  const titled = await byTitle(store, titleKey(query), terms, reach);
  const others =
    terms.length > 0 && titled.length <= reach.limit
      ? await candidates(store.db, reach, store.matching("searchWords", terms))
          .orderBy(sql`found.rank`)
          .limit(reach.limit + 1)
          .execute()
      : [];
  const all = [...new Map([...titled, ...others].map((page) => [page.id, page])).values()];
  const pages = all.slice(0, reach.limit);
  const texts = await storedTexts(
    store.db,
    pages.map((page) => page.num),
  );
  return {
    hits: pages.map((page) => ({ ...page, snippet: bestPassage(bodyOf(texts.get(page.num) ?? ""), terms) })),
    cut: all.length > reach.limit ? "limit" : undefined,
  };
}
