import type { Chip } from "../../../shared/library.ts";
import { type Bucket, strictly } from "../library/matched.ts";
import type { Store } from "../search/store.ts";

const SHOWN_FILES = 3;

/** The files that an automation would match, by the very rule of `matchesQuery`. Runs in a search thread. */
export async function sampleMatches(
  store: Store,
  query: string,
  bucket: Bucket,
): Promise<{ ids: string[]; total: number; chips: Chip[] }> {
  const { pages, meaning } = await strictly(
    store,
    { query, clock: { now: Date.now(), utcOffset: 0 } },
    bucket,
  );
  const files = pages.where("pages.type", "=", "FILE");
  const { total } = await files
    .select((eb) => eb.fn.countAll<number>().as("total"))
    .executeTakeFirstOrThrow();
  const latest = await files
    .select("pages.id")
    .orderBy("pages.updatedAt", "desc")
    .limit(SHOWN_FILES)
    .execute();
  return { ids: latest.map(({ id }) => id), total, chips: meaning.chips };
}
