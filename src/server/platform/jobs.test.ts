import { once } from "node:events";
import { pino } from "pino";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { gate } from "../../../test/support/model.ts";
import { freshStorage } from "../../../test/support/storage.ts";
import { isPostgres, openDatabase } from "./database.ts";
import { newId } from "./ids.ts";
import { addJobs, type JobKind, Jobs } from "./jobs.ts";
import { migrate } from "./migrations/index.ts";
import { readSettings } from "./settings.ts";

const storage = await freshStorage();
const db = await openDatabase(readSettings(storage.dataDir, storage.env));
await migrate(db);
afterAll(async () => {
  await db.destroy();
  await storage.remove();
});

const rows = (kind: string) => db.selectFrom("jobs").selectAll().where("kind", "=", kind).execute();
const drained = (kind: string) => expect.poll(() => rows(kind)).toEqual([]);

async function worker(name: string, kind: Partial<JobKind> & Pick<JobKind, "run">) {
  const jobs = new Jobs(db, pino({ level: "silent" }));
  await jobs.start([{ name, concurrency: 2, batch: 10, attempts: 2, ...kind }]);
  jobs.wake(name);
  onTestFinished(() => jobs.close());
  return jobs;
}

it("runs each key once, within its batch and concurrency, however many nodes there are", async () => {
  const name = newId();
  const keys = Array.from({ length: 300 }, (_, index) => String(index));
  await addJobs(db, name, [...keys, ...keys]);
  const batches: string[][] = [];
  let most = 0;
  for (let nodes = isPostgres(db) ? 3 : 1; nodes > 0; nodes--) {
    let running = 0;
    await worker(name, {
      async run(batch) {
        most = Math.max(most, ++running);
        batches.push(batch);
        await new Promise(setImmediate);
        running--;
      },
    });
  }
  await drained(name);
  expect(batches.flat().sort()).toEqual(keys.sort());
  expect(Math.max(...batches.map(({ length }) => length))).toBe(10);
  expect(most).toBeLessThanOrEqual(2);
});

it("runs nothing that was rolled back or is not due", async () => {
  const name = newId();
  const undone = db.transaction().execute(async (trx) => {
    await addJobs(trx, name, ["undone"]);
    throw new Error("Rolled back");
  });
  await expect(undone).rejects.toThrow("Rolled back");
  await addJobs(db, name, ["later"], Date.now() + 3_600_000);
  await addJobs(db, name, ["now"]);
  const ran: string[] = [];
  await worker(name, { run: async (keys) => void ran.push(...keys) });
  await expect.poll(() => rows(name)).toMatchObject([{ key: "later" }]);
  expect(ran).toEqual(["now"]);
});

it("runs a job that is added while it runs once more, afterwards", async () => {
  const name = newId();
  const held = gate();
  const ran: string[] = [];
  await addJobs(db, name, ["a"]);
  const jobs = await worker(name, {
    async run(keys) {
      ran.push(...keys);
      if (keys.includes("a")) await held.opened;
    },
  });
  await expect.poll(() => ran).toEqual(["a"]);
  await addJobs(db, name, ["a", "b"]);
  jobs.wake(name);
  await expect.poll(() => ran).toEqual(["a", "b"]);
  held.open();
  await drained(name);
  expect(ran).toEqual(["a", "b", "a"]);
});

it("gives up on a failing key alone", async () => {
  const name = newId();
  const outcomes: string[] = [];
  await addJobs(db, name, ["a", "bad", "c"]);
  await worker(name, {
    async run(keys) {
      if (keys.includes("bad")) throw new Error("Broken");
      outcomes.push(...keys);
    },
    giveUp: async (key, error) => void outcomes.push(`${key} ${error}`),
  });
  await drained(name);
  expect(outcomes.sort()).toEqual(["a", "bad Error: Broken", "c"]);
});

it("keeps a job that a shutdown interrupts, without counting the try", async () => {
  const name = newId();
  const started = gate();
  await addJobs(db, name, ["a"]);
  const jobs = await worker(name, {
    async run(_keys, signal) {
      started.open();
      await once(signal, "abort");
      signal.throwIfAborted();
    },
  });
  await started.opened;
  await jobs.close();
  expect(await rows(name)).toMatchObject([{ attempts: 0, leaseUntil: 0 }]);
});

it("takes over a dead process's jobs, but for one that has brought it down every time", async () => {
  const name = newId();
  const left = { kind: name, runAt: 0, mark: 1, leaseUntil: Date.now() - 1 };
  await db
    .insertInto("jobs")
    .values([
      { ...left, key: "once", attempts: 1 },
      { ...left, key: "always", attempts: 2 },
    ])
    .execute();
  const outcomes: string[] = [];
  await worker(name, {
    run: async (keys) => void outcomes.push(`ran ${keys}`),
    giveUp: async (key) => void outcomes.push(`gave up ${key}`),
  });
  await drained(name);
  expect(outcomes.sort()).toEqual(["gave up always", "ran once"]);
});

it("never deadlocks with requests that add the same jobs in another order", async () => {
  const name = newId();
  const keys = Array.from({ length: 10 }, (_, index) => String(index));
  const jobs = await worker(name, { run: async () => {} });
  for (let round = 0; round < 30; round++) {
    await db.transaction().execute(async (trx) => {
      for (const key of keys.reverse()) await addJobs(trx, name, [key]);
    });
    jobs.wake(name);
  }
  await drained(name);
});
