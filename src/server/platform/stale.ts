import { type Db, inBatches } from "./database.ts";

/**
 * Notes that what is derived from these pages or documents, such as the search index, is out of date.
 * It belongs in the transaction that changes them, so that a crash cannot lose the note.
 */
export async function markStale(trx: Db, ids: string[]): Promise<void> {
  const at = Date.now();
  for (const batch of inBatches(ids)) {
    await trx
      .insertInto("stale")
      .values(batch.map((id) => ({ id, mark: 1, at })))
      .onConflict((conflict) =>
        conflict.column("id").doUpdateSet((eb) => ({ mark: eb("stale.mark", "+", 1), at })),
      )
      .execute();
  }
}
