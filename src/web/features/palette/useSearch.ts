import type { PageSummary, PageType } from "../../../shared/pages.ts";
import { queryClient } from "../../queryClient.ts";
import type { Listing } from "../pages/queries.ts";

interface Search {
  hits: PageSummary[];
  busy: boolean;
  error: Error | null;
}

/** Finds pages by title among those that the tree has loaded. */
export function useSearch(typed: string, { type }: { type?: PageType } = {}): Search {
  const wanted = typed.trim().toLowerCase();
  const pages = queryClient
    .getQueriesData<Listing>({ queryKey: ["list"] })
    .flatMap(([, list]) => list?.items ?? []);
  const hits = pages.filter(
    (page) => wanted && page.title.toLowerCase().includes(wanted) && page.type === (type ?? page.type),
  );
  return { hits: hits.slice(0, 20), busy: false, error: null };
}
