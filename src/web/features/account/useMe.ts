import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import type { Output } from "../../../shared/client.ts";
import { api } from "../../api.ts";

export type Me = Output<"GET /api/me">;

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () => api("GET /api/me"),
  staleTime: 60_000,
});

/** The signed-in member and their workspaces. Every screen inside the layout has one. */
export function useMe(): Me {
  return useSuspenseQuery(meQuery).data;
}

/** The workspace that the app shows: the member's first. */
export function useWorkspace(): Me["workspaces"][number] {
  const [workspace] = useMe().workspaces;
  if (!workspace) throw new Error("You are no longer a member of this workspace.");
  return workspace;
}
