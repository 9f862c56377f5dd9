import { queryOptions, useQuery } from "@tanstack/react-query";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";

export const drivesQuery = queryOptions({
  queryKey: ["drives"],
  queryFn: async (): Promise<Drive[]> => (await api("GET /api/drives")).items,
  staleTime: 30_000,
});

export function useDrive(driveId: string | undefined): Drive | undefined {
  return useQuery(drivesQuery).data?.find((drive) => drive.id === driveId);
}
