import type { Logger } from "pino";
import { type Db, exclusively, inBatches, isPostgres } from "./database.ts";
import type { Tables } from "./tables.ts";

/** Durable background work. A job is only a key, such as a page's id: its handler reads the present state. */
export interface JobKind {
  name: string;
  /** How many calls of `run` go on at once, and how many keys each gets. */
  concurrency: number;
  batch: number;
  /** Tries before `giveUp`, a crash counting as one. After a failure each key is tried alone. */
  attempts: number;
  /** May run twice for one job, after a crash. `signal` is aborted when the server stops. */
  run(keys: string[], signal: AbortSignal): Promise<void>;
  giveUp?(key: string, error: unknown): Promise<void>;
}

type Job = Tables["jobs"];

const LEASE_MS = 15_000;
const POLL_MS = 1000;
const backOff = (attempts: number): number => Math.min(500 * 4 ** (attempts - 1), 10 * 60_000);

/**
 * Asks for these keys to be worked on, in the transaction that makes it necessary. A key that is waiting is
 * moved to `runAt`; one that is running runs again afterwards. Call `jobs.wake` after the commit to save a poll.
 */
export async function addJobs(trx: Db, kind: string, keys: string[], runAt = Date.now()): Promise<void> {
  for (const batch of inBatches([...new Set(keys)])) {
    await trx
      .insertInto("jobs")
      .values(batch.map((key) => ({ kind, key, runAt, mark: 1, attempts: 0, leaseUntil: 0 })))
      .onConflict((conflict) =>
        conflict
          .columns(["kind", "key"])
          .doUpdateSet((eb) => ({ runAt, attempts: 0, mark: eb("jobs.mark", "+", 1) })),
      )
      .execute();
  }
}

/** Works through the jobs of one kind. */
class Lane {
  readonly #db: Db;
  readonly #log: Logger;
  readonly #kind: JobKind;
  readonly #signal: AbortSignal;
  readonly #workers = new Set<Promise<void>>();

  constructor(db: Db, log: Logger, kind: JobKind, signal: AbortSignal) {
    this.#db = db;
    this.#log = log;
    this.#kind = kind;
    this.#signal = signal;
  }

  wake(): void {
    if (this.#signal.aborted || this.#workers.size >= this.#kind.concurrency) return;
    const worker = this.#work()
      .catch((err: unknown) => this.#log.error({ err, kind: this.#kind.name }, "Jobs could not be stored"))
      .finally(() => this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  async idle(): Promise<void> {
    await Promise.all(this.#workers);
  }

  async #work(): Promise<void> {
    while (!this.#signal.aborted && (await this.#due(this.#db, 1)).length > 0) {
      const jobs = await this.#claim();
      if (jobs.length === 0) return;
      this.wake();
      await this.#run(jobs);
      // SQLite's queries never leave the microtask queue, so a long backlog would starve every socket.
      await new Promise(setImmediate);
    }
  }

  #due(db: Db, limit: number): Promise<Job[]> {
    const now = Date.now();
    return db
      .selectFrom("jobs")
      .selectAll()
      .where("kind", "=", this.#kind.name)
      .where("runAt", "<=", now)
      .where("leaseUntil", "<=", now)
      .orderBy("runAt")
      .limit(limit)
      .execute();
  }

  #change(db: Db, jobs: Job[]) {
    const keys = jobs.map(({ key }) => key);
    return db.updateTable("jobs").where("kind", "=", this.#kind.name).where("key", "in", keys);
  }

  #claim(): Promise<Job[]> {
    return exclusively(this.#db, `jobs ${this.#kind.name}`, async (trx) => {
      const due = await this.#due(trx, this.#kind.batch);
      const jobs = due[0]?.attempts ? due.slice(0, 1) : due.filter(({ attempts }) => attempts === 0);
      if (jobs.length === 0) return jobs;
      await this.#change(trx, jobs)
        .set((eb) => ({ leaseUntil: Date.now() + LEASE_MS, attempts: eb("attempts", "+", 1) }))
        .execute();
      return jobs;
    });
  }

  async #run(jobs: Job[]): Promise<void> {
    const kind = this.#kind;
    const attempt = (jobs[0]?.attempts ?? 0) + 1;
    const keys = jobs.map(({ key }) => key);
    const renewing = setInterval(() => {
      const lease = { leaseUntil: Date.now() + LEASE_MS };
      this.#change(this.#db, jobs)
        .set(lease)
        .execute()
        .catch((err: unknown) => this.#log.error({ err }, "A job's lease could not be renewed"));
    }, LEASE_MS / 3);
    try {
      if (attempt > kind.attempts) throw new Error("The server stopped each time that it worked on this.");
      await kind.run(keys, this.#signal);
      await this.#release(jobs, "done");
    } catch (err) {
      if (this.#signal.aborted) return await this.#release(jobs, { attempts: attempt - 1 });
      if (attempt < kind.attempts) return await this.#release(jobs, { runAt: Date.now() + backOff(attempt) });
      if (!kind.giveUp) this.#log.error({ err, kind: kind.name, keys }, "A job failed");
      for (const key of keys) await kind.giveUp?.(key, err);
      await this.#release(jobs, "done");
    } finally {
      clearInterval(renewing);
    }
  }

  /** The outcome holds only for jobs that were not added again meanwhile. */
  #release(jobs: Job[], outcome: "done" | Partial<Job>): Promise<void> {
    return this.#db.transaction().execute(async (trx) => {
      for (const { kind, key, mark } of jobs) {
        const job = { kind, key, mark };
        await (outcome === "done"
          ? trx.deleteFrom("jobs").where((eb) => eb.and(job))
          : trx
              .updateTable("jobs")
              .set(outcome)
              .where((eb) => eb.and(job))
        ).execute();
      }
      await this.#change(trx, jobs).set({ leaseUntil: 0 }).execute();
    });
  }
}

export class Jobs {
  readonly #db: Db;
  readonly #log: Logger;
  readonly #lanes = new Map<string, Lane>();
  readonly #stopping = new AbortController();
  #poll: NodeJS.Timeout | undefined;

  constructor(db: Db, log: Logger) {
    this.#db = db;
    this.#log = log;
  }

  async start(kinds: JobKind[]): Promise<void> {
    // Only one server can have a SQLite database, so every lease in it is a dead process's.
    if (!isPostgres(this.#db))
      await this.#db.updateTable("jobs").set({ leaseUntil: 0 }).where("leaseUntil", ">", 0).execute();
    for (const kind of kinds)
      this.#lanes.set(kind.name, new Lane(this.#db, this.#log, kind, this.#stopping.signal));
    this.#poll = setInterval(() => {
      for (const lane of this.#lanes.values()) lane.wake();
    }, POLL_MS).unref();
  }

  wake(kind: string): void {
    this.#lanes.get(kind)?.wake();
  }

  async close(): Promise<void> {
    clearInterval(this.#poll);
    this.#stopping.abort();
    await Promise.all([...this.#lanes.values()].map((lane) => lane.idle()));
  }
}
