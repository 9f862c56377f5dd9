import type { SelectQueryBuilder } from "kysely";
import { visible } from "../../access/rights.ts";
import type { Tables } from "../../platform/tables.ts";
import type { Neighbour } from "../embeddings/nearest.ts";
import { finished } from "../search/query/terms.ts";
import type { Meaning, Reading } from "../search/query/understand.ts";
import { type Asked, holding, interpret, narrowed } from "../search/ranked.ts";
import { candidates, inReach, numbered, type Reach, type Selection, type Store } from "../search/store.ts";

export type Bucket = Omit<Reach, "limit"> & { driveId: string };

const COLUMNS = ["id", "parentId", "scopeId", "type", "title", "nameKey", "createdBy", "updatedAt"] as const;
const SELECTED = COLUMNS.map((column) => `pages.${column}` as const);
type Row = Pick<Tables["pages"], (typeof COLUMNS)[number]>;

/** Some pages, under the name `pages`, with nothing selected yet. */
export type Matched = SelectQueryBuilder<Tables & { pages: Row }, "pages", object>;

export const hasWords = ({ terms, key }: Reading): boolean => terms.length > 0 || key !== "";

/** A reading whose last word stands only for itself. */
export const inWholeWords = <R extends Reading>(reading: R): R => ({
  ...reading,
  terms: finished(reading.terms),
});

/**
 * What a reading matches in a bucket: pages with its words, those close in meaning, and those whose title holds
 * all of its `literal` words. Without words it matches files only, unless it names another kind.
 */
export function matched(
  store: Store,
  meaning: Meaning,
  bucket: Bucket,
  neighbours: Neighbour[] = [],
): Matched {
  const { db } = store;
  const among = (
    reach: Bucket,
    selection: Selection | undefined,
  ): SelectQueryBuilder<Tables, "pages", Row> =>
    selection
      ? (candidates(db, reach, selection).clearSelect().select(SELECTED) as SelectQueryBuilder<
          Tables,
          "pages",
          Row
        >)
      : db.selectFrom("pages").select(SELECTED).where(inReach(reach));
  const anyType =
    hasWords(meaning) || meaning.filters.some(({ type, negated }) => type === "kind" && !negated);
  let pages = among(
    { ...narrowed(bucket, meaning), type: anyType ? undefined : "FILE" },
    holding(store, "searchWords", meaning),
  );
  if (neighbours.length > 0) pages = pages.union(among(bucket, numbered(neighbours.map(({ num }) => num))));
  const { literal } = meaning;
  if (literal && hasWords(literal))
    pages = pages.union(among(narrowed(bucket, literal), holding(store, "searchTitles", literal)));
  return db.selectFrom(pages.as("pages")) as unknown as Matched;
}

/** What is directly in a folder. The top also has what the actor may open inside something that they may not. */
export async function children({ db }: Store, bucket: Bucket, parentId: string | null): Promise<Matched> {
  const { rights } = bucket.actor;
  const strays = parentId
    ? []
    : await db
        .selectFrom("pages")
        .innerJoin("pages as parent", "parent.id", "pages.parentId")
        .select("pages.id")
        .where(visible(rights, "pages.id"))
        .where((eb) => eb.not(visible(rights, "parent.scopeId")))
        .execute();
  return db
    .selectFrom("pages")
    .where(inReach(bucket))
    .where((eb) =>
      eb.or([
        eb("pages.parentId", parentId ? "=" : "is", parentId),
        ...(strays.length > 0
          ? [
              eb(
                "pages.id",
                "in",
                strays.map(({ id }) => id),
              ),
            ]
          : []),
      ]),
    ) as unknown as Matched;
}

/** For counting and acting on. "PDFs" then means PDFs, and not also a note that has the word in its title. */
export async function strictly(
  store: Store,
  asked: Asked,
  bucket: Bucket,
): Promise<{ pages: Matched; meaning: Meaning; scopeIds: string[] }> {
  const { meaning, neighbours, scopeIds } = await interpret(store, asked, bucket);
  const literal = hasWords(meaning) && meaning.literal ? inWholeWords(meaning.literal) : undefined;
  return {
    pages: matched(store, { ...inWholeWords(meaning), literal }, bucket, neighbours),
    meaning,
    scopeIds,
  };
}

export async function matchingIds(
  store: Store,
  asked: Asked,
  bucket: Bucket,
): Promise<{ ids: string[]; scopeIds: string[] }> {
  const { pages, scopeIds } = await strictly(store, asked, bucket);
  const rows = await pages.select(["pages.id", "pages.scopeId"]).execute();
  return { ids: rows.map(({ id }) => id), scopeIds: [...scopeIds, ...rows.map(({ scopeId }) => scopeId)] };
}
