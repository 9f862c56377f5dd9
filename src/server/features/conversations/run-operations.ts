import { z } from "zod";
import { ChangeText, NewMessage, UndoResult } from "../../../shared/conversations.ts";
import { isOpen } from "../../../shared/turns.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { record } from "../audit/record.ts";
import { Id } from "../fields.ts";
import { Nothing, operation, requireAllowed } from "../operation.ts";
import { requirePage } from "../pages/queries.ts";
import { Events } from "../replies.ts";
import { changesOf, textsOf } from "./changes.ts";
import { sightOf } from "./exposure.ts";
import { disclosureOf } from "./guard.ts";
import { answerCard } from "./lifecycle.ts";
import { eventFeed, onlooker } from "./reading.ts";
import { findRun, type RunRecord, requireRun } from "./records.ts";
import { undoRun } from "./undo.ts";

function requireEnded({ state }: RunRecord): void {
  if (isOpen(state)) throw new Refusal("conflict", "This turn has not ended. Stop it first.");
}

export const runOperations = [
  operation({
    name: "confirm_run",
    description: "Answers a turn's confirm card, and lets the turn go on. Only the person who asked may.",
    group: "conversations",
    effect: "write",
    route: "POST /api/runs/{runId}/confirm",
    input: z.object({ runId: Id, confirmId: Id, approve: z.boolean() }),
    output: Nothing,
    async handler(context, { runId, confirmId, approve }) {
      const { actor, runs } = context;
      const { askerId, conversationId } = (await requireRun(context, runId, "editor")).run;
      if (askerId !== actor.userId)
        throw new Refusal("forbidden", "Only the person who asked can answer this.");
      await runs.logs.append(conversationId, async (trx, add) => {
        const run = await findRun(trx, runId);
        const { card } = run.progress;
        if (run.state !== "paused" || card?.confirmId !== confirmId)
          throw new Refusal("conflict", "That card is no longer waiting for an answer.");
        if (approve && card.reason === "destructive") requireAllowed(actor, "destructive", "destructive");
        await answerCard(trx, add, run, approve);
        if (approve && !("call" in card.permit))
          await record(trx, actor, await disclosureOf(trx, runId, card.permit));
      });
      runs.wake(conversationId);
      return {};
    },
  }),
  operation({
    name: "stop_run",
    description:
      "Stops a turn that is queued, running or paused. What it has changed stays, and can be undone.",
    group: "conversations",
    effect: "write",
    route: "POST /api/runs/{runId}/stop",
    input: z.object({ runId: Id }),
    output: Nothing,
    async handler(context, { runId }) {
      await context.runs.stop((await requireRun(context, runId, "editor")).run);
      return {};
    },
  }),
  operation({
    name: "retry_run",
    description:
      "Asks a turn's question again as a new turn, with the caller's rights, and streams its events.",
    group: "conversations",
    effect: "write",
    route: "POST /api/runs/{runId}/retry",
    input: z.object({ runId: Id, id: NewMessage.shape.id }),
    output: Events,
    async handler(context, { runId: retryOf, id }) {
      const { run, conversation } = await requireRun(context, retryOf, "editor");
      requireEnded(run);
      const { question, keyScopes: _, keyId: __, ...request } = run.request;
      const { content, attachments } = question;
      const pageContext = run.askerId === context.actor.userId ? run.request.pageContext : undefined;
      const turn = { ...request, id, content, attachments, retryOf, pageContext };
      const runId = await context.runs.send(conversation.id, context.actor, turn);
      return eventFeed(context, conversation, { runId, lastEventId: context.http.header("last-event-id") });
    },
  }),
  operation({
    name: "undo_run",
    description:
      "Takes back a turn's changes with the caller's rights, keeping what people have done since, and says what it left. Safe to repeat.",
    group: "conversations",
    effect: "write",
    route: "POST /api/runs/{runId}/undo",
    input: z.object({ runId: Id }),
    output: UndoResult,
    async handler(context, { runId }) {
      const { actor, runs } = context;
      const { run } = await requireRun(context, runId, "editor");
      requireEnded(run);
      if (sightOf(run.exposure, onlooker(actor)) === "hidden")
        throw new Refusal("forbidden", "This turn used pages that you cannot open.");
      const { complete, ...result } = await runs.alone(runId, () => undoRun(context, runId));
      if (result.undone === 0) return result;
      await runs.logs.append(run.conversationId, async (trx, add) => {
        await trx.updateTable("runs").set({ fate: "undone" }).where("id", "=", runId).execute();
        add({ name: "undone", data: { runId, by: actor.author, complete } });
      });
      return result;
    },
  }),
  operation({
    name: "get_change",
    description: "Gives the text before and after one of a turn's changes.",
    group: "conversations",
    effect: "read",
    route: "GET /api/runs/{runId}/changes/{index}",
    input: z.object({ runId: Id, index: z.number().int().min(0) }),
    output: ChangeText,
    async handler(context, { runId, index }) {
      const { run } = await requireRun(context, runId, "viewer");
      const seen = sightOf(run.exposure, onlooker(context.actor)) === "full";
      const { change } = (seen && (await changesOf(context.db, runId))[index]) || notFound("change");
      await requirePage(context, change.pageId, "viewer", { trashed: true });
      return textsOf(context, change);
    },
  }),
] as const;
