import { OUTAGE_RETRY_MS } from "../../../shared/outages.ts";
import { inBatches } from "../../platform/database.ts";
import { addJobs } from "../../platform/jobs.ts";
import { outageOf } from "../../platform/outages.ts";
import type { Services } from "../services.ts";

/** The key of the job that drops the vectors of texts which are gone. */
export const PRUNE = "prune";

const GATHER_MS = 500;
/** How long a document must be left alone before it is sent. */
const PAUSE_MS = 5000;

export interface Watcher {
  start(): Promise<void>;
  edited(documentIds: string[]): void;
  close(): Promise<void>;
}

/** Turns changes into `embed` jobs. What a crash loses here is found at the next start, when every drive is looked at. */
export function watchChanges({ db, bus, jobs, log }: Services): Watcher {
  let changes = { all: false, erased: false, driveIds: new Set<string>(), documentIds: new Set<string>() };
  let timer: NodeJS.Timeout | undefined;
  let queuing = Promise.resolve();
  let closed = false;

  async function queue({ all, erased, driveIds, documentIds }: typeof changes): Promise<void> {
    if (erased && (await db.selectFrom("embeddings").select("hash").limit(1).executeTakeFirst()))
      await addJobs(db, "embed", [PRUNE]);
    const on = (await db.selectFrom("drives").select("id").where("intelligence", "=", 1).execute()).map(
      ({ id }) => id,
    );
    if (on.length === 0) return;
    for (const ids of inBatches([...documentIds])) {
      const pages = await db
        .selectFrom("pages")
        .select("id")
        .where("id", "in", ids)
        .where("driveId", "in", on)
        .execute();
      await addJobs(
        db,
        "embed",
        pages.map(({ id }) => id),
        Date.now() + PAUSE_MS,
      );
    }
    // A drive whose model is failing keeps to its waits, however much changes in it.
    const failing = all
      ? []
      : await db
          .selectFrom("jobs")
          .select("key")
          .where("kind", "=", "embed")
          .where("attempts", ">", 0)
          .where("runAt", ">", Date.now())
          .execute();
    await addJobs(
      db,
      "embed",
      on.filter((id) => (all || driveIds.has(id)) && !failing.some(({ key }) => key === id)),
    );
    jobs.wake("embed");
  }

  function note(change: () => void): void {
    if (closed) return;
    change();
    timer ??= setTimeout(() => {
      const gathered = changes;
      changes = { all: false, erased: false, driveIds: new Set(), documentIds: new Set() };
      timer = undefined;
      queuing = queuing
        .then(() => queue(gathered))
        .catch((err: unknown) => {
          log.error({ err }, "Embedding could not be queued");
          if (outageOf(err)) setTimeout(start, OUTAGE_RETRY_MS).unref();
        });
    }, GATHER_MS);
  }

  const edited = (documentIds: string[]): void =>
    note(() => {
      for (const id of documentIds) changes.documentIds.add(id);
    });
  bus.subscribe("edited", ({ documentIds }) => edited(documentIds), "here");
  for (const topic of ["tree", "files"] as const)
    bus.subscribe(topic, ({ driveId }) => note(() => changes.driveIds.add(driveId)), "here");
  // A drive's switches are told of as a change of access.
  for (const topic of ["models", "access"] as const)
    bus.subscribe(topic, () => note(() => Object.assign(changes, { all: true })), "here");
  bus.subscribe("erased", () => note(() => Object.assign(changes, { erased: true })), "here");
  const start = async (): Promise<void> => note(() => Object.assign(changes, { all: true, erased: true }));
  // A node that has died leaves every topic in doubt, and took with it what it had gathered.
  bus.onMissed(["files"], start);
  return {
    edited,
    start,
    close() {
      closed = true;
      clearTimeout(timer);
      return queuing;
    },
  };
}
