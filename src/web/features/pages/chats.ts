import { queryOptions } from "@tanstack/react-query";
import { ApiError } from "../../../shared/client.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { drivesQuery } from "../drives/queries.ts";
import { addPage } from "./changes.ts";
import { PAGE_TYPES } from "./pageTypes.tsx";
import { type Place, type Query, topOf } from "./queries.ts";
import { recentPageIds } from "./recent.ts";

/** The chats in a place that the member can write in. */
export function chatsQuery({ driveId, parentId }: Place): Query<PageSummary[]> {
  return queryOptions({
    queryKey: ["chats", { driveId, parentId }] as unknown[],
    queryFn: async (): Promise<PageSummary[]> => {
      const { items } = await api("GET /api/drives/{driveId}/pages", {
        driveId,
        parentId: parentId ?? undefined,
        type: "AI_CHAT",
      });
      return items.filter(({ can }) => can.edit);
    },
  });
}

/** The one last opened, else the first. */
async function chatIn(place: Place): Promise<PageSummary | undefined> {
  const chats = await queryClient.fetchQuery(chatsQuery(place));
  const [lastOpened] = recentPageIds.get().flatMap((id) => chats.filter((chat) => chat.id === id));
  return lastOpened ?? chats[0];
}

/** A chat next to the document or, for someone who may not add pages there, in their own drive. */
export async function chatFor(page: PageSummary, fresh: boolean): Promise<PageSummary> {
  const findOrAdd = async (place: Place): Promise<PageSummary> =>
    (!fresh && (await chatIn(place))) || addPage(place, "AI_CHAT", PAGE_TYPES.AI_CHAT.untitled);
  try {
    return await findOrAdd(page);
  } catch (error) {
    const own = (await queryClient.ensureQueryData(drivesQuery)).find(({ personal }) => personal);
    if (own && error instanceof ApiError && [403, 404].includes(error.status))
      return findOrAdd(topOf(own.id));
    throw error;
  }
}
