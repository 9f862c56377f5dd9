import type { Attachment, NewMessage, TurnList } from "../../../shared/conversations.ts";
import { api } from "../../api.ts";

/** A message, with what only some conversations take: a bucket, and the ids of people and images. */
export type Outgoing = NewMessage & { bucketId?: string; mentions?: string[]; attachments?: string[] };

/** Where a conversation is read and written, so that the components need not know what it belongs to. */
export interface ConversationSource {
  /** Names the conversation in this browser, such as for its draft. */
  key: string;
  turns(query: { thread?: number; cursor?: string }): Promise<TurnList>;
  eventsUrl(after: string): string;
  /** Resolves once the server has stored the message. */
  send(message: Outgoing): Promise<void>;
  attach?(image: File): Promise<Attachment>;
  typing?(): Promise<unknown>;
}

/** A turn's events arrive on the conversation's stream, so its own would only use up a connection. */
export const hangUp = async (response: Response): Promise<void> => response.body?.cancel();

export const pageConversation = (pageId: string): ConversationSource => ({
  key: pageId,
  turns: (query) => api("GET /api/pages/{pageId}/turns", { pageId, ...query }),
  eventsUrl: (after) => `/api/pages/${pageId}/events?${new URLSearchParams({ after })}`,
  send: (message) => api.fetch("POST /api/pages/{pageId}/messages", { pageId, ...message }).then(hangUp),
  typing: () => api("POST /api/pages/{pageId}/typing", { pageId }),
});
