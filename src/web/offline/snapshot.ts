import type { Drive, Page } from "../../shared/pages.ts";
import { type Me, meQuery } from "../features/account/useMe.ts";
import { drivesQuery } from "../features/drives/queries.ts";
import { isGone, type Listing, listQuery, type Place, pageQuery } from "../features/pages/queries.ts";
import { recentPageIds } from "../features/pages/recent.ts";
import { queryClient } from "../queryClient.ts";
import { memberStore } from "./stored.ts";

const KEPT = { lists: 20, listItems: 100 };
const SAVE_DELAY_MS = 300;

/** What a reload needs when the server cannot be reached. The editor keeps the documents' text itself. */
interface Snapshot {
  me: Me;
  drives?: Drive[];
  pages: Page[];
  lists: [Place, Listing][];
}

export const snapshot = memberStore<Snapshot | null>("snapshot.1", null);

function take(me: Me): Snapshot {
  const pages = recentPageIds.get().flatMap((id) => {
    const state = queryClient.getQueryState(pageQuery(id).queryKey);
    if (isGone(state?.error)) return [];
    // Another tab may have opened it.
    return state?.data ?? snapshot.get()?.pages.find((page) => page.id === id) ?? [];
  });
  const lists = queryClient
    .getQueriesData<Listing>({ queryKey: ["list"], type: "active" })
    .slice(0, KEPT.lists)
    .flatMap(([key, list]): Snapshot["lists"] =>
      list ? [[key[1] as Place, { items: list.items.slice(0, KEPT.listItems), nextCursor: null }]] : [],
    );
  return { me, drives: queryClient.getQueryData(drivesQuery.queryKey), pages, lists };
}

/** Fills the cache with stale copies, which the server's answers replace. */
export function restoreSnapshot({ drives, pages, lists }: Snapshot): void {
  const stale = { updatedAt: 1 };
  queryClient.setQueryData(drivesQuery.queryKey, drives, stale);
  for (const page of pages) queryClient.setQueryData(pageQuery(page.id).queryKey, page, stale);
  for (const [place, list] of lists) queryClient.setQueryData(listQuery(place).queryKey, list, stale);
}

/** Keeps the snapshot current for as long as `allowed` says that this device is still the member's. */
export function keepSnapshot(allowed: (me: Me) => boolean): void {
  let timer: number | undefined;
  const save = (): void => {
    timer = undefined;
    const me = queryClient.getQueryData(meQuery.queryKey);
    if (me && allowed(me)) snapshot.set(take(me));
  };
  queryClient.getQueryCache().subscribe(({ type }) => {
    if (type === "updated" && !timer) timer = window.setTimeout(save, SAVE_DELAY_MS);
  });
  window.addEventListener("pagehide", save);
}
