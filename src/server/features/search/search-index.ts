import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import type { Logger } from "pino";
import type { Bus } from "../../platform/bus.ts";
import { type Db, exclusively, inBatches, isPostgres } from "../../platform/database.ts";
import { outageOf } from "../../platform/outages.ts";
import { prepared } from "../../platform/prepared.ts";
import type { Settings } from "../../platform/settings.ts";
import type { Tables } from "../../platform/tables.ts";
import type { Batch } from "./indexing.ts";
import { Thread } from "./thread.ts";
import { Threads } from "./threads.ts";

/** Between passes the index rests ten times as long as the last one took, within these bounds. */
const REST_MS = { min: 1000, whileTyping: 5000, max: 15_000 };
const TIDY_PAGES = 2000;
const FAR_BEHIND = { pages: 2000, checkMs: 100 };

const anyStale = prepared((db) => db.selectFrom("stale").select("id").limit(sql.lit(1)));

/** Takes indexed rows out of `stale`, unless they were marked again meanwhile, and dates their pages. */
function acknowledge(db: Db, done: Tables["stale"][]): Promise<void> {
  const ids = done.map((row) => row.id);
  return exclusively(db, "tree", async (trx) => {
    await trx
      .updateTable("pages")
      .from("stale")
      .set((eb) => ({ updatedAt: eb.ref("stale.at") }))
      .whereRef("stale.id", "=", "pages.id")
      .where("stale.id", "in", ids)
      .execute();
    // A locked row is being marked again, and waiting for it could deadlock with that commit.
    const now = await trx
      .selectFrom("stale")
      .selectAll()
      .where("id", "in", ids)
      .$if(isPostgres(db), (query) => query.forUpdate().skipLocked())
      .execute();
    const name = ({ id, mark, at }: Tables["stale"]): string => `${id} ${mark} ${at}`;
    const indexed = new Set(done.map(name));
    const unchanged = now.filter((row) => indexed.has(name(row))).map((row) => row.id);
    if (unchanged.length > 0) await trx.deleteFrom("stale").where("id", "in", unchanged).execute();
  });
}

/** Keeps the index in step with the `stale` table. The main thread only ever does the bookkeeping. */
export class SearchIndex {
  /** Ranked searches. Patterns have a thread of their own, so that a slow one holds up none of these. */
  readonly queries: Threads;
  readonly patterns: Thread;
  readonly #indexing: Thread;
  readonly #db: Db;
  readonly #log: Logger;
  #checked = false;
  #closed = false;
  #sinceTidied = 0;
  #restMs = REST_MS.min;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor({ settings, db, bus, log }: { settings: Settings; db: Db; bus: Bus; log: Logger }) {
    this.queries = new Threads(settings);
    this.patterns = new Thread(settings);
    this.#indexing = new Thread(settings);
    this.#db = db;
    this.#log = log;
    // Every search catches up first, so there is no need to follow people's typing closely.
    bus.subscribe("edited", () => this.#schedule(Math.max(this.#restMs, REST_MS.whileTyping)), "here");
    bus.subscribe("tree", () => this.#schedule(), "here");
    bus.subscribe("files", () => this.#schedule(), "here");
    this.#schedule();
  }

  #schedule(delay = this.#restMs): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.catchUp().catch((err: unknown) => {
        if (!this.#closed) this.#log.error({ err }, "The search index could not be updated");
        if (outageOf(err)) this.#schedule(REST_MS.whileTyping);
      });
    }, delay).unref();
  }

  /** Resolves once all that was committed before is indexed, but for typing in long documents. */
  async catchUp(): Promise<void> {
    if (this.#checked && (await anyStale(this.#db)).length === 0) return;
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      const pass = this.#pass().catch((error: unknown) => {
        if (outageOf(error) !== "disk_full") throw error;
        // What was indexed before can still be searched.
        this.#schedule(REST_MS.whileTyping);
      });
      this.#running = pass.catch(() => {});
      return pass;
    });
    return this.#next;
  }

  /** `catchUp`, unless that would take long, as after a large import. False if it did not wait. */
  async catchUpUnlessFarBehind(): Promise<boolean> {
    const caughtUp = this.catchUp().then(() => true);
    for (;;) {
      let timer: NodeJS.Timeout | undefined;
      const impatient = new Promise<false>((resolve) => {
        timer = setTimeout(resolve, FAR_BEHIND.checkMs, false);
      });
      if (await Promise.race([caughtUp, impatient]).finally(() => clearTimeout(timer))) return true;
      if (
        await this.#db.selectFrom("stale").select("id").limit(1).offset(FAR_BEHIND.pages).executeTakeFirst()
      )
        return false;
    }
  }

  /** Goes through `stale` once, in order, so that it ends however fast people type. */
  async #pass(): Promise<void> {
    if (!this.#checked) {
      for (const rows of inBatches(await this.#indexing.run("findDrift"))) {
        await this.#db
          .insertInto("stale")
          .values(rows)
          .onConflict((conflict) => conflict.doNothing())
          .execute();
        await setImmediate();
      }
      this.#checked = true;
    }
    const start = performance.now();
    for (let afterId: string | undefined = ""; afterId !== undefined; ) {
      const { done, failures, deferred, ...next }: Batch = await this.#indexing.run("indexBatch", afterId);
      for (const failure of failures) this.#log.error(failure, "A page's text could not be indexed");
      if (done.length > 0) await acknowledge(this.#db, done);
      this.#sinceTidied += done.length;
      if (deferred) this.#schedule();
      afterId = next.afterId;
    }
    if (this.#sinceTidied > TIDY_PAGES) {
      this.#sinceTidied = 0;
      await this.#indexing.run("tidy");
    }
    this.#restMs = Math.min(REST_MS.max, Math.max(REST_MS.min, 10 * (performance.now() - start)));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await Promise.all([this.queries.close(), this.patterns.close(), this.#indexing.close()]);
    await this.#running;
  }
}
