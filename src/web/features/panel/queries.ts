import { queryOptions } from "@tanstack/react-query";
import type { Output } from "../../../shared/client.ts";
import type { PanelChat } from "../../../shared/panel.ts";
import { api } from "../../api.ts";
import type { Query } from "../pages/queries.ts";

/** Every key here starts with "panel", and is asked again when one of the member's conversations changes. */

const ACCESS = "GET /api/workspace/{workspaceId}/agent/access";
export const accessQuery = (workspaceId: string): Query<Output<typeof ACCESS>> =>
  queryOptions({
    queryKey: ["panel", "access", workspaceId] as unknown[],
    queryFn: () => api(ACCESS, { workspaceId }),
  });

export const CHATS = "GET /api/workspace/{workspaceId}/agent/conversations";
export const dockedQuery = (workspaceId: string): Query<PanelChat[]> =>
  queryOptions({
    queryKey: ["panel", "docked", workspaceId] as unknown[],
    queryFn: async () => (await api(CHATS, { workspaceId, docked: true })).items,
  });
