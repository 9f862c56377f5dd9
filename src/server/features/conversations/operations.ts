import { z } from "zod";
import { Message, NewMessage, Thread, TurnList } from "../../../shared/conversations.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { Id, listOf, Paging, whole } from "../fields.ts";
import { Nothing, operation } from "../operation.ts";
import { Events } from "../replies.ts";
import { firstWords } from "./history.ts";
import { eventFeed, listMessages, listTurns } from "./reading.ts";
import { findConversation, type RunRequest, requireChat } from "./records.ts";

export const TurnPaging = {
  cursor: Paging.cursor,
  limit: z.number().int().min(1).max(200).default(20).describe("How many turns."),
};
export const After = z.string().max(40).optional().describe("An event's id.");

const Turns = z.object({
  pageId: Id,
  thread: z.int32().min(1).optional().describe("The current one when absent."),
  ...TurnPaging,
});

async function listThreads(db: Db, conversationId: string): Promise<Thread[]> {
  const { thread } = await findConversation(db, conversationId);
  const rows = await db
    .selectFrom((eb) =>
      eb
        .selectFrom("runs")
        .select(({ fn }) => [
          "thread",
          fn.min("seq").as("first"),
          fn.countAll<number>().as("turns"),
          fn.max("createdAt").as("at"),
        ])
        .where("conversationId", "=", conversationId)
        .groupBy("thread")
        .as("threads"),
    )
    .innerJoin("runs", (join) =>
      join.onRef("runs.thread", "=", "threads.thread").onRef("runs.seq", "=", "threads.first"),
    )
    .select(["threads.thread", "turns", "at", "request"])
    .where("conversationId", "=", conversationId)
    .orderBy("threads.thread", "desc")
    .execute();
  const threads = rows.map(({ thread, turns, at, request }) => {
    const { question }: RunRequest = JSON.parse(request);
    return { thread, title: firstWords(question.content, 100), turns, updatedAt: isoTime(at) };
  });
  return threads[0]?.thread === thread ? threads : [emptyThread(thread), ...threads];
}

const emptyThread = (thread: number): Thread => ({ thread, title: "", turns: 0, updatedAt: null });

export const conversationOperations = [
  operation({
    name: "list_turns",
    description: "Gives an AI_CHAT page's newest turns, with their tool calls, changes and tokens used.",
    group: "conversations",
    effect: "read",
    route: "GET /api/pages/{pageId}/turns",
    input: Turns,
    output: TurnList,
    handler: async (context, { pageId, ...wanted }) =>
      listTurns(context, (await requireChat(context, pageId, "viewer")).id, wanted),
  }),
  operation({
    name: "list_messages",
    description: "Gives the questions and answers of an AI_CHAT page's newest turns, oldest first.",
    group: "conversations",
    effect: "read",
    route: "GET /api/pages/{pageId}/messages",
    input: Turns.extend({ limit: Turns.shape.limit.unwrap().default(100) }),
    output: listOf(Message),
    handler: async (context, { pageId, ...wanted }) =>
      listMessages(context, (await requireChat(context, pageId, "viewer")).id, wanted),
  }),
  operation({
    name: "send_message",
    description:
      "Sends a message to an AI_CHAT page and streams the turn's events until `done`. The turn goes on if you hang up; send the same id, with Last-Event-ID, to rejoin it.",
    group: "conversations",
    effect: "write",
    route: "POST /api/pages/{pageId}/messages",
    input: NewMessage.extend({ pageId: Id }),
    output: Events,
    async handler(context, { pageId, ...message }) {
      const conversation = await requireChat(context, pageId, "editor");
      const runId = await context.runs.send(conversation.id, context.actor, { ...message, agentId: pageId });
      return eventFeed(context, conversation, { runId, lastEventId: context.http.header("last-event-id") });
    },
  }),
  operation({
    name: "watch_conversation",
    description:
      "Streams an AI_CHAT page's events: those after Last-Event-ID or `after`, or with neither, from the start of its unfinished turns.",
    group: "conversations",
    effect: "read",
    route: "GET /api/pages/{pageId}/events",
    input: z.object({ pageId: Id, after: After }),
    output: Events,
    handler: async (context, { pageId, after }) =>
      eventFeed(context, await requireChat(context, pageId, "viewer"), {
        lastEventId: context.http.header("last-event-id") ?? after,
      }),
  }),
  operation({
    name: "announce_typing",
    description: "Tells those watching an AI_CHAT page that the caller is writing a message.",
    group: "conversations",
    effect: "write",
    route: "POST /api/pages/{pageId}/typing",
    input: z.object({ pageId: Id }),
    output: Nothing,
    async handler(context, { pageId }) {
      const { id } = await requireChat(context, pageId, "editor");
      await context.runs.logs.announce(id, { name: "typing", data: { sender: context.actor.author } });
      return {};
    },
  }),
  operation({
    name: "list_threads",
    description: "Lists an AI_CHAT page's threads, newest first.",
    group: "conversations",
    effect: "read",
    route: "GET /api/pages/{pageId}/threads",
    input: z.object({ pageId: Id }),
    output: listOf(Thread),
    handler: async (context, { pageId }) =>
      whole(await listThreads(context.db, (await requireChat(context, pageId, "viewer")).id)),
  }),
  operation({
    name: "start_thread",
    description:
      "Starts a fresh thread, in which the agent knows nothing of the old ones. They are kept. An empty thread is used again.",
    group: "conversations",
    effect: "write",
    route: "POST /api/pages/{pageId}/threads",
    status: 201,
    input: z.object({ pageId: Id }),
    output: Thread,
    async handler(context, { pageId }) {
      const { id } = await requireChat(context, pageId, "editor");
      return context.runs.logs.append(id, async (trx, add) => {
        const [current = emptyThread(1)] = await listThreads(trx, id);
        if (current.turns === 0) return current;
        const thread = current.thread + 1;
        await trx.updateTable("conversations").set({ thread }).where("id", "=", id).execute();
        add({ name: "thread", data: { thread } });
        return emptyThread(thread);
      });
    },
  }),
] as const;
