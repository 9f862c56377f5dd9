import type { Message, TurnError } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { pageUrl } from "../../../shared/links.ts";
import type { Actor } from "../../access/actor.ts";
import { nothingSpent } from "../../agent/budget.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { untoldChanges } from "./changes.ts";
import { expose, loadReach, readersOfChat } from "./guard.ts";
import type { Add } from "./log.ts";
import {
  type Conversation,
  findConversation,
  parseEvent,
  type RunRecord,
  type RunRequest,
  saveRun,
} from "./records.ts";

export type NewTurn = Omit<RunRequest, "question" | "keyScopes" | "keyId"> &
  Pick<Message, "content" | "retryOf" | "attachments"> & { id?: string | undefined };

/** The turn that would come next in a conversation. */
export function draftRun(
  { id: conversationId, thread, seq }: Conversation,
  actor: Actor,
  turn: NewTurn,
): RunRecord {
  const { id: messageId = newId(), content, retryOf, attachments, ...request } = turn;
  const [id, createdAt, askerId] = [newId(), Date.now(), actor.userId];
  const question = { id: messageId, runId: id, thread, sender: actor.author, content, retryOf, attachments };
  return {
    id,
    conversationId,
    thread,
    seq: seq + 1,
    askerId,
    messageId,
    createdAt,
    state: "queued",
    request: {
      ...request,
      keyScopes: actor.keyScopes,
      keyId: actor.keyId,
      question: { ...question, createdAt: isoTime(createdAt) },
    },
    exposure: { askerId, scopes: [], inherited: [], audience: [] },
    progress: {
      spent: nothingSpent(),
      widened: [],
      approvedCalls: [],
      declinedCalls: [],
      notes: [],
      sources: [],
      offered: [],
    },
    answer: null,
    summary: null,
    fate: null,
    holder: null,
    stopping: 0,
  };
}

/** Queues a turn and gives its run's id, or that of the run which has this message already. */
export async function queueRun(
  trx: Db,
  add: Add,
  conversationId: string,
  actor: Actor,
  turn: NewTurn,
): Promise<string> {
  const run = draftRun(await findConversation(trx, conversationId), actor, turn);
  const runs = trx.selectFrom("runs").select("id").where("conversationId", "=", conversationId);
  const repeat = await runs
    .where("askerId", "=", run.askerId)
    .where("messageId", "=", run.messageId)
    .executeTakeFirst();
  if (repeat) return repeat.id;
  if ((await runs.where("state", "=", "queued").execute()).length >= LIMITS.queuedTurns)
    throw new Refusal("rate_limited", `${LIMITS.queuedTurns} messages are waiting for an answer already.`);
  const { request, exposure, progress } = run;
  await trx
    .insertInto("runs")
    .values({
      ...run,
      seq: add(
        request.cued
          ? { name: "state", data: { runId: run.id, state: "queued" } }
          : { name: "message", data: request.question },
      ),
      request: JSON.stringify(request),
      exposure: JSON.stringify(exposure),
      progress: JSON.stringify(progress),
    })
    .execute();
  if (turn.retryOf) {
    await trx
      .updateTable("runs")
      .set({ fate: "retried" })
      .where("id", "=", turn.retryOf)
      .where("thread", "=", run.thread)
      .where((eb) =>
        eb.not(eb.exists(eb.selectFrom("runChanges").select("index").whereRef("runId", "=", "runs.id"))),
      )
      .execute();
  }
  return run.id;
}

/** Applies the asker's answer to a run's card, and queues the run again. */
export async function answerCard(trx: Db, add: Add, run: RunRecord, approve: boolean): Promise<void> {
  const { progress, conversationId, thread } = run;
  if (!progress.card) return;
  const { permit, callId } = progress.card;
  progress.card = undefined;
  if (!approve) progress.declinedCalls.push(callId);
  else if ("call" in permit) progress.approvedCalls.push(permit.call);
  else if ("write" in permit) {
    await trx
      .insertInto("approvedDestinations")
      .values({ conversationId, thread, scopeId: permit.write })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  } else {
    const reach = await loadReach(trx, await findConversation(trx, conversationId), run);
    progress.widened.push(permit.read);
    expose(run, "scopes", [permit.read]);
    expose(run, "audience", await readersOfChat(trx, reach, run));
  }
  await saveRun(trx, run, { state: "queued" });
  add({ name: "state", data: { runId: run.id, state: "queued" } });
}

export type Outcome = { status: "completed" | "stopped" } | { status: "failed"; error: TurnError };

/** Ends a run from its log alone, so that one which a crash cut short ends like any other. */
export async function finishRun(trx: Db, add: Add, run: RunRecord, outcome: Outcome): Promise<void> {
  const { id: runId, exposure, progress, thread } = run;
  const rows = await trx
    .selectFrom("conversationEvents")
    .select(["name", "data"])
    .where("runId", "=", runId)
    .where("name", "in", ["token", "tool"])
    .orderBy("seq")
    .execute();
  const events = rows.map(parseEvent);
  const calls = new Map(events.flatMap(({ name, data }) => (name === "tool" ? [[data.callId, data]] : [])));
  for (const { callId, name, state } of calls.values()) {
    const error = "The turn ended before this did.";
    if (state === "running")
      add({ name: "tool", data: { runId, callId, name, state: "error", error } }, exposure);
  }
  for (const change of await untoldChanges(trx, runId))
    add({ name: "change", data: { runId, ...change } }, exposure);

  const content = events.map(({ name, data }) => (name === "token" ? data.text : "")).join("");
  if (content) {
    const named = progress.offered.filter(
      ({ id, title }) => content.includes(pageUrl(id)) || content.includes(title),
    );
    const sources = [...new Map([...progress.sources, ...named].map((page) => [page.id, page])).values()];
    const sender = { id: run.request.agentId, name: progress.agentName ?? "", kind: "agent" } as const;
    const createdAt = isoTime(Date.now());
    add(
      { name: "message", data: { id: newId(), runId, thread, sender, content, createdAt, sources } },
      exposure,
    );
  }
  add({ name: "done", data: { runId, usage: progress.spent.usage, model: progress.model, ...outcome } });
  const kept = { ...progress, card: undefined, building: undefined, sources: [], offered: [] };
  // PostgreSQL stores neither NUL nor half a surrogate pair, and a model may write both.
  const answer = content.replaceAll("\0", "").toWellFormed();
  await saveRun(trx, { ...run, progress: kept }, { state: outcome.status, answer });
}
