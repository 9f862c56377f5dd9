import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Output } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import { useWorkspace } from "../account/useMe.ts";

export type Member = Output<"GET /api/workspace/{workspaceId}/members">["items"][number];

export function useMembers(): UseQueryResult<Member[]> {
  const { id: workspaceId } = useWorkspace();
  return useQuery({
    queryKey: ["members", workspaceId],
    queryFn: async () => (await api("GET /api/workspace/{workspaceId}/members", { workspaceId })).items,
  });
}
