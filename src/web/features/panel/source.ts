import { api } from "../../api.ts";
import { type ConversationSource, hangUp } from "../chat/source.ts";
import type { Finder } from "../chat/useOffers.tsx";

/** The newest turns that a conversation opens with. Earlier ones come in larger pages. */
const FIRST_TURNS = 10;

/** The ids of the messages that this tab has sent. */
export const sentHere = new Set<string | undefined>();

export function panelConversation(workspaceId: string, conversationId: string): ConversationSource {
  const place = { workspaceId, conversationId };
  return {
    key: conversationId,
    turns: ({ cursor }) =>
      api("GET /api/workspace/{workspaceId}/agent/conversations/{conversationId}/turns", {
        ...place,
        cursor,
        limit: cursor ? undefined : FIRST_TURNS,
      }),
    eventsUrl: (after) =>
      `/api/workspace/${workspaceId}/agent/conversations/${conversationId}/events?${new URLSearchParams({ after })}`,
    send(message) {
      sentHere.add(message.id);
      return api
        .fetch("POST /api/workspace/{workspaceId}/agent/conversations/{conversationId}/messages", {
          ...place,
          ...message,
        })
        .then(hangUp);
    },
    attach(file) {
      const body = new FormData();
      body.set("conversationId", conversationId);
      body.set("file", file);
      return api("POST /api/workspace/{workspaceId}/agent/attachments", { workspaceId }, { body });
    },
  };
}

export const bucketFinder = (workspaceId: string, bucketId: string): Finder => ({
  key: bucketId,
  find: async (q, signal) =>
    (await api("GET /api/workspace/{workspaceId}/agent/mentions", { workspaceId, bucketId, q }, { signal }))
      .items,
});
