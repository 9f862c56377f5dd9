import { TEXT_SOURCES } from "../search/sources.ts";
import { type Store, withIndex } from "../search/store.ts";

const BATCH_PAGES = 1000;

/**
 * Every id that the text of a page names, in a link, an image or a block. Pages in other drives, in the trash
 * or closed to the caller count too, since their links would break just the same.
 */
export async function linkedIds({ db }: Store): Promise<Set<string>> {
  const ids = new Set<string>();
  const collect = (text: string): void => {
    for (const [id] of text.matchAll(/\b[0-9a-z]{20}\b/g)) ids.add(id);
  };
  // These first: one that is indexed meanwhile is then found below.
  const unindexed = await db
    .selectFrom("stale")
    .select((eb) => ["id", eb.selectFrom("pages").select("type").whereRef("id", "=", "stale.id").as("type")])
    .execute();
  for (const { id, type } of unindexed)
    if (type && type !== "FILE") collect((await TEXT_SOURCES[type]?.(db, id)) ?? "");

  for (let after = 0; ; ) {
    const texts = await withIndex(db)
      .selectFrom("searchPages")
      .crossJoin("pages")
      .crossJoin("searchTexts")
      .whereRef("pages.id", "=", "searchPages.id")
      .whereRef("searchTexts.num", "=", "searchPages.num")
      .select(["searchPages.num", "text"])
      .where("searchPages.num", ">", after)
      .where("pages.type", "!=", "FILE")
      .where((eb) =>
        eb.or(["%/p/%", "%/api/pages/%", "%```%", "%~~~%"].map((like) => eb("text", "like", like))),
      )
      .orderBy("searchPages.num")
      .limit(BATCH_PAGES)
      .execute();
    for (const { num, text } of texts) {
      collect(text);
      after = num;
    }
    if (texts.length < BATCH_PAGES) return ids;
  }
}
