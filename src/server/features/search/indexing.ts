import { withoutSettings } from "../../../shared/blocks/prose.ts";
import { type Db, exclusively } from "../../platform/database.ts";
import { type LoggedError, loggedError } from "../../platform/logged-error.ts";
import { outageOf } from "../../platform/outages.ts";
import type { Tables } from "../../platform/tables.ts";
import { TEXT_SOURCES } from "./sources.ts";
import { type Store, withIndex } from "./store.ts";
import { indexWords, nameParts, titleKey, withoutTargets } from "./words.ts";

const BATCH_PAGES = 250;
const BATCH_CHARS = 2_000_000;
const LONG_CHARS = 100_000;
/** About 25 times as long as indexing takes. */
const DEFER_MS_PER_CHAR = 0.01;

export interface Batch {
  /** The rows of `stale`, as they were read, that the index now reflects. */
  done: Tables["stale"][];
  /** Pages whose text could not be read. They are found by title, and tried again at the next start. */
  failures: { id: string; error: LoggedError }[];
  /** Whether a page was left for later. */
  deferred: boolean;
  /** Where the next batch starts; undefined after the last. */
  afterId: string | undefined;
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
    const whole = indexWords(title);
    const parts = indexWords(nameParts(title)).filter((part) => !whole.includes(part));
    const words = indexWords(withoutTargets(withoutSettings(text))).concat(parts);
    return row ? { ...row, text, titleWords: [...whole, ...parts], words } : [];
  });
  // FTS5 writes a new segment whenever a row's number is lower than the last one's.
  indexed.sort((a, b) => a.num - b.num);
  await index
    .insertInto("searchTexts")
    .values(indexed.map(({ num, text }) => ({ num, text })))
    .execute();
  await store.add(trx, indexed);
}

/** A long document that is being typed in waits its turn: otherwise every search would wait for it. */
async function canWait(db: Db, id: string, indexed: { stamp: number; chars: number }): Promise<boolean> {
  if (indexed.chars < LONG_CHARS || Date.now() - indexed.stamp > indexed.chars * DEFER_MS_PER_CHAR)
    return false;
  const newest = await db
    .selectFrom("documentLog")
    .select("kind")
    .where("documentId", "=", id)
    .orderBy("seq", "desc")
    .limit(1)
    .executeTakeFirst();
  return newest?.kind === "typing";
}

/** Indexes the next stale pages in order of id. The lock keeps another node's older text from landing last. */
export function indexBatch(store: Store, afterId: string): Promise<Batch> {
  return exclusively(store.writer, "search", async (trx) => {
    const stale = await withIndex(store.db)
      .selectFrom("stale")
      .leftJoin("pages", "pages.id", "stale.id")
      .leftJoin("searchPages", "searchPages.id", "stale.id")
      .select(["stale.id", "stale.mark", "stale.at", "pages.title", "pages.type"])
      .select(["searchPages.key", "searchPages.stamp", "searchPages.chars"])
      .where("stale.id", ">", afterId)
      .orderBy("stale.id")
      .limit(BATCH_PAGES)
      .execute();
    const done: Batch["done"] = [];
    const failures: Batch["failures"] = [];
    const pages: Loaded[] = [];
    let size = 0;
    let seen = 0;
    for (const { id, mark, at, title, type, key, stamp, chars } of stale) {
      if (size > BATCH_CHARS) break;
      seen++;
      if (
        stamp &&
        chars &&
        title &&
        key === titleKey(title) &&
        (await canWait(store.db, id, { stamp, chars }))
      )
        continue;
      done.push({ id, mark, at });
      if (title === null || type === null) continue;
      try {
        const body = (await TEXT_SOURCES[type]?.(store.db, id)) ?? "";
        pages.push({ id, stamp: at, title, body });
        size += body.length;
      } catch (error) {
        if (outageOf(error)) throw error;
        pages.push({ id, stamp: 0, title, body: "" });
        failures.push({ id, error: loggedError(error) });
      }
    }
    const ids = done.map((row) => row.id);
    if (ids.length > 0) await replace(store, trx, ids, pages);
    const more = seen < stale.length || seen === BATCH_PAGES;
    return { done, failures, deferred: done.length < seen, afterId: more ? stale[seen - 1]?.id : undefined };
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
