import type { Db } from "../../platform/database.ts";
import { newId } from "../../platform/ids.ts";

/** A hold is a row of `blobs` with no bytes, so one that its process left behind lapses and is swept. */
const HOLD = "hold:";
const LEASE_MS = 10 * 60_000;

/**
 * Whether a backup is copying blobs. A sweep asks after it has chosen what to remove: a backup that begins
 * later finds those blobs let go, and does not need them.
 */
export async function blobsAreHeld(db: Db): Promise<boolean> {
  const hold = await db
    .selectFrom("blobs")
    .select("key")
    .where("pageId", "is", null)
    .where("keepUntil", ">", Date.now())
    .where("key", "like", `${HOLD}%`)
    .limit(1)
    .executeTakeFirst();
  return hold !== undefined;
}

/** Keeps every node from removing any blob that is in use when `work` begins, until it ends. */
export async function holdingBlobs<T>(db: Db, work: () => Promise<T>): Promise<T> {
  const key = HOLD + newId();
  const lease = (): { keepUntil: number } => ({ keepUntil: Date.now() + LEASE_MS });
  await db
    .insertInto("blobs")
    .values({ key, ...lease() })
    .execute();
  // Failures here cost nothing by themselves: a blob that goes too soon fails the work, and a hold lapses.
  const renewing = setInterval(() => {
    db.updateTable("blobs")
      .set(lease())
      .where("key", "=", key)
      .execute()
      .catch(() => {});
  }, LEASE_MS / 10);
  try {
    return await work();
  } finally {
    clearInterval(renewing);
    await db
      .deleteFrom("blobs")
      .where("key", "=", key)
      .execute()
      .catch(() => {});
  }
}

export async function dropHolds(db: Db): Promise<void> {
  await db.deleteFrom("blobs").where("key", "like", `${HOLD}%`).execute();
}
