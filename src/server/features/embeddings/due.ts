import type { EmbeddingProgress } from "../../../shared/file-details.ts";
import type { Tables } from "../../platform/tables.ts";
import { bodyOf, inReach, type Reach, type Store, storedTexts, withIndex } from "../search/store.ts";
import { type Chunk, chunksOf } from "./chunks.ts";

/** What the embedding job asks of a search thread. */

export type Chunked = Pick<Tables["pages"], "id" | "driveId" | "scopeId"> & {
  stamp: number;
  chunks: Chunk[];
};

const EMBEDDED = ["DOCUMENT", "FILE"] as const;

const sendable = ({ db }: Store) =>
  withIndex(db)
    .selectFrom("pages")
    .innerJoin("drives", "drives.id", "pages.driveId")
    .innerJoin("searchPages", "searchPages.id", "pages.id")
    .where("drives.intelligence", "=", 1)
    .where("pages.trashedAt", "is", null)
    .where("pages.type", "in", EMBEDDED);

/** The pages whose present text this model has not embedded: those of a drive, or just the one. */
export async function duePages(store: Store, model: string, key: string, limit: number): Promise<string[]> {
  const isDrive = await store.db.selectFrom("drives").select("id").where("id", "=", key).executeTakeFirst();
  const rows = await sendable(store)
    .leftJoin("embeddedPages as done", (join) =>
      join.onRef("done.pageId", "=", "pages.id").on("done.model", "=", model),
    )
    .select("pages.id")
    .where(isDrive ? "pages.driveId" : "pages.id", "=", key)
    .where((eb) => eb(eb.fn.coalesce("done.stamp", eb.lit(-1)), "!=", eb.ref("searchPages.stamp")))
    .where("pages.id", "not in", (eb) =>
      eb.selectFrom("fileInfo").select("pageId").where("state", "=", "waiting"),
    )
    // One that is being typed in has a job of its own, which waits for a pause.
    .where("pages.id", "not in", (eb) =>
      eb.selectFrom("jobs").select("key").where("kind", "=", "embed").where("key", "!=", key),
    )
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** Those of these pages that may still be sent. */
export async function chunkPages(store: Store, ids: string[]): Promise<Chunked[]> {
  const pages = await sendable(store)
    .select(["pages.id", "pages.driveId", "pages.scopeId", "searchPages.num", "searchPages.stamp"])
    .where("pages.id", "in", ids)
    .execute();
  const chunked: Chunked[] = [];
  for (const { num, ...page } of pages) {
    const text = (await storedTexts(store.db, [num])).get(num) ?? "\n";
    chunked.push({ ...page, chunks: chunksOf(text.slice(0, text.indexOf("\n")), bodyOf(text)) });
  }
  return chunked;
}

/** The hashes of texts that no page has any more. */
export async function unusedHashes({ db }: Store): Promise<string[]> {
  const rows = await db
    .selectFrom("embeddings")
    .select("hash")
    .except(db.selectFrom("pageChunks").select("hash"))
    .execute();
  return rows.map(({ hash }) => hash);
}

export async function embeddingCounts(
  { db }: Store,
  model: string,
  reach: Omit<Reach, "limit">,
): Promise<EmbeddingProgress> {
  const rows = await db
    .selectFrom("pages")
    .leftJoin("embeddedPages as done", (join) =>
      join.onRef("done.pageId", "=", "pages.id").on("done.model", "=", model),
    )
    .select((eb) => [
      eb.case().when("done.stamp", "=", eb.ref("pages.updatedAt")).then(1).else(0).end().as("isCurrent"),
      "done.error",
      eb.fn.countAll<number>().as("count"),
    ])
    .where(inReach(reach))
    .where("pages.type", "in", EMBEDDED)
    .groupBy(["isCurrent", "done.error"])
    .orderBy("isCurrent")
    .execute();
  const progress: EmbeddingProgress = { model, waiting: 0, done: 0, failed: 0, error: null };
  for (const { isCurrent, error, count } of rows) {
    progress[!isCurrent ? "waiting" : error ? "failed" : "done"] += count;
    progress.error ??= error;
  }
  return progress;
}
