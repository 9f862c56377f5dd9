import { once } from "node:events";
import { pageUrl } from "../../../shared/links.ts";
import { isOpen } from "../../../shared/turns.ts";
import type { Db } from "../../platform/database.ts";
import { addJobs, type JobKind } from "../../platform/jobs.ts";
import type { Tables } from "../../platform/tables.ts";
import { queueRun } from "../conversations/lifecycle.ts";
import { addConversation, findRun, parseEvent } from "../conversations/records.ts";
import { announceFiles } from "../library/announce.ts";
import type { Services } from "../services.ts";
import { CapReached, reachedCap, waitForCaps } from "../usage/caps.ts";
import { DAY_MS } from "../usage/days.ts";
import { actionOf, actorOf, findAutomation, problemOf } from "./records.ts";

export const ASK_JOB = "automate-ask";

const WAITS =
  "A daily cap on tokens has been reached. It goes on when that resets, at midnight UTC, or is raised.";
const ASKS_AGAIN_MS = 7 * DAY_MS;

type Entry = Tables["automationRuns"];
type Outcome = Pick<Entry, "state" | "reason">;

async function finish({ db, bus }: Services, id: string, outcome: Outcome): Promise<void> {
  const entry = db.updateTable("automationRuns").set(outcome).where("id", "=", id);
  for (const { pageId } of await entry.returning("pageId").execute())
    await announceFiles(bus, await db.selectFrom("pages").selectAll().where("id", "=", pageId).execute());
}

/** Queues the turn in the transaction that records it, so a crash cannot have it asked twice. */
async function begin({ db, runs }: Services, entry: Entry): Promise<string | Outcome | CapReached> {
  const row = await findAutomation(db, entry.automationId);
  const action = row && actionOf(row);
  if (!row?.since || action?.type !== "ask")
    return { state: "skipped", reason: "The automation was turned off or changed first." };
  const actor = await actorOf(db, row);
  const problem = await problemOf(db, actor, row);
  if (problem) return { state: "failed", reason: problem };
  const file = await db.selectFrom("pages").selectAll().where("id", "=", entry.pageId).executeTakeFirst();
  if (!file || file.trashedAt || !actor.rights.has(file.scopeId))
    return { state: "skipped", reason: "The file was trashed or restricted first." };
  const capped = await reachedCap(db, { purpose: "chat", userId: actor.userId, agentId: action.agentId });
  if (capped) return capped;

  // The file's name is its uploader's text, so it reaches the model as material and not in the request.
  const content = `${action.prompt}\n\n[The new file](${pageUrl(file.id)})`;
  const turn = { agentId: action.agentId, content, unattended: true };
  const conversationId = await addConversation(db, { ownerId: actor.userId });
  return runs.logs.append(conversationId, async (trx, add) => {
    const runId = await queueRun(trx, add, conversationId, actor, turn);
    await trx.updateTable("automationRuns").set({ runId, reason: null }).where("id", "=", entry.id).execute();
    return runId;
  });
}

/**
 * Whether a daily cap cut the turn short before it changed anything, so that asking again repeats no effect. A
 * request that needs more than a day's cap would use up every day's, so it is not asked for ever.
 */
async function mayAskAgain(db: Db, { at }: Entry, runId: string): Promise<boolean> {
  if (Date.now() - at > ASKS_AGAIN_MS) return false;
  const events = db.selectFrom("conversationEvents").select(["name", "data"]).where("runId", "=", runId);
  const ending = (await events.where("name", "=", "done").execute()).map(parseEvent);
  if (!ending.some((event) => event.name === "done" && event.data.error?.code === "cap")) return false;
  return !(await db.selectFrom("runChanges").select("runId").where("runId", "=", runId).executeTakeFirst());
}

async function ask(services: Services, id: string, stopping: AbortSignal): Promise<void> {
  const { db, runs } = services;
  const entry = await db.selectFrom("automationRuns").selectAll().where("id", "=", id).executeTakeFirst();
  if (entry?.state !== "waiting") return;
  const runId = entry.runId ?? (await begin(services, entry));
  if (runId instanceof CapReached) {
    await finish(services, id, { state: "waiting", reason: WAITS });
    return waitForCaps(db, runId.spender, ASK_JOB, id);
  }
  if (typeof runId !== "string") return finish(services, id, runId);

  const run = await findRun(db, runId);
  const waiting = new AbortController();
  stopping.throwIfAborted();
  await Promise.race([runs.settle(run), once(stopping, "abort", { signal: waiting.signal })]);
  waiting.abort();
  const { state, progress } = await findRun(db, runId);
  if (isOpen(state)) throw new Error("The agent's turn has not ended.");
  if (state === "failed" && (await mayAskAgain(db, entry, runId))) {
    await db.updateTable("automationRuns").set({ runId: null }).where("id", "=", id).execute();
    return addJobs(db, ASK_JOB, [id]);
  }
  if (state !== "completed")
    return finish(services, id, { state: "failed", reason: "The agent did not finish." });
  const reason =
    progress.notes.length > 0 ? "Part of it needed a person's approval, and was left undone." : null;
  return finish(services, id, { state: "done", reason });
}

/** Has agents answer about new files, two at a time, so that a large upload does not flood the model. */
export const askJob = (services: Services): JobKind => ({
  name: ASK_JOB,
  concurrency: 2,
  batch: 1,
  attempts: 5,
  run: ([id = ""], stopping) => ask(services, id, stopping),
  giveUp: (id) => finish(services, id, { state: "failed", reason: "The agent could not be asked." }),
});
