import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { File, Folder, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import type { Mention } from "../../../shared/panel.ts";
import { PageIcon } from "../pages/pageTypes.tsx";
import { useRecentPages } from "../pages/recent.ts";
import { useSearch } from "../palette/useSearch.ts";
import type { Mentioned } from "./mentions.ts";

const SHOWN = 8;
const ICONS = { file: File, folder: Folder, person: UserRound };

/** Finds what can be mentioned, in place of a search of every page. `key` names where it looks. */
export interface Finder {
  key: string;
  find(q: string, signal: AbortSignal): Promise<Mention[]>;
}

interface Offers {
  items: (Mentioned & { icon: ReactNode; path?: string })[];
  /** The items are still those of an earlier text. */
  busy: boolean;
  error: Error | null;
}

/** What to offer for the words after an `@`; nothing while `query` is undefined. */
export function useOffers(query: string | undefined, finder: Finder | undefined): Offers {
  const search = useSearch(finder ? "" : (query ?? ""));
  const recent = useRecentPages(query === undefined || finder ? 0 : SHOWN + 1);
  const found = useQuery({
    queryKey: ["mentions", finder?.key, query],
    queryFn: ({ signal }) => finder?.find(query ?? "", signal),
    enabled: finder !== undefined && query !== undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!finder) {
    const pages = query ? search.hits : recent.filter(({ type }) => type !== "AI_CHAT");
    const items = pages
      .slice(0, SHOWN)
      .map(({ id, title, path, type }) => ({ id, title, path, icon: <PageIcon type={type} /> }));
    return { ...search, items };
  }
  const all = found.data ?? [];
  const people = all.filter(({ type }) => type === "person").slice(0, 2);
  const pages = all.filter((one) => !people.includes(one)).slice(0, SHOWN - people.length);
  const items = all
    .filter((one) => people.includes(one) || pages.includes(one))
    .map(({ type, ...rest }) => {
      const Icon = ICONS[type];
      return { ...rest, person: type === "person", icon: <Icon aria-hidden className="text-muted" /> };
    });
  return { items, busy: found.isPending || found.isPlaceholderData, error: found.error };
}
