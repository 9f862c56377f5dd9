import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Input } from "../../../shared/client.ts";
import type { SearchHit } from "../../../shared/search.ts";
import { api } from "../../api.ts";

const TYPING_PAUSE_MS = 100;

interface Search {
  hits: SearchHit[];
  /** The hits are still those of an earlier text. */
  busy: boolean;
  error: Error | null;
}

/** Searches as someone types. */
export function useSearch(typed: string, filter: Omit<Input<"GET /api/search">, "q"> = {}): Search {
  const wanted = typed.trim();
  const [q, setQ] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(() => setQ(wanted), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted]);
  const { data, error, isPlaceholderData, isPending } = useQuery({
    queryKey: ["search", q, filter],
    queryFn: async ({ signal }) =>
      q ? (await api("GET /api/search", { ...filter, q }, { signal })).items : [],
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!wanted) return { hits: [], busy: false, error: null };
  return { hits: data ?? [], busy: q !== wanted || isPlaceholderData || isPending, error };
}
