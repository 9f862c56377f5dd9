import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Input } from "../../../shared/client.ts";
import type { Chip, SearchHit } from "../../../shared/search.ts";
import { api } from "../../api.ts";
import { useSettled } from "../../ui/useSettled.ts";

const TYPING_PAUSE_MS = 100;

interface Search {
  hits: SearchHit[];
  chips: Chip[];
  /** The hits are still those of an earlier text. */
  busy: boolean;
  error: Error | null;
}

/** Searches as someone types. */
export function useSearch(typed: string, filter: Omit<Input<"GET /api/search">, "q"> = {}): Search {
  const wanted = typed.trim();
  const q = useSettled(wanted, TYPING_PAUSE_MS);
  const { data, error, isPlaceholderData, isPending } = useQuery({
    queryKey: ["search", q, filter],
    queryFn: async ({ signal }) =>
      q
        ? api("GET /api/search", { ...filter, q, utcOffset: -new Date().getTimezoneOffset() }, { signal })
        : null,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!wanted) return { hits: [], chips: [], busy: false, error: null };
  return {
    hits: data?.items ?? [],
    chips: data?.chips ?? [],
    busy: q !== wanted || isPlaceholderData || isPending,
    error,
  };
}
