import type { Expression, ExpressionBuilder, SelectQueryBuilder, SqlBool } from "kysely";
import type { Logger } from "pino";
import { OUTAGE_RETRY_MS } from "../../shared/outages.ts";
import { type Db, exclusively, inBatches, isPostgres } from "./database.ts";
import { outageOf } from "./outages.ts";
import type { Tables } from "./tables.ts";

/** Durable background work. A job is only a key, such as a page's id: its handler reads the present state. */
export interface JobKind {
  name: string;
  /** How many calls of `run` go on at once, and how many keys each gets. */
  concurrency: number;
  batch: number;
  /** Tries before `giveUp`, a crash counting as one. After a failure each key is tried alone. */
  attempts: number;
  /** May run twice for one job, after a crash. When the server stops, `signal` is aborted: throw then, to keep the job. */
  run(keys: string[], signal: AbortSignal): Promise<void>;
  giveUp?(key: string, error: unknown): Promise<void>;
  /** Called as the server starts, and once its last job has ended. */
  start?(): Promise<void>;
  close?(): Promise<void>;
}

type Job = Tables["jobs"];
type Outcome = "done" | Partial<Pick<Job, "attempts" | "runAt">>;

const among =
  ({ name }: JobKind, jobs: Job[]) =>
  (eb: ExpressionBuilder<Tables, "jobs">): Expression<SqlBool> =>
    eb("kind", "=", name).and(
      "key",
      "in",
      jobs.map(({ key }) => key),
    );

const LEASE_MS = 15_000;
const POLL_MS = 1000;
const backOff = (attempts: number): number => Math.min(500 * 4 ** (attempts - 1), 10 * 60_000);

/**
 * Asks for these keys to be worked on, in the transaction that makes it necessary. A key that is waiting is
 * moved to `runAt`; one that is running runs again afterwards. Call `jobs.wake` after the commit to save a poll.
 */
export async function addJobs(trx: Db, kind: string, keys: string[], runAt = Date.now()): Promise<void> {
  for (const batch of inBatches([...new Set(keys)].sort())) {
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

  async close(): Promise<void> {
    await Promise.all(this.#workers);
    await this.#kind.close?.();
  }

  async #work(): Promise<void> {
    while (!this.#signal.aborted && (await this.#due(this.#db, 1).execute()).length > 0) {
      const jobs = await this.#claim();
      if (jobs.length === 0) return;
      this.wake();
      await this.#run(jobs);
      // SQLite's queries never leave the microtask queue, so a long backlog would starve every socket.
      await new Promise(setImmediate);
    }
  }

  #due(db: Db, limit: number): SelectQueryBuilder<Tables, "jobs", Job> {
    const now = Date.now();
    return db
      .selectFrom("jobs")
      .selectAll()
      .where("kind", "=", this.#kind.name)
      .where("runAt", "<=", now)
      .where("leaseUntil", "<=", now)
      .orderBy("runAt")
      .limit(limit);
  }

  /**
   * Locks those of these jobs that nobody else has locked, or with `wait` all. On PostgreSQL, waiting for one row
   * while holding another could deadlock with a request that is adding the same jobs, and fail that request.
   */
  #lock(trx: Db, jobs: Job[], wait = false): Promise<Job[]> {
    return trx
      .selectFrom("jobs")
      .selectAll()
      .where(among(this.#kind, jobs))
      .$if(isPostgres(trx), (query) => (wait ? query.forUpdate() : query.forUpdate().skipLocked()))
      .execute();
  }

  #claim(): Promise<Job[]> {
    return exclusively(this.#db, `jobs ${this.#kind.name}`, async (trx) => {
      const due = await this.#due(trx, this.#kind.batch)
        .$if(isPostgres(trx), (query) => query.forUpdate().skipLocked())
        .execute();
      const jobs = due[0]?.attempts ? due.slice(0, 1) : due.filter(({ attempts }) => attempts === 0);
      if (jobs.length === 0) return jobs;
      await trx
        .updateTable("jobs")
        .set((eb) => ({ leaseUntil: Date.now() + LEASE_MS, attempts: eb("attempts", "+", 1) }))
        .where(among(this.#kind, jobs))
        .execute();
      return jobs;
    });
  }

  #renew(jobs: Job[]): Promise<void> {
    return this.#db.transaction().execute(async (trx) => {
      const held = (await this.#lock(trx, jobs)).filter(({ leaseUntil }) => leaseUntil > 0);
      if (held.length === 0) return;
      await trx
        .updateTable("jobs")
        .set({ leaseUntil: Date.now() + LEASE_MS })
        .where(among(this.#kind, held))
        .execute();
    });
  }

  async #attempt(jobs: Job[]): Promise<Outcome> {
    const kind = this.#kind;
    const attempt = (jobs[0]?.attempts ?? 0) + 1;
    const keys = jobs.map(({ key }) => key);
    try {
      if (attempt > kind.attempts) throw new Error("The server stopped each time that it worked on this.");
      await kind.run(keys, this.#signal);
    } catch (err) {
      if (this.#signal.aborted) return { attempts: attempt - 1 };
      // However long an outage lasts, it is not the job's failure.
      if (outageOf(err)) return { attempts: attempt - 1, runAt: Date.now() + OUTAGE_RETRY_MS };
      if (attempt < kind.attempts) {
        this.#log.info({ err, kind: kind.name, keys }, "A job will be tried again");
        return { runAt: Date.now() + backOff(attempt) };
      }
      if (!kind.giveUp) this.#log.error({ err, kind: kind.name, keys }, "A job failed");
      for (const key of keys) await kind.giveUp?.(key, err);
    }
    return "done";
  }

  async #run(jobs: Job[]): Promise<void> {
    const renewing = setInterval(() => {
      this.#renew(jobs).catch((err: unknown) =>
        this.#log.error({ err }, "A job's lease could not be renewed"),
      );
    }, LEASE_MS / 3);
    const outcome = await this.#attempt(jobs).finally(() => clearInterval(renewing));
    const released = await this.#release(jobs, outcome);
    for (const job of jobs) if (!released.has(job.key)) await this.#release([job], outcome);
    if (outcome !== "done" && outcome.runAt)
      setTimeout(() => this.wake(), outcome.runAt - Date.now() + 1).unref();
  }

  /** The outcome holds only for jobs that were not added again meanwhile. Gives the keys that it got to. */
  #release(jobs: Job[], outcome: Outcome): Promise<Set<string>> {
    return this.#db.transaction().execute(async (trx) => {
      const marks = new Map(jobs.map(({ key, mark }) => [key, mark]));
      const rows = await this.#lock(trx, jobs, jobs.length === 1);
      const same = rows.filter(({ key, mark }) => marks.get(key) === mark);
      const again = rows.filter(({ key, mark }) => marks.get(key) !== mark);
      const free = trx.updateTable("jobs").set({ leaseUntil: 0 });
      if (again.length > 0) await free.where(among(this.#kind, again)).execute();
      if (same.length > 0 && outcome === "done")
        await trx.deleteFrom("jobs").where(among(this.#kind, same)).execute();
      if (same.length > 0 && outcome !== "done")
        await free.set(outcome).where(among(this.#kind, same)).execute();
      return new Set(rows.map(({ key }) => key));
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
    for (const kind of kinds) await kind.start?.();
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
    await Promise.all([...this.#lanes.values()].map((lane) => lane.close()));
  }
}
