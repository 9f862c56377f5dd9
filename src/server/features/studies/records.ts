import { type Db, inBatches } from "../../platform/database.ts";

const TOKEN_CAP = 1_000_000;

/** Gives new STUDY pages their rows, as drafts. Until one is given another, its link holds its page's id. */
export async function addStudies(trx: Db, pageIds: string[]): Promise<void> {
  const now = Date.now();
  const draft = { open: 0, metadata: "{}", tokenCap: TOKEN_CAP, createdAt: now, updatedAt: now } as const;
  for (const ids of inBatches(pageIds))
    await trx
      .insertInto("studies")
      .values(ids.map((id) => ({ id, configId: id, ...draft })))
      .execute();
}
