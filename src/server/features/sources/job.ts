import { addJobs, type JobKind } from "../../platform/jobs.ts";
import type { Context } from "../operation.ts";
import type { Services } from "../services.ts";
import { reasonOf } from "./origin.ts";
import { SCAN, type SourceRow } from "./read.ts";
import { detachSource } from "./remove.ts";
import { scanSource } from "./scan.ts";

const RESCAN_MS = 15 * 60_000;
/** A source that takes long to scan is left alone this many times as long. */
const REST_FACTOR = 10;

/** Scans a source and plans its next scan, or detaches it. Being one job, the two never overlap. */
export function scanJob(services: Services): JobKind {
  const { db } = services;
  const load = (id: string): Promise<SourceRow | undefined> =>
    db.selectFrom("sources").selectAll().where("id", "=", id).executeTakeFirst();

  /** Ends a scan. If another scan or detaching was asked for meanwhile, that job is due already. */
  const conclude = (id: string, outcome: Partial<SourceRow>, restMs: number): Promise<void> =>
    db.transaction().execute(async (trx) => {
      const ended = trx
        .updateTable("sources")
        .set(outcome)
        .where("id", "=", id)
        .where("state", "=", "scanning");
      if (await ended.returning("id").executeTakeFirst()) await addJobs(trx, SCAN, [id], Date.now() + restMs);
    });

  async function scan(context: Context, source: SourceRow, signal: AbortSignal): Promise<void> {
    const { id } = source;
    const began = Date.now();
    await db
      .updateTable("sources")
      .set({ state: "scanning" })
      .where("id", "=", id)
      .where("state", "!=", "detaching")
      .execute();
    const goOn = async (): Promise<void> => {
      signal.throwIfAborted();
      const now = await db
        .selectFrom("sources")
        .leftJoin("pages", "pages.id", "sources.folderId")
        .select(["state", "folderId", "trashedAt"])
        .where("sources.id", "=", id)
        .executeTakeFirst();
      if (!now || now.state === "detaching") throw new Error("It is being detached.");
      if (!now.folderId) throw new Error("Its folder here was deleted. Detach it, and attach it again.");
      if (now.trashedAt !== null) throw new Error("Its folder here is in the trash. Restore that to go on.");
    };
    const outcome = await scanSource(context, source, signal, goOn).then(
      (problems) => ({
        state: "done" as const,
        error: null,
        problems: JSON.stringify(problems),
        scannedAt: Date.now(),
      }),
      (error: unknown) => ({ state: "failed" as const, error: reasonOf(error) }),
    );
    signal.throwIfAborted();
    await conclude(
      id,
      outcome,
      Math.max(RESCAN_MS, source.scannedAt ? (Date.now() - began) * REST_FACTOR : 0),
    );
  }

  return {
    name: SCAN,
    concurrency: 2,
    batch: 1,
    attempts: 10,
    async run([id = ""], signal) {
      const source = await load(id);
      if (!source) return;
      // Its pages are recorded as the attaching admin's, whose present rights do not matter.
      const author = { id: source.createdBy, name: "", kind: "person" } as const;
      const context = { ...services, actor: { userId: author.id, author, rights: new Map() } };
      await (source.state === "detaching" ? detachSource : scan)(context, source, signal);
    },
    giveUp: (id, error) => conclude(id, { state: "failed", error: reasonOf(error) }, RESCAN_MS),
  };
}
