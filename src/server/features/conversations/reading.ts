import type { EventName, Message, Turn, TurnList } from "../../../shared/conversations.ts";
import { applyEvent } from "../../../shared/turns.ts";
import type { Actor } from "../../access/actor.ts";
import { pageOf } from "../fields.ts";
import type { Context } from "../operation.ts";
import { Feed, type Sink } from "../replies.ts";
import { type Head, idOf, type Logged } from "./channel.ts";
import { type Onlooker, present } from "./exposure.ts";
import { type Conversation, findConversation, openRuns, requireAccess } from "./records.ts";
import { storedEvents, type Wanted } from "./stored-events.ts";

/** A client that is further behind than this loads the turns again. */
const REPLAY_EVENTS = 5000;

function further(id: string, chars: number): string {
  const [seq, offset = 0] = id.split(".");
  return `${seq}.${Number(offset) + chars}`;
}

export const onlooker = ({ rights, userId }: Actor): Onlooker => ({ rights, userIds: [userId] });

/** Some runs' events in order, or with no runs named all that follow `after`; then any text not yet stored. */
async function eventsOf(
  { db, actor }: Context,
  conversationId: string,
  head: Head,
  wanted: Omit<Wanted, "upTo">,
): Promise<Logged[]> {
  const { runIds } = wanted;
  if (runIds?.length === 0) return [];
  const logged = await storedEvents(db, conversationId, { ...wanted, upTo: head.seq, userId: actor.userId });
  if (!head.pending || runIds?.includes(head.pending.runId) === false) return logged;
  const { exposure, ...data } = head.pending;
  return [...logged, { id: idOf(head), event: { name: "token", data }, exposure }];
}

/** The newest turns of a thread, as the caller may see them. */
export function listTurns(
  context: Context,
  conversationId: string,
  wanted: { thread?: number | undefined; cursor?: string | undefined; limit: number; only?: EventName },
): Promise<TurnList> {
  const { db, actor, runs } = context;
  return runs.logs.read(conversationId, async (head) => {
    const currentThread = (await findConversation(db, conversationId)).thread;
    const { thread = currentThread, cursor, limit, only } = wanted;
    const found = await db
      .selectFrom("runs")
      .select(["id", "seq"])
      .where("conversationId", "=", conversationId)
      .where("thread", "=", thread)
      .where("seq", "<", Number(/^\d{1,9}$/.exec(cursor ?? "")?.[0] ?? head.seq + 1))
      .orderBy("seq", "desc")
      .limit(limit + 1)
      .execute();
    const { rows, nextCursor } = pageOf(found, limit, (last) => String(last.seq));
    const runIds = rows.map((row) => row.id);
    const person = onlooker(actor);
    let items: Turn[] = [];
    for (const { event, exposure } of await eventsOf(context, conversationId, head, { runIds, only })) {
      const shown = present(event, exposure, person);
      if (shown) items = applyEvent(items, shown);
    }
    return { items, nextCursor, thread, currentThread, lastEventId: idOf(head) };
  });
}

/** The questions and answers of a thread's newest turns, oldest first. */
export async function listMessages(
  ...args: Parameters<typeof listTurns>
): Promise<{ items: Message[]; nextCursor: string | null }> {
  const [context, conversationId, wanted] = args;
  const { items, nextCursor } = await listTurns(context, conversationId, { ...wanted, only: "message" });
  return {
    items: items.flatMap(({ question, answer }) => (answer ? [question, answer] : [question])),
    nextCursor,
  };
}

/**
 * A conversation's events after `lastEventId`; without one, from the start of its unfinished turns.
 * With `runId`, only that turn's, and the stream ends when it does.
 */
export function eventFeed(
  context: Context,
  conversation: Conversation,
  { lastEventId = "", runId }: { lastEventId?: string | undefined; runId?: string },
): Feed {
  const { db, runs } = context;
  const [, seq, offset = "0"] = /^(\d{1,9})(?:\.(\d{1,9}))?$/.exec(lastEventId) ?? [];
  const after = Number(seq ?? 0);
  let person = onlooker(context.actor);
  let hiddenRun: string | undefined;
  /** Provisional text that the client has, perhaps from another node, beyond what has passed through here. */
  let ahead = Number(offset);

  function send(sink: Sink, { id, event: whole, exposure }: Logged): void {
    let event = whole;
    // Text that a dead node never stored will not come.
    if (event.name === "state" && event.data.state === "running") ahead = 0;
    if (event.name === "token" && ahead > 0) {
      const text = event.data.text.slice(ahead);
      ahead -= event.data.text.length - text.length;
      if (!text) return;
      event = { name: "token", data: { ...event.data, text } };
    }
    if (runId && !("runId" in event.data && event.data.runId === runId)) return;
    const shown = present(event, exposure, person);
    if (!shown || (shown.name === "hidden" && shown.data.runId === hiddenRun)) return;
    if (shown.name === "hidden") hiddenRun = shown.data.runId;
    sink.send(shown.name, shown.data, ahead > 0 ? further(id, ahead) : id);
    if (runId && shown.name === "done") sink.end();
  }

  async function catchUp(sink: Sink, head: Head): Promise<void> {
    if (!runId && seq && (after > head.seq || head.seq - after > REPLAY_EVENTS)) {
      ahead = 0;
      return sink.send("reset", {}, idOf(head));
    }
    const runIds = runId ? [runId] : seq ? undefined : await openRuns(db, conversation.id);
    for (const logged of await eventsOf(context, conversation.id, head, { after, runIds }))
      send(sink, logged);
    if (!runId || after === 0) return;
    const ends = await storedEvents(db, conversation.id, { upTo: head.seq, runIds, only: "done" });
    if (ends.length > 0) sink.end();
  }

  return new Feed({
    async check(actor) {
      await requireAccess({ db, actor }, conversation, "viewer");
      person = onlooker(actor);
    },
    open: (sink) =>
      runs.logs.watch(
        conversation.id,
        sink.signal,
        (head) => catchUp(sink, head),
        (logged) => send(sink, logged),
      ),
  });
}
