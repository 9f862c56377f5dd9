import { useQuery } from "@tanstack/react-query";
import { loadMore, type Place, placeOf } from "./queries.ts";

/** Loads the part of a list that starts at `cursor`, if one is given. Gives whether that failed. */
export function useLoadMore(place: Place, cursor: string | null | undefined): boolean {
  return useQuery({
    queryKey: ["more", placeOf(place), cursor],
    queryFn: () => (cursor ? loadMore(place, cursor).then(() => null) : null),
    enabled: !!cursor,
    gcTime: 0,
  }).isError;
}
