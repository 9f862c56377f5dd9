import { useQueries } from "@tanstack/react-query";
import type { Page } from "../../../shared/pages.ts";
import { memberStore } from "../../offline/stored.ts";
import { isGone, pageQuery } from "./queries.ts";

const KEPT = 50;

/** The pages last opened on this device, newest first. */
export const recentPageIds = memberStore<string[]>("recent", []);

export function noteOpened(pageId: string): void {
  recentPageIds.set([pageId, ...recentPageIds.get().filter((id) => id !== pageId)].slice(0, KEPT));
}

/** Those of the latest few that can still be opened. */
export function useRecentPages(count: number): Page[] {
  const results = useQueries({ queries: recentPageIds.use().slice(0, count).map(pageQuery) });
  return results.flatMap(({ data, error }) => (data && !data.trashedAt && !isGone(error) ? [data] : []));
}
