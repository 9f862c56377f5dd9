import { LIMITS } from "../../../shared/limits.ts";
import { overBudget, TurnFailure } from "../../agent/budget.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { outageOf } from "../../platform/outages.ts";
import { Paused } from "./calls.ts";
import type { OwnKind } from "./kind.ts";
import { finishRun, type Outcome } from "./lifecycle.ts";
import type { Add } from "./log.ts";
import { LOST, type RunRecord, saveRun } from "./records.ts";
import type { Run } from "./run.ts";
import { work } from "./work.ts";

export const STOPPED = new Error("Someone stopped the turn.");
export const INTERRUPTED = new TurnFailure(
  "interrupted",
  "The server restarted or lost its database during this turn. Try it again.",
);

const failed = ({ code, message }: TurnFailure): Outcome => ({ status: "failed", error: { code, message } });

/** Ends a run that its server could not finish, or queues it again if its kind can go on from where it was. */
export function interrupt(trx: Db, add: Add, run: RunRecord, ownKind: OwnKind | undefined): Promise<void> {
  if (run.stopping) return finishRun(trx, add, run, { status: "stopped" });
  return ownKind ? saveRun(trx, run, { state: "queued" }) : finishRun(trx, add, run, failed(INTERRUPTED));
}

function outcomeOf({ services }: Run, error: unknown): Outcome {
  if (error === undefined) return { status: "completed" };
  if (error === STOPPED) return { status: "stopped" };
  if (error instanceof TurnFailure) return failed(error);
  if (error instanceof Refusal)
    return failed(new TurnFailure(error.status < 500 ? "forbidden" : "internal", error.message));
  services.log.error({ err: error }, "A turn failed");
  return failed(new TurnFailure("internal", "Something went wrong on the server. Its log says more."));
}

/** Works on a run until it ends or pauses, and stores which. */
export async function execute(
  run: Run,
  controller: AbortController,
  ownKind: OwnKind | undefined,
): Promise<void> {
  const { record, signal } = run;
  const { logs } = run.services.runs;
  const { spent } = record.progress;
  const { minutes } = LIMITS.turn;
  const started = Date.now();
  const timeUp = (): void => controller.abort(overBudget(`${minutes} minutes`));
  const timer = setTimeout(timeUp, minutes * 60_000 - spent.milliseconds);
  const error = await (ownKind?.answer(run) ?? work(run, run.assignment)).then(
    () => undefined,
    (thrown: unknown) => (signal.aborted && !(thrown instanceof Paused) ? signal.reason : thrown),
  );
  clearTimeout(timer);
  if (error === LOST || signal.reason === LOST) return;
  spent.milliseconds += Date.now() - started;

  if (error === INTERRUPTED || outageOf(error) === "database_down")
    return logs.append(record.conversationId, (trx, add) => interrupt(trx, add, record, ownKind));
  const { card } = record.progress;
  if (!card) {
    const outcome = outcomeOf(run, error);
    return logs.append(record.conversationId, (trx, add) => finishRun(trx, add, record, outcome));
  }
  const { confirmId, reason, summary } = card;
  run.tell({ name: "state", data: { runId: record.id, state: "paused" } });
  run.tell({ name: "confirm", data: { runId: record.id, confirmId, reason, summary } });
  await run.commit({ state: "paused" });
}
