/** Which node has which run. A run is held for as long as its node's lease lasts. */
import type { Db } from "../../platform/database.ts";
import type { Add } from "./log.ts";
import { parseRun, type RunRecord } from "./records.ts";

/** Gives a conversation's next run to `holder`, unless one is running anywhere. Call it inside an append. */
export async function takeNext(
  trx: Db,
  add: Add,
  conversationId: string,
  holder: string,
): Promise<RunRecord | undefined> {
  const row = await trx
    .selectFrom("runs")
    .selectAll()
    .where("state", "in", ["running", "queued"])
    .where("conversationId", "=", conversationId)
    .orderBy("state", "desc")
    .orderBy("seq")
    .limit(1)
    .executeTakeFirst();
  if (row?.state !== "queued") return undefined;
  await trx.updateTable("runs").set({ state: "running", holder }).where("id", "=", row.id).execute();
  add({ name: "state", data: { runId: row.id, state: "running" } });
  return parseRun({ ...row, state: "running", holder });
}

export interface HeldRun extends Pick<RunRecord, "id" | "conversationId" | "holder" | "stopping"> {
  /** Its holder, if that has a lease. A server on SQLite has none. */
  leased: string | null;
}

export function heldRuns(db: Db, only?: string): Promise<HeldRun[]> {
  return db
    .selectFrom("runs")
    .leftJoin("nodes", "nodes.id", "runs.holder")
    .select(["runs.id", "conversationId", "holder", "stopping", "nodes.id as leased"])
    .where("holder", "is not", null)
    .$if(only !== undefined, (query) => query.where("runs.id", "=", only ?? ""))
    .execute();
}

/** Conversations in which a run waits and none is running. */
export async function stalledQueues(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom("runs")
    .select("conversationId")
    .where("state", "in", ["running", "queued"])
    .groupBy("conversationId")
    .having((eb) => eb(eb.fn.max("state"), "=", "queued"))
    .execute();
  return rows.map(({ conversationId }) => conversationId);
}

/** Takes a run that nobody holds, or with a null `holder` frees it. False if it was not `from`'s. */
export async function passRun(
  db: Db,
  id: string,
  from: string | null,
  holder: string | null,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("runs")
    .set({ holder })
    .where("id", "=", id)
    .where("holder", from === null ? "is" : "=", from)
    .executeTakeFirst();
  return numUpdatedRows > 0;
}
