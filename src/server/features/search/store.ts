import {
  type Expression,
  expressionBuilder,
  type Generated,
  type Kysely,
  type RawBuilder,
  type SelectQueryBuilder,
  type SqlBool,
  sql,
} from "kysely";
import { LIMITS } from "../../../shared/limits.ts";
import type { PageType } from "../../../shared/pages.ts";
import type { Chip, SearchHit } from "../../../shared/search.ts";
import type { Actor } from "../../access/actor.ts";
import { visible } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import type { Settings } from "../../platform/settings.ts";
import type { Tables } from "../../platform/tables.ts";
import { type Filter, passing } from "./query/filters.ts";
import type { Term } from "./words.ts";

/** The index holds words and text only. Rights, place and the trash are read from `pages` at each search. */
export type IndexTables = {
  /** `stamp` is the page's `updatedAt` when it was indexed, `key` its `titleKey`, `chars` its text's length. */
  searchPages: { num: Generated<number>; id: string; stamp: number; key: string; chars: number };
  /** The title as line 0, then the page's text. */
  searchTexts: { num: number; text: string };
};

export type IndexDb = Kysely<Tables & IndexTables>;

/** Text that a match must hold: this string, all of these, or one of these. */
export type Needle = string | { all: Needle[] } | { any: Needle[] };

export type Selection = RawBuilder<{ num: number }>;

export interface Indexed {
  num: number;
  key: string;
  text: string;
  titleWords: string[];
  /** The title's words and the text's. */
  words: string[];
}

/** All that differs between the two databases. */
export interface Store {
  /** Reads the workspace and the index together. */
  db: Db;
  /** Writes the index. */
  writer: Db;
  /** Keep the word and trigram indexes in step with `searchPages`. */
  add(trx: Db, pages: Indexed[]): Promise<void>;
  remove(trx: Db, nums: number[]): Promise<void>;
  /** Selects the `num` of the pages that hold all the terms. */
  matching(where: "searchTitles" | "searchWords", terms: Term[]): Selection;
  /** Selects them with a `rank`, in its order and then the newest first. A lower rank is better. */
  ranking(terms: Term[]): Selection;
  /** Selects the pages that dwell on a term, those that do so most first, where that saves time. Some may repeat. */
  dwellingOn?(term: Term): Selection | undefined;
  /** The cosine distance from this vector to a row of `embeddings` that has as many dimensions. */
  distance(vector: number[]): Promise<RawBuilder<number>>;
  /** Selects the `num` of every page whose key or text holds the needle, and perhaps of others. */
  mayHold(where: "key" | "text", needle: Needle, ignoreCase: boolean): Selection;
  /** The same for a needle of shapes, where those are indexed. */
  mayHaveShapes?(needle: Needle): Selection;
  /** Readies the index for queries after a bulk of changes. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}

export async function openStore(settings: Settings): Promise<Store> {
  return settings.databaseUrl
    ? (await import("./postgres.ts")).openPostgresStore(settings.databaseUrl)
    : (await import("./sqlite.ts")).openSqliteStore(settings);
}

export const withIndex = (db: Db): IndexDb => db.withTables<IndexTables>();

/** Which pages a search covers, and how many it wants. */
export interface Reach {
  actor: Actor;
  driveId?: string | undefined;
  type?: PageType | undefined;
  /** Only what is somewhere under this page; only these pages. */
  belowId?: string | undefined;
  pageIds?: string[] | undefined;
  /** The document that is asking, whose own text holds the words of its query. */
  exceptId?: string | undefined;
  filters?: Filter[] | undefined;
  limit: number;
}

/** The one filter of every search: rights, the trash, and whatever narrows it. */
export function inReach(reach: Omit<Reach, "limit">): Expression<SqlBool> {
  const { actor, driveId, type, belowId, pageIds, exceptId, filters = [] } = reach;
  const eb = expressionBuilder<Tables, "pages">();
  return eb.and([
    visible(actor.rights),
    eb("pages.trashedAt", "is", null),
    ...(driveId ? [eb("pages.driveId", "=", driveId)] : []),
    ...(type ? [eb("pages.type", "=", type)] : []),
    ...(pageIds ? [eb("pages.id", "in", pageIds)] : []),
    ...(exceptId && type !== "FILE" ? [eb("pages.id", "!=", exceptId)] : []),
    ...(belowId ? passing([{ type: "folder", ids: [belowId] }]) : []),
    ...passing(filters),
  ]);
}

const HIT_COLUMNS = [
  "searchPages.num",
  "pages.id",
  "pages.driveId",
  "pages.parentId",
  "pages.scopeId",
  "pages.title",
  "pages.type",
  "pages.updatedAt",
] as const;

export type Candidate = { num: number } & Pick<
  Tables["pages"],
  "id" | "driveId" | "parentId" | "scopeId" | "title" | "type" | "updatedAt"
>;

type Candidates = SelectQueryBuilder<Tables & IndexTables, "pages" | "searchPages", Candidate>;

export interface Found {
  hits: (Candidate & Pick<SearchHit, "snippet" | "lines" | "matchingLines">)[];
  /** Why there may be more. */
  cut?: "limit" | "time" | "backlog" | undefined;
  chips?: Chip[];
  /** Those of the folders and tags that the query named. */
  scopeIds?: string[];
}

/** The indexed pages in reach; with a selection, only those in it, which the query can name as `found`. */
export function candidates(db: Db, reach: Omit<Reach, "limit">, selection?: Selection): Candidates {
  const index = withIndex(db);
  // SQLite keeps the order of a cross join. Left to itself, it may go through the selection for every page.
  const pages = selection
    ? (index
        .selectFrom(sql<{ num: number }>`(${selection})`.as("found"))
        .crossJoin("searchPages")
        .crossJoin("pages")
        .whereRef("searchPages.num", "=", "found.num") as unknown as Candidates)
    : index.selectFrom(["searchPages", "pages"]).$castTo<Candidate>();
  return pages.whereRef("pages.id", "=", "searchPages.id").where(inReach(reach)).select(HIT_COLUMNS);
}

export const numbered = (nums: number[]): Selection =>
  sql`select num from "searchPages" where num in (${sql.join(nums)})`;

/** A page's text without the title that is stored before it. */
export const bodyOf = (stored: string): string => stored.slice(stored.indexOf("\n") + 1);

/** With `chars`, a longer text may be cut after that many. */
export async function storedTexts(db: Db, nums: number[], chars?: number): Promise<Map<number, string>> {
  if (nums.length === 0) return new Map();
  const text = chars ? sql<string>`substr(text, 1, ${LIMITS.titleChars + 1 + chars})` : sql<string>`text`;
  const rows = await withIndex(db)
    .selectFrom("searchTexts")
    .select(["num", text.as("text")])
    .where("num", "in", nums)
    .execute();
  return new Map(rows.map((row) => [row.num, row.text]));
}
