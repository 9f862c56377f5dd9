import { LIMITS } from "../../../shared/limits.ts";
import { isOpen } from "../../../shared/turns.ts";
import type { Actor } from "../../access/actor.ts";
import { overBudget, TurnFailure } from "../../agent/budget.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Tool } from "../operation.ts";
import type { Services } from "../services.ts";
import { Paused } from "./calls.ts";
import type { OwnKind, RunKind } from "./kind.ts";
import { finishRun, type NewTurn, type Outcome, queueRun } from "./lifecycle.ts";
import { ConversationLogs } from "./log.ts";
import { findConversation, findRun, openRuns, parseRun, type RunRecord, saveRun } from "./records.ts";
import { Run } from "./run.ts";
import { work } from "./work.ts";

const STOPPED = new Error("Someone stopped the turn.");
const ERASED = new Error("The conversation was deleted.");
const INTERRUPTED = new TurnFailure("interrupted", "The server restarted during this turn. Try it again.");

const failed = ({ code, message }: TurnFailure): Outcome => ({ status: "failed", error: { code, message } });

/** Works through each conversation's queue, one run at a time. The queues themselves are in the database. */
export class Runner {
  readonly logs: ConversationLogs;
  /** Every operation that an agent can be given. */
  tools: readonly Tool[] = [];
  #kinds: Record<string, RunKind | OwnKind> = {};
  readonly #services: () => Services;
  readonly #queues = new Map<string, Promise<void>>();
  readonly #working = new Map<string, { controller: AbortController; ended: Promise<void> }>();
  readonly #locks = new Set<string>();
  #closed = false;

  constructor(base: Pick<Services, "db" | "bus" | "log">, services: () => Services) {
    this.logs = new ConversationLogs(base);
    this.#services = services;
  }

  /** Fails the runs that the last process left running, and goes on with those that it left waiting. */
  async start(tools: readonly Tool[], kinds: Record<string, RunKind | OwnKind>): Promise<void> {
    this.#kinds = kinds;
    this.tools = tools;
    this.#services().bus.subscribe("erased", () => this.#abandonErased());
    const runs = this.#services().db.selectFrom("runs");
    for (const run of (await runs.selectAll().where("state", "=", "running").execute()).map(parseRun))
      await this.#interrupt(run);
    const waiting = await runs.select("conversationId").where("state", "=", "queued").execute();
    for (const { conversationId } of waiting) this.wake(conversationId);
  }

  /** A turn that names no kind is an AI_CHAT page's. */
  kind(name = "chat"): RunKind {
    const kind = this.#kinds[name];
    if (!kind || "answer" in kind) throw new Error(`There is no kind of run called ${name}.`);
    return kind;
  }

