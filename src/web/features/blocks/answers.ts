import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { createContext, type RefObject, use, useEffect, useLayoutEffect, useState } from "react";
import type { FilesAsk, TotalsAsk } from "../../../shared/blocks/asks.ts";
import type { LibraryResults, LibraryTotals } from "../../../shared/library.ts";
import { api } from "../../api.ts";
import { filesQuery, libraryQuery } from "../library/queries.ts";
import type { Query } from "../pages/queries.ts";
import { HomeContext } from "./home.ts";

const TYPING_PAUSE_MS = 150;

/** Whether the block is on screen. One that is not keeps what it shows, and asks for nothing. */
export const InView = createContext(true);

export function useInView(element: RefObject<HTMLElement | null>): boolean {
  const [inView, setInView] = useState(false);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    // The observer first speaks after a frame has been painted, which the request need not wait for.
    const { top, bottom } = target.getBoundingClientRect();
    setInView(top < innerHeight && bottom > 0);
    const observer = new IntersectionObserver((entries) =>
      setInView(entries.at(-1)?.isIntersecting ?? false),
    );
    observer.observe(target);
    return () => observer.disconnect();
  }, [element]);
  return inView;
}

/** Equal asks have one key, so they share a request and its answer. A query being typed waits for a pause. */
function useAnswer<A extends { query: string }, T>(ask: A, queryOf: (ask: A) => Query<T>): UseQueryResult<T> {
  const [query, setQuery] = useState(ask.query);
  useEffect(() => {
    const timer = setTimeout(() => setQuery(ask.query), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [ask.query]);
  // A page holds the words of its own searches, and is no result of them.
  const exceptId = use(HomeContext).trail.at(-1);
  return useQuery<T, Error, T, unknown[]>({
    ...queryOf({ ...ask, query, exceptId, utcOffset: -new Date().getTimezoneOffset() }),
    enabled: use(InView),
    placeholderData: keepPreviousData,
  });
}

export const useFiles = (ask: FilesAsk & { parentId?: string }): UseQueryResult<LibraryResults> =>
  useAnswer(ask, filesQuery);

/** With its grouping, since the answer that is shown may be to an earlier ask. */
type Totals = LibraryTotals & Pick<TotalsAsk, "groupBy">;

const totalsQuery = (ask: TotalsAsk): Query<Totals> =>
  libraryQuery(ask.bucketId, ["block totals", ask], async (signal) => ({
    ...(await api("GET /api/buckets/{bucketId}/totals", ask, { signal })),
    groupBy: ask.groupBy,
  }));

export const useTotals = (ask: TotalsAsk): UseQueryResult<Totals> => useAnswer(ask, totalsQuery);
