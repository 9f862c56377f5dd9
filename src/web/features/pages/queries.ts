import { type DataTag, queryOptions, type UseQueryOptions } from "@tanstack/react-query";
import { ApiError } from "../../../shared/client.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Page, PageSummary, TreeItem } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";

const FIRST_ITEMS = 200;
/** More files than this in one place would bury the pages, so the tree leaves them to the library. */
const MOST_FILES = 50;
/** The server's events say when these are out of date, so they are seldom asked for again. */
const LIVE = { staleTime: 30_000 };

/** Somewhere that holds pages: under a page or, with a null parent, at the top of a drive. */
export interface Place {
  driveId: string;
  parentId: string | null;
}

export const placeOf = ({ driveId, parentId }: Place): Place => ({ driveId, parentId });
export const inside = (page: Pick<PageSummary, "id" | "driveId">): Place => ({
  driveId: page.driveId,
  parentId: page.id,
});
export const topOf = (driveId: string): Place => ({ driveId, parentId: null });

/** The part of a place's pages that has been loaded so far. */
export interface Listing {
  items: TreeItem[];
  nextCursor: string | null;
  /** How many files there are, if they are too many to be among the items. */
  filesLeftOut?: number | undefined;
}

export type Query<T> = UseQueryOptions<T, Error, T, unknown[]> & { queryKey: DataTag<unknown[], T, Error> };

export const isGone = (error: unknown): boolean => error instanceof ApiError && error.status === 404;

/** A page without its text, which reaches the editor over the sync socket. */
export function pageQuery(pageId: string): Query<Page> {
  return queryOptions({
    ...LIVE,
    // Recent pages are kept for an offline reload, however long ago they were shown.
    gcTime: Number.POSITIVE_INFINITY,
    queryKey: ["page", pageId] as unknown[],
    queryFn: (): Promise<Page> => api("GET /api/pages/{pageId}", { pageId, trashed: true, content: false }),
  });
}

function fetchPart({ driveId, parentId }: Place, limit: number, cursor?: string): Promise<Listing> {
  return api("GET /api/drives/{driveId}/pages", {
    driveId,
    parentId: parentId ?? undefined,
    cursor,
    limit,
    maxFiles: MOST_FILES,
  });
}

/** A page that moved between two requests can come in both. */
function joined(first: Listing, next: Listing): Listing {
  const again = new Set(next.items.map(({ id }) => id));
  return { ...next, items: [...first.items.filter(({ id }) => !again.has(id)), ...next.items] };
}

/** A refetch loads as many pages as were showing, so that nobody loses their place in a long folder. */
export function listQuery(place: Place): Query<Listing> {
  const queryKey: unknown[] = ["list", placeOf(place)];
  const showing = (): number => queryClient.getQueryData<Listing>(queryKey)?.items.length ?? 0;
  return queryOptions({
    ...LIVE,
    queryKey,
    queryFn: async () => {
      let list = await fetchPart(place, showing() > FIRST_ITEMS ? LIMITS.listItems : FIRST_ITEMS);
      while (list.nextCursor && list.items.length < showing())
        list = joined(list, await fetchPart(place, LIMITS.listItems, list.nextCursor));
      return list;
    },
  });
}

export function loadedList(place: Place): Listing | undefined {
  return queryClient.getQueryData(listQuery(place).queryKey);
}

export async function loadMore(place: Place, cursor: string): Promise<void> {
  const next = await fetchPart(place, LIMITS.listItems, cursor);
  queryClient.setQueryData(listQuery(place).queryKey, (list) =>
    list?.nextCursor === cursor ? joined(list, next) : list,
  );
}
