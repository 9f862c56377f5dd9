import { setTimeout as sleep } from "node:timers/promises";
import { isOpen } from "../../../shared/turns.ts";
import type { Actor } from "../../access/actor.ts";
import { Refusal } from "../../platform/errors.ts";
import { repeat } from "../../platform/repeat.ts";
import type { Tool } from "../operation.ts";
import type { Services } from "../services.ts";
import { execute, INTERRUPTED, interrupt, STOPPED } from "./execute.ts";
import { type HeldRun, heldRuns, passRun, stalledQueues, takeNext } from "./holding.ts";
import type { OwnKind, RunKind } from "./kind.ts";
import { finishRun, type NewTurn, queueRun } from "./lifecycle.ts";
import { ConversationLogs } from "./log.ts";
import { findConversation, findRun, LOST, openRuns, type RunRecord } from "./records.ts";
import { Run } from "./run.ts";

const SWEEP_MS = 2000;
/** How often to look whether another node is done with a run. */
const POLL_MS = 100;

type RunKey = Pick<RunRecord, "id" | "conversationId">;

/** Works through each conversation's queue, one run at a time. The queues themselves are in the database. */
export class Runner {
  readonly logs: ConversationLogs;
  /** Every operation that an agent can be given. */
  tools: readonly Tool[] = [];
  #kinds: Record<string, RunKind | OwnKind> = {};
  readonly #services: () => Services;
  readonly #queues = new Map<string, Promise<void>>();
  readonly #working = new Map<string, { controller: AbortController; ended: Promise<void> }>();
  /** Runs that this node is taking, or undoing. */
  readonly #claimed = new Set<string>();
  #sweeping: ReturnType<typeof repeat> | undefined;
  #closed = false;
  #isOver = false;

  constructor(base: Pick<Services, "db" | "bus" | "log" | "node">, services: () => Services) {
    this.logs = new ConversationLogs(base);
    this.#services = services;
  }

