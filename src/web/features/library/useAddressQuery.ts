import { useNavigate, useSearch } from "@tanstack/react-router";

/** The search that the address holds. Starting or ending one is a step in the history; refining it is not. */
export function useAddressQuery(): [string, (query: string) => void] {
  const { q = "" } = useSearch({ strict: false });
  const navigate = useNavigate();
  return [
    q,
    (query) =>
      void navigate({
        to: ".",
        search: (search: object) => ({ ...search, q: query || undefined }),
        replace: !!q && !!query,
      }),
  ];
}
