import { sql } from "kysely";
import { type Candidate, candidates, type Reach, type Store } from "../search/store.ts";
import { BYSTANDERS, hashOf } from "./chunks.ts";

/** A query's embedding, and the drives in which it may be used. */
export interface Near {
  model: string;
  vector: number[];
  driveIds: string[];
}

/** A page, and where its closest chunk is in its text. */
export type Neighbour = Candidate & { start: number; chars: number };

const NEIGHBOURS = 200;
/** How far a match must be on the way from an unrelated text to the query itself, and to the best match. */
const CUT_OFF = 0.25;
const OF_BEST = 0.6;

/**
 * The pages in reach that are close to the query in meaning, closest first. Models differ in how close they
 * put unrelated texts, so that is measured for each query, on sentences that are about something else.
 */
export async function nearest(store: Store, near: Near, reach: Omit<Reach, "limit">): Promise<Neighbour[]> {
  const distance = await store.distance(near.vector);
  const bystanders = await store.db
    .selectFrom("embeddings")
    .select(distance.as("distance"))
    .where("model", "=", near.model)
    .where("dimensions", "=", near.vector.length)
    .where("hash", "in", BYSTANDERS.map(hashOf))
    .orderBy("distance")
    .execute();
  const unrelated = bystanders[bystanders.length >> 1]?.distance;
  if (!unrelated) return [];
  const chunks = candidates(store.db, reach)
    .where("pages.driveId", "in", near.driveIds)
    .crossJoin("pageChunks")
    .crossJoin("embeddings")
    .whereRef("pageChunks.pageId", "=", "pages.id")
    .whereRef("embeddings.hash", "=", "pageChunks.hash")
    .where("embeddings.model", "=", near.model)
    .where("embeddings.dimensions", "=", near.vector.length)
    .select(["pageChunks.start", "pageChunks.chars", distance.as("distance")]);
  // The offset keeps the subquery whole, so that each distance is worked out once.
  const { rows } = await sql<Neighbour & { distance: number }>`select * from (
      select *, row_number() over (partition by id order by distance, start) as place
      from ${chunks.limit(Number.MAX_SAFE_INTEGER).offset(0).as("chunks")}
      where distance < ${(1 - CUT_OFF) * unrelated}
    ) as placed where place = 1 order by distance, num desc limit ${NEIGHBOURS}`.execute(store.db);
  const best = unrelated - (rows[0]?.distance ?? 0);
  return rows.filter((row) => unrelated - row.distance >= OF_BEST * best);
}