  #ownKind({ request }: RunRecord): OwnKind | undefined {
    const kind = this.#kinds[request.kind ?? ""];
    return kind && "answer" in kind ? kind : undefined;
  }

  #interrupt(run: RunRecord): Promise<void> {
    return this.logs.append(run.conversationId, (trx, add) =>
      this.#ownKind(run)
        ? saveRun(trx, run, { state: "queued" })
        : finishRun(trx, add, run, failed(INTERRUPTED)),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const { controller } of this.#working.values()) controller.abort(INTERRUPTED);
    await Promise.all(this.#queues.values());
  }

  /** Gives the run's id once the message is stored. */
  async send(conversationId: string, actor: Actor, turn: NewTurn): Promise<string> {
    const runId = await this.logs.append(conversationId, (trx, add) =>
      queueRun(trx, add, conversationId, actor, turn),
    );
    this.wake(conversationId);
    return runId;
  }

  /** Gives the next queued run its turn, and resolves when that and all before it have ended or paused. */
  wake(conversationId: string): Promise<void> {
    const next = (this.#queues.get(conversationId) ?? Promise.resolve())
      .then(() => this.#takeNext(conversationId))
      .catch((err: unknown) => this.#services().log.error({ err }, "A turn could not be stored"))
      .finally(() => this.#queues.get(conversationId) === next && this.#queues.delete(conversationId));
    this.#queues.set(conversationId, next);
    return next;
  }

  /** Resolves once the run has ended, whatever state it was in. */
  async stop({ id, conversationId }: Pick<RunRecord, "id" | "conversationId">): Promise<void> {
    for (;;) {
      const working = await this.logs.append(conversationId, async (trx, add) => {
        const run = await findRun(trx, id);
        const found = this.#working.get(id);
        if (!found && isOpen(run.state)) await finishRun(trx, add, run, { status: "stopped" });
        return found;
      });
      if (!working) return;
      working.controller.abort(STOPPED);
      await working.ended;
    }
  }

  /** Stops a conversation's open runs, the waiting ones first so that none begins meanwhile. */
  async stopAll(conversationId: string): Promise<void> {
    for (const id of (await openRuns(this.#services().db, conversationId)).reverse())
      await this.stop({ id, conversationId });
  }

  /** Runs work on a finished turn, such as its undo, that must not run twice at once. */
  async alone<T>(runId: string, task: () => Promise<T>): Promise<T> {
    if (this.#locks.has(runId)) throw new Refusal("conflict", "This turn is being undone already.");
    this.#locks.add(runId);
    return task().finally(() => this.#locks.delete(runId));
  }

  /** A run whose chat has been deleted for good has nowhere to answer, and lets go of its model. */
  async #abandonErased(): Promise<void> {
    for (const [id, { controller }] of [...this.#working]) {
      const run = await this.#services()
        .db.selectFrom("runs")
        .select("id")
        .where("id", "=", id)
        .executeTakeFirst();
      if (!run) controller.abort(ERASED);
    }
  }

  async #takeNext(conversationId: string): Promise<void> {
    if (this.#closed) return;
    const controller = new AbortController();
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    let runId = "";
    try {
      const run = await this.logs.append(conversationId, async (trx, add) => {
        const row = await trx
          .selectFrom("runs")
          .selectAll()
          .where("state", "=", "queued")
          .where("conversationId", "=", conversationId)
          .orderBy("seq")
          .limit(1)
          .executeTakeFirst();
        if (!row || this.#closed) return undefined;
        runId = row.id;
        this.#working.set(runId, { controller, ended });
        await trx.updateTable("runs").set({ state: "running" }).where("id", "=", runId).execute();
        add({ name: "state", data: { runId, state: "running" } });
        const conversation = await findConversation(trx, conversationId);
        return new Run(this.#services(), conversation, parseRun(row), controller.signal);
      });
      if (run) await this.#execute(run, controller);
    } finally {
      this.#working.delete(runId);
      end();
    }
  }

  async #execute(run: Run, controller: AbortController): Promise<void> {
    const { record, signal } = run;
    const { spent } = record.progress;
    const { minutes } = LIMITS.turn;
    const started = Date.now();
    const timeUp = (): void => controller.abort(overBudget(`${minutes} minutes`));
    const timer = setTimeout(timeUp, minutes * 60_000 - spent.milliseconds);
    const error = await (this.#ownKind(record)?.answer(run) ?? work(run, run.assignment)).then(
      () => undefined,
      (thrown: unknown) => (signal.aborted && !(thrown instanceof Paused) ? signal.reason : thrown),
    );
    clearTimeout(timer);
    if (signal.reason === ERASED) return;
    spent.milliseconds += Date.now() - started;

    if (error === INTERRUPTED) return this.#interrupt(record);
    const { card } = record.progress;
    if (!card) {
      const outcome = this.#outcomeOf(error);
      return this.logs.append(record.conversationId, (trx, add) => finishRun(trx, add, record, outcome));
    }
    const { confirmId, reason, summary } = card;
    run.tell({ name: "state", data: { runId: record.id, state: "paused" } });
    run.tell({ name: "confirm", data: { runId: record.id, confirmId, reason, summary } });
    await run.commit({ state: "paused" });
  }

  #outcomeOf(error: unknown): Outcome {
    if (error === undefined) return { status: "completed" };
    if (error === STOPPED) return { status: "stopped" };
    if (error instanceof TurnFailure) return failed(error);
    if (error instanceof Refusal)
      return failed(new TurnFailure(error.status < 500 ? "forbidden" : "internal", error.message));
    this.#services().log.error({ err: error }, "A turn failed");
    return failed(new TurnFailure("internal", "Something went wrong on the server. Its log says more."));
  }
}
