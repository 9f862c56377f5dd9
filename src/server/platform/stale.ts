import { type Db, inBatches } from "./database.ts";

/**
 * Notes that what is derived from these pages or documents, such as the search index, is out of date.
 * It belongs in the transaction that changes them, so that a crash cannot lose the note.
 */
export async function markStale(trx: Db, ids: string[]): Promise<void> {
  const at = Date.now();
  // In one order for all, so that two transactions cannot each wait for a row of the other's.
  for (const batch of inBatches(ids.toSorted())) {
    await trx
      .insertInto("stale")
      .values(batch.map((id) => ({ id, mark: 1, at })))
      .onConflict((conflict) =>
        conflict.column("id").doUpdateSet((eb) => ({ mark: eb("stale.mark", "+", 1), at })),
      )
      .execute();
  }
}

/**
 * `markStale` for what the server itself has found out about pages, such as a file's text. Nobody changed
 * them, so their time of change moves on only by the millisecond that tells the index's copies apart.
 */
export async function markReread(trx: Db, ids: string[]): Promise<void> {
  for (const batch of inBatches(ids)) {
    await trx
      .insertInto("stale")
      .columns(["id", "mark", "at"])
      .expression(
        trx
          .selectFrom("pages")
          .select((eb) => ["id", eb.lit(1).as("mark"), eb("updatedAt", "+", eb.lit(1)).as("at")])
          .where("id", "in", batch),
      )
      .onConflict((conflict) =>
        conflict.column("id").doUpdateSet((eb) => ({ mark: eb("stale.mark", "+", 1) })),
      )
      .execute();
  }
}
