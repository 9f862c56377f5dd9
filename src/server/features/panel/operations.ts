import { z } from "zod";
import { Message, TurnList } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { PanelChat, PanelMessage, UiState } from "../../../shared/panel.ts";
import { PANEL_AGENT } from "../../../shared/turns.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireAgentBucket } from "../ask/ask.ts";
import { mentionedIn } from "../conversations/attached.ts";
import { After, TurnPaging } from "../conversations/operations.ts";
import { eventFeed, listMessages, listTurns } from "../conversations/reading.ts";
import { addConversation, findConversation } from "../conversations/records.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, Paging, Title } from "../fields.ts";
import { Nothing, operation } from "../operation.ts";
import { Events } from "../replies.ts";
import { accessOperations, requirePanel } from "./access.ts";
import { attachmentOperations, releaseAttachments, requireAttachments } from "./attachments.ts";
import { ChatPlace, describeChat, listChats, named, ownChat, requireChat, shown } from "./chats.ts";
import { mentionOperations, noteMentioned } from "./mentions.ts";
import { nameByWords } from "./naming.ts";

const Settings = z.object({ title: Title, uiState: UiState, bucketId: Id }).partial();

export const panelOperations = [
  operation({
    name: "list_conversations",
    description: "Lists or searches the caller's conversations with the library agent, last used first.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/conversations",
    input: z.object({
      workspaceId: Id,
      q: z.string().max(LIMITS.titleChars).default("").describe("Words in the title or the messages."),
      docked: z.boolean().default(false).describe("Only those that are open or minimized."),
      ...Paging,
    }),
    output: listOf(PanelChat),
    async handler(context, wanted) {
      await requirePanel(context, wanted.workspaceId);
      return listChats(context, wanted);
    },
  }),
  operation({
    name: "create_conversation",
    description: "Starts a conversation with the library agent, which only the caller can read.",
    group: "conversations",
    effect: "write",
    route: "POST /api/workspace/{workspaceId}/agent/conversations",
    status: 201,
    input: Settings.extend({ workspaceId: Id }),
    output: PanelChat,
    async handler(context, { workspaceId, bucketId = null, title, uiState = {} }) {
      const { db, bus, actor } = context;
      await requirePanel(context, workspaceId);
      if (bucketId) await requireAgentBucket(context, bucketId);
      const [ownerId, now] = [actor.userId, Date.now()];
      const chat = await db.transaction().execute(async (trx) =>
        trx
          .insertInto("panelChats")
          .values({
            id: await addConversation(trx, { ownerId }),
            ...{ workspaceId, ownerId, bucketId, createdAt: now, updatedAt: now },
            ...(title ? named(title, "person") : named("New conversation", "nobody")),
            ...shown(uiState),
          })
          .returningAll()
          .executeTakeFirstOrThrow(),
      );
      await bus.publish("conversations", { ownerId });
      return describeChat(db, chat);
    },
  }),
  operation({
    name: "get_conversation",
    description: "Gives a panel conversation, with the questions and answers of its newest turns.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/conversations/{conversationId}",
    input: ChatPlace.extend(TurnPaging),
    output: PanelChat.extend({ messages: z.array(Message), nextCursor: TurnList.shape.nextCursor }),
    async handler(context, input) {
      const chat = await requireChat(context, input);
      const { items: messages, nextCursor } = await listMessages(context, chat.id, input);
      return { ...(await describeChat(context.db, chat)), messages, nextCursor };
    },
  }),
  operation({
    name: "update_conversation",
    description: "Renames a panel conversation, or sets its bucket or how the app shows it.",
    group: "conversations",
    effect: "write",
    route: "PATCH /api/workspace/{workspaceId}/agent/conversations/{conversationId}",
    input: ChatPlace.extend(Settings.shape),
    output: PanelChat,
    async handler(context, { title, uiState, bucketId, ...place }) {
      const { db, bus } = context;
      const { id, ownerId } = await requireChat(context, place);
      if (bucketId) await requireDrive(context, bucketId);
      await db
        .updateTable("panelChats")
        .set({
          ownerId,
          bucketId,
          ...(title && named(title, "person")),
          ...(uiState !== undefined && shown(uiState)),
        })
        .where("id", "=", id)
        .execute();
      await bus.publish("conversations", { ownerId });
      return describeChat(db, await ownChat(context, id));
    },
  }),
  operation({
    name: "delete_conversation",
    description: "Deletes a panel conversation and its images for good. Pages that it made or changed stay.",
    group: "conversations",
    effect: "destructive",
    route: "DELETE /api/workspace/{workspaceId}/agent/conversations/{conversationId}",
    input: ChatPlace,
    output: Nothing,
    async handler(context, { workspaceId, conversationId }) {
      const { bus, runs } = context;
      const { id, ownerId } = await ownChat(context, conversationId, workspaceId);
      await runs.stopAll(id);
      await runs.logs.append(id, async (trx) => {
        await releaseAttachments(trx, id);
        await trx.deleteFrom("conversations").where("id", "=", id).execute();
      });
      await bus.publish("erased", {});
      await bus.publish("conversations", { ownerId });
      return {};
    },
  }),
  operation({
    name: "send_panel_message",
    description:
      "Sends a message to the library agent and streams the turn's events until `done`. The turn goes on if you hang up; send the same id, with Last-Event-ID, to rejoin it.",
    group: "conversations",
    effect: "write",
    route: "POST /api/workspace/{workspaceId}/agent/conversations/{conversationId}/messages",
    input: PanelMessage.extend(ChatPlace.shape),
    output: Events,
    async handler(context, { workspaceId, conversationId, ...message }) {
      const { db, actor, runs, http } = context;
      const chat = await requireChat(context, { workspaceId, conversationId });
      const { content, mentions, bucketId = chat.bucketId } = message;
      if (!bucketId) throw new Refusal("invalid", "bucketId: choose the bucket to ask about.");
      await requireAgentBucket(context, bucketId);
      const attachments = await requireAttachments(db, chat, message.attachments);
      const words = content.trim() || attachments[0]?.name;
      if (!words) throw new Refusal("invalid", "content: must not be empty");

      await db
        .updateTable("panelChats")
        .set({ bucketId, updatedAt: Date.now() })
        .where("id", "=", chat.id)
        .execute();
      await noteMentioned(db, actor.userId, [
        ...mentions,
        ...mentionedIn(content).slice(0, LIMITS.panel.mentions),
      ]);
      if (chat.namedBy === "nobody") await nameByWords(context, chat, words);
      const turn = { ...message, kind: "panel", agentId: PANEL_AGENT.id, bucketId, attachments };
      const runId = await runs.send(chat.id, actor, turn);
      return eventFeed(context, await findConversation(db, chat.id), {
        runId,
        lastEventId: http.header("last-event-id"),
      });
    },
  }),
  operation({
    name: "list_panel_turns",
    description: "Gives a panel conversation's newest turns, with their tool calls, files and changes.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/conversations/{conversationId}/turns",
    input: ChatPlace.extend(TurnPaging),
    output: TurnList,
    handler: async (context, input) => listTurns(context, (await requireChat(context, input)).id, input),
  }),
  operation({
    name: "watch_panel_conversation",
    description:
      "Streams a panel conversation's events: those after Last-Event-ID or `after`, or with neither, from the start of its unfinished turns.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/conversations/{conversationId}/events",
    input: ChatPlace.extend({ after: After }),
    output: Events,
    async handler(context, { after, ...place }) {
      const conversation = await findConversation(context.db, (await requireChat(context, place)).id);
      return eventFeed(context, conversation, { lastEventId: context.http.header("last-event-id") ?? after });
    },
  }),
  ...attachmentOperations,
  ...mentionOperations,
  ...accessOperations,
] as const;
