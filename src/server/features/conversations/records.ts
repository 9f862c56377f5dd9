import type {
  Confirm,
  ConversationEvent,
  Message,
  NewMessage,
  PageRef,
} from "../../../shared/conversations.ts";
import type { Role } from "../../../shared/pages.ts";
import type { KeyScope } from "../../access/actor.ts";
import type { Spent } from "../../agent/budget.ts";
import type { Db } from "../../platform/database.ts";
import { notFound } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import type { Tables } from "../../platform/tables.ts";
import { requireAgent } from "../agents/config.ts";
import type { Context } from "../operation.ts";
import { requirePage } from "../pages/queries.ts";
import type { Building } from "../panel/checklist.ts";
import type { Exposure } from "./exposure.ts";
import { followPages } from "./used-pages.ts";

export type Conversation = Tables["conversations"];

export interface RunRequest {
  /** A name in run-kinds.ts. */
  kind?: string;
  agentId: string;
  question: Message;
  pageContext?: NewMessage["pageContext"];
  /** Pages and people that the question names, beside those that it links to. */
  mentions?: string[];
  /** The bucket that the asker chose. */
  bucketId?: string;
  keyScopes?: readonly KeyScope[];
  keyId?: string | undefined;
  /** Nobody is there to answer a card. */
  unattended?: boolean;
  /** The agent speaks up of itself: the question is neither shown to people nor put to the model. */
  cued?: boolean;
}

/** What saying yes to a card allows. */
export type Permit = { read: string } | { write: string } | { call: string };

/** What a run needs, beside its transcript, to go on after a pause. */
export interface Progress {
  spent: Spent;
  model?: string;
  agentName?: string;
  card?: Confirm & { callId: string; permit: Permit };
  building?: Building;
  /** Scopes that the asker has opened to this run. */
  widened: string[];
  approvedCalls: string[];
  declinedCalls: string[];
  notes: string[];
  /** The pages that it read, and those that it was given and may not have used. */
  sources: PageRef[];
  offered: PageRef[];
}

export type RunRecord = Omit<Tables["runs"], "request" | "exposure" | "progress"> & {
  request: RunRequest;
  exposure: Exposure;
  progress: Progress;
};

export const parseRun = (row: Tables["runs"]): RunRecord => ({
  ...row,
  request: JSON.parse(row.request),
  exposure: JSON.parse(row.exposure),
  progress: JSON.parse(row.progress),
});

export const parseEvent = (row: { name: string; data: string }): ConversationEvent =>
  ({ name: row.name, data: JSON.parse(row.data) }) as ConversationEvent;

export async function findRun(db: Db, runId: string): Promise<RunRecord> {
  const row = await db.selectFrom("runs").selectAll().where("id", "=", runId).executeTakeFirst();
  return parseRun(row ?? notFound("turn"));
}

/** The ids of a conversation's runs that have not ended, oldest first. */
export async function openRuns(db: Db, conversationId: string): Promise<string[]> {
  const rows = await db
    .selectFrom("runs")
    .select("id")
    .where("state", "in", ["queued", "running", "paused"])
    .where("conversationId", "=", conversationId)
    .orderBy("seq")
    .execute();
  return rows.map((row) => row.id);
}

export const LOST = new Error("The turn was ended elsewhere, or its conversation was deleted.");

/**
 * Throws `LOST` if the run has changed hands since it was read. Every step of a run and every tool's write passes
 * here in its own transaction, so a node that was taken for dead can add nothing. A new state frees the run.
 */
export async function saveRun(
  db: Db,
  { id, holder, exposure, progress }: RunRecord,
  more: Partial<Pick<RunRecord, "state" | "answer">> = {},
): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("runs")
    .set({ exposure: JSON.stringify(exposure), progress: JSON.stringify(progress), ...more })
    .$if(more.state !== undefined, (query) => query.set({ holder: null }))
    .where("id", "=", id)
    .where("holder", holder === null ? "is" : "=", holder)
    .executeTakeFirst();
  if (!numUpdatedRows) throw LOST;
}

export async function findConversation(db: Db, id: string): Promise<Conversation> {
  const row = await db.selectFrom("conversations").selectAll().where("id", "=", id).executeTakeFirst();
  return row ?? notFound("conversation");
}

export async function addConversation(db: Db, of: { pageId?: string; ownerId?: string }): Promise<string> {
  const id = newId();
  await db
    .insertInto("conversations")
    .values({ id, seq: 0, thread: 1, ...of })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return id;
}

/** An AI_CHAT page's conversation, which begins when it is first asked for. It checks no rights. */
export async function conversationOf(db: Db, pageId: string): Promise<Conversation> {
  const query = db.selectFrom("conversations").selectAll().where("pageId", "=", pageId);
  const found = await query.executeTakeFirst();
  if (found) return found;
  await addConversation(db, { pageId });
  return query.executeTakeFirstOrThrow();
}

export async function requireChat(context: Context, pageId: string, role: Role): Promise<Conversation> {
  await requireAgent(context, pageId, role);
  return conversationOf(context.db, pageId);
}

export async function requireAccess(
  context: Pick<Context, "db" | "actor">,
  { pageId, ownerId }: Conversation,
  role: Role,
): Promise<void> {
  if (pageId) await requirePage(context, pageId, role);
  else if (ownerId !== context.actor.userId) notFound("conversation");
}

export async function requireRun(
  context: Context,
  runId: string,
  role: Role,
): Promise<{ run: RunRecord; conversation: Conversation }> {
  const run = await findRun(context.db, runId);
  const conversation = await findConversation(context.db, run.conversationId);
  await requireAccess(context, conversation, role);
  await followPages(context.db, [run]);
  return { run, conversation };
}