  async start(tools: readonly Tool[], kinds: Record<string, RunKind | OwnKind>): Promise<void> {
    const { bus, log } = this.#services();
    this.#kinds = kinds;
    this.tools = tools;
    for (const topic of ["erased", "stop"] as const)
      bus.subscribe(topic, async () => void (await this.#obey()));
    await this.#sweep();
    const report = (err: unknown): void => log.error({ err }, "Abandoned turns could not be looked for");
    this.#sweeping = repeat(SWEEP_MS, () => this.#sweep(), report);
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

  /** Lets go of runs that are no longer this node's, and stops those that it is asked to. Gives all held runs. */
  async #obey(): Promise<HeldRun[]> {
    const { db, node } = this.#services();
    const working = [...this.#working];
    const held = await heldRuns(db);
    const own = new Map(held.filter(({ holder }) => holder === node.id).map((run) => [run.id, run]));
    for (const [id, { controller }] of working) {
      if (!own.has(id)) controller.abort(LOST);
      else if (own.get(id)?.stopping) controller.abort(STOPPED);
    }
    return held;
  }

  /** Ends what a dead node or an outage has left running, and goes on with what it has left waiting. */
  async #sweep(): Promise<void> {
    const { db, node } = this.#services();
    const isAbandoned = ({ id, holder, leased }: HeldRun): boolean =>
      holder === node.id ? !this.#working.has(id) && !this.#claimed.has(id) : leased === null;
    for (const { id, conversationId } of (await this.#obey()).filter(isAbandoned)) {
      await this.logs.append(conversationId, async (trx, add) => {
        if (!(await heldRuns(trx, id)).some(isAbandoned)) return;
        const run = await findRun(trx, id);
        if (run.state === "running") await interrupt(trx, add, run, this.#ownKind(run));
        else await passRun(trx, id, run.holder, null);
      });
    }
    for (const id of await stalledQueues(db)) if (!this.#queues.has(id)) void this.wake(id);
  }

  /** Starts no more runs, and resolves once those at work have ended or paused. */
  async drain(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#queues.values());
  }

  async close(): Promise<void> {
    const drained = this.drain();
    this.#isOver = true;
    for (const { controller } of this.#working.values()) controller.abort(INTERRUPTED);
    await Promise.all([drained, this.#sweeping?.stop()]);
  }

  /** Gives the run's id once the message is stored. */
  async send(conversationId: string, actor: Actor, turn: NewTurn): Promise<string> {
    const runId = await this.logs.append(conversationId, (trx, add) =>
      queueRun(trx, add, conversationId, actor, turn),
    );
    void this.wake(conversationId);
    return runId;
  }

  /** Works through a conversation's queue, unless another node is doing so. */
  wake(conversationId: string): Promise<void> {
    const next = (this.#queues.get(conversationId) ?? Promise.resolve())
      .then(async () => {
        while (await this.#runNext(conversationId));
      })
      .catch((err: unknown) => {
        if (err !== LOST) this.#services().log.error({ err }, "A turn could not be stored");
      })
      .finally(() => this.#queues.get(conversationId) === next && this.#queues.delete(conversationId));
    this.#queues.set(conversationId, next);
    return next;
  }

  /** Resolves when a run has ended or paused, on whichever node, or when this one stops. */
  async settle({ id, conversationId }: RunKey): Promise<void> {
    await this.wake(conversationId);
    while (!this.#closed && ["queued", "running"].includes((await findRun(this.#services().db, id)).state))
      await sleep(POLL_MS);
  }

  /** Resolves once the run has ended, whatever state it was in. */
  async stop({ id, conversationId }: RunKey): Promise<void> {
    for (;;) {
      const isRunning = await this.logs.append(conversationId, async (trx, add) => {
        const run = await findRun(trx, id);
        if (run.state !== "running" && isOpen(run.state))
          await finishRun(trx, add, run, { status: "stopped" });
        if (run.state === "running" && !run.stopping)
          await trx.updateTable("runs").set({ stopping: 1 }).where("id", "=", id).execute();
        return run.state === "running";
      });
      if (!isRunning) return;
      const working = this.#working.get(id);
      if (working) working.controller.abort(STOPPED);
      else this.#services().bus.tellOthers("stop", {});
      await (working?.ended ?? sleep(POLL_MS));
    }
  }

  /** Stops a conversation's open runs, the waiting ones first so that none begins meanwhile. */
  async stopAll(conversationId: string): Promise<void> {
    for (const id of (await openRuns(this.#services().db, conversationId)).reverse())
      await this.stop({ id, conversationId });
  }

  /** Runs work on a finished turn, such as its undo, that must not run twice at once. */
  async alone<T>(runId: string, task: () => Promise<T>): Promise<T> {
    const { db, node } = this.#services();
    const busy = new Refusal("conflict", "This turn is being undone already.");
    if (this.#claimed.has(runId)) throw busy;
    this.#claimed.add(runId);
    try {
      if (!(await passRun(db, runId, null, node.id))) throw busy;
      return await task().finally(() => passRun(db, runId, node.id, null));
    } finally {
      this.#claimed.delete(runId);
    }
  }

  /** False if there was nothing for this node to do. */
  async #runNext(conversationId: string): Promise<boolean> {
    if (this.#closed) return false;
    const services = this.#services();
    const controller = new AbortController();
    let runId = "";
    const run = await this.logs
      .append(conversationId, async (trx, add) => {
        const record = await takeNext(trx, add, conversationId, services.node.id);
        if (!record) return undefined;
        runId = record.id;
        this.#claimed.add(runId);
        return new Run(services, await findConversation(trx, conversationId), record, controller.signal);
      })
      .finally(() => this.#claimed.delete(runId));
    if (!run) return false;
    if (this.#isOver) controller.abort(INTERRUPTED);
    const executing = execute(run, controller, this.#ownKind(run.record));
    this.#working.set(runId, { controller, ended: executing.catch(() => {}) });
    await executing.finally(() => this.#working.delete(runId));
    return true;
  }
}
