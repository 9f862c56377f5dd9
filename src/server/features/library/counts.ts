// Counts over a whole bucket. They run in a search thread, since in a large one they would hold up typing.
import type { IndexingProgress } from "../../../shared/file-details.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { type Rights, visible } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import type { Store } from "../search/store.ts";

const FAILURES_SHOWN = 200;

export const filesIn = (db: Db, rights: Rights, bucketId: string) =>
  db
    .selectFrom("fileInfo")
    .innerJoin("pages", "pages.id", "fileInfo.pageId")
    .where("driveId", "=", bucketId)
    .where("trashedAt", "is", null)
    .where(visible(rights));

export async function countIndexed(
  { db }: Store,
  rights: Rights,
  bucketId: string,
): Promise<Pick<IndexingProgress, "total" | "waiting" | "done" | "failed"> & { failingIds: string[] }> {
  const files = filesIn(db, rights, bucketId);
  const counts = await files
    .select((eb) => [
      "state",
      eb.fn.countAll<number>().as("count"),
      eb.fn.count<number>("error").as("errors"),
    ])
    .groupBy("state")
    .execute();
  const progress = { total: 0, waiting: 0, done: 0, failed: 0 };
  for (const { state, count } of counts) {
    progress[state] = count;
    progress.total += count;
  }
  const failing = counts.some(({ errors }) => errors > 0)
    ? await files
        .select("id")
        .where("error", "is not", null)
        .orderBy("title")
        .orderBy("id")
        .limit(FAILURES_SHOWN)
        .execute()
    : [];
  return { ...progress, failingIds: failing.map(({ id }) => id) };
}

/** The most used tags, and the scopes that they were counted in. */
export async function countTags(
  { db }: Store,
  rights: Rights,
  bucketId: string,
): Promise<{ tags: { tag: string; count: number }[]; scopeIds: string[] }> {
  const tagged = filesIn(db, rights, bucketId).innerJoin("fileTags", "fileTags.pageId", "pages.id");
  const tags = await tagged
    .select((eb) => ["tag", eb.fn.countAll<number>().as("count")])
    .groupBy("tag")
    .orderBy("count", "desc")
    .orderBy("tag")
    .limit(LIMITS.listItems)
    .execute();
  const scopes = await tagged.select("scopeId").distinct().execute();
  return { tags, scopeIds: scopes.map(({ scopeId }) => scopeId) };
}
