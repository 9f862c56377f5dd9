import { type Db, exclusively } from "../../platform/database.ts";
import type { Tables } from "../../platform/tables.ts";
import { TEXT_SOURCES } from "./sources.ts";
import { type Store, withIndex } from "./store.ts";
import { indexWords, titleKey, withoutTargets } from "./words.ts";

const BATCH_PAGES = 250;
const BATCH_CHARS = 2_000_000;

export interface Batch {
  /** The rows of `stale`, as they were read, that the index now reflects. */
  done: Tables["stale"][];
  /** Pages whose text could not be read. They are found by title, and tried again at the next start. */
  failures: { id: string; message: string }[];
  last: boolean;
}

interface Loaded {
  id: string;
  stamp: number;
  title: string;
  body: string;
}

async function replace(store: Store, trx: Db, ids: string[], pages: Loaded[]): Promise<void> {
  const index = withIndex(trx);
  const old = await index.selectFrom("searchPages").select(["id", "num"]).where("id", "in", ids).execute();
  if (old.length > 0) {
    const nums = old.map((row) => row.num);
    await index.deleteFrom("searchTexts").where("num", "in", nums).execute();
    await store.remove(trx, nums);
  }
  const gone = old.filter((row) => !pages.some((page) => page.id === row.id)).map((row) => row.num);
  if (gone.length > 0) await index.deleteFrom("searchPages").where("num", "in", gone).execute();
  if (pages.length === 0) return;
  // A page keeps its number, so that a search which has chosen it still finds its text afterwards.
  const added = await index
    .insertInto("searchPages")
    .values(
      pages.map(({ id, stamp, title, body }) => ({ id, stamp, key: titleKey(title), chars: body.length })),
    )
    .onConflict((conflict) =>
      conflict.column("id").doUpdateSet((eb) => ({
        stamp: eb.ref("excluded.stamp"),
        key: eb.ref("excluded.key"),
        chars: eb.ref("excluded.chars"),
      })),
    )
    .returning(["id", "num", "key"])
    .execute();
  const rows = new Map(added.map((row) => [row.id, row]));
  const indexed = pages.flatMap(({ id, title, body }) => {
    const row = rows.get(id);
    // PostgreSQL stores neither NUL nor a lone surrogate.
    const text = `${title}\n${body}`.replaceAll("\0", "\ufffd").toWellFormed();
    return row
      ? { ...row, text, titleWords: indexWords(title), words: indexWords(withoutTargets(text)) }
      : [];
  });
  // FTS5 writes a new segment whenever a row's number is lower than the last one's.
  indexed.sort((a, b) => a.num - b.num);
  await index
    .insertInto("searchTexts")
    .values(indexed.map(({ num, text }) => ({ num, text })))
    .execute();
  await store.add(trx, indexed);
}

/** Indexes the next stale pages in order of id. The lock keeps another node's older text from landing last. */
export function indexBatch(store: Store, afterId: string): Promise<Batch> {
  return exclusively(store.writer, "search", async (trx) => {
    const stale = await store.db
      .selectFrom("stale")
      .leftJoin("pages", "pages.id", "stale.id")
      .select(["stale.id", "stale.mark", "stale.at", "pages.title", "pages.type"])
      .where("stale.id", ">", afterId)
      .orderBy("stale.id")
      .limit(BATCH_PAGES)
      .execute();
    const done: Batch["done"] = [];
    const failures: Batch["failures"] = [];
    const pages: Loaded[] = [];
    let chars = 0;
    for (const { id, mark, at, title, type } of stale) {
      if (chars > BATCH_CHARS) break;
      done.push({ id, mark, at });
      if (title === null || type === null) continue;
      try {
        const body = (await TEXT_SOURCES[type]?.(store.db, id)) ?? "";
        pages.push({ id, stamp: at, title, body });
        chars += body.length;
      } catch (error) {
        pages.push({ id, stamp: 0, title, body: "" });
        failures.push({ id, message: String(error) });
      }
    }
    const ids = done.map((row) => row.id);
    if (ids.length > 0) await replace(store, trx, ids, pages);
    return { done, failures, last: done.length === stale.length && stale.length < BATCH_PAGES };
  });
}

/** Where the index and the pages disagree though nothing is marked: after a restore, or with the index lost. */
export async function findDrift({ db }: Store): Promise<Tables["stale"][]> {
  const index = withIndex(db);
  const behind = index
    .selectFrom("pages")
    .leftJoin("searchPages", "searchPages.id", "pages.id")
    .select(["pages.id", "pages.updatedAt as at"])
    .where((eb) => eb(eb.fn.coalesce("searchPages.stamp", eb.lit(0)), "!=", eb.ref("pages.updatedAt")));
  const gone = index
    .selectFrom("searchPages")
    .leftJoin("pages", "pages.id", "searchPages.id")
    .select(["searchPages.id", "searchPages.stamp as at"])
    .where("pages.id", "is", null);
  return (await behind.unionAll(gone).execute()).map((row) => ({ ...row, mark: 1 }));
}

/** Worth its time after many pages have changed. */
export const tidy = (store: Store): Promise<void> => store.tidy();
