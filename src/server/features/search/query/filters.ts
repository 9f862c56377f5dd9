import { type Expression, expressionBuilder, type RawBuilder, type SqlBool, sql } from "kysely";
import type { FileKind } from "../../../../shared/library.ts";
import type { PageType } from "../../../../shared/pages.ts";
import type { Tables } from "../../../platform/tables.ts";

export interface Kinds {
  kinds?: FileKind[];
  types?: PageType[];
  extensions?: string[];
}

/** From `from` up to, but not including, `to`. */
export interface Span {
  from?: number | undefined;
  to?: number | undefined;
}

export type DateField = "date" | "createdAt" | "updatedAt";

export type Test =
  | ({ type: "kind" } & Kinds)
  /** A page with `year` in its title passes too: "Budget 2025" is of 2025, whenever it was saved. */
  | ({ type: "date"; field: DateField; year?: string | undefined } & Span)
  | ({ type: "size" } & Span)
  | { type: "folder"; ids: string[] }
  /** Without `tag`, any tag. */
  | { type: "tag"; tag?: string }
  | { type: "person"; ids: string[] };

export type Filter = Test & { negated?: boolean };

const eb = expressionBuilder<Tables, "pages">();

/** Null for a page that is no file. */
export const fileFact = <C extends "kind" | "size" | "date">(
  column: C,
): RawBuilder<Tables["fileInfo"][C] | null> =>
  sql`(select ${sql.ref(column)} from "fileInfo" where "fileInfo"."pageId" = pages.id)`;

/** A file's own date, or when another page was last changed. */
export const PAGE_DATE = sql<number>`coalesce(${fileFact("date")}, pages."updatedAt")`;

const among = (value: Expression<unknown>, list: string[] = []): Expression<SqlBool> =>
  list.length > 0 ? sql`${value} in (${sql.join(list)})` : sql`1 = 0`;

const within = (value: Expression<unknown>, { from, to }: Span): Expression<SqlBool> =>
  sql`${value} between ${from ?? Number.MIN_SAFE_INTEGER} and ${to === undefined ? Number.MAX_SAFE_INTEGER : to - 1}`;

const titleLike = (pattern: string): Expression<SqlBool> => sql`lower(pages.title) like ${pattern}`;

function passes(test: Test): Expression<SqlBool> {
  switch (test.type) {
    case "kind":
      return eb.or([
        ...(test.types ? [among(eb.ref("pages.type"), test.types)] : []),
        ...(test.kinds ? [among(fileFact("kind"), test.kinds)] : []),
        ...(test.extensions ?? []).map((end) =>
          eb.and([eb("pages.type", "=", "FILE"), titleLike(`%.${end}`)]),
        ),
      ]);
    case "date": {
      const dated = within(test.field === "date" ? PAGE_DATE : eb.ref(`pages.${test.field}`), test);
      if (!test.year) return dated;
      // Not as part of a longer number, as in IMG_120254.
      const padded = sql`(' ' || pages.title || ' ')`;
      const edges = [" ", "!_", "-", ".", "(", ")"];
      const alone = edges.flatMap((before) =>
        edges.map((after) => sql<SqlBool>`${padded} like ${`%${before}${test.year}${after}%`} escape '!'`),
      );
      return eb.or([dated, eb.and([titleLike(`%${test.year}%`), eb.or(alone)])]);
    }
    case "size":
      return within(fileFact("size"), test);
    case "folder":
      return sql`pages."parentId" in (with recursive below(id) as (
        select id from pages where ${among(sql.ref("id"), test.ids)}
        union select child.id from below join pages as child on child."parentId" = below.id where child.type <> 'FILE'
      ) select id from below)`;
    case "tag":
      return sql`pages.id in (select "pageId" from "fileTags" ${test.tag === undefined ? sql`` : sql`where tag = ${test.tag}`})`;
    case "person":
      return among(eb.ref("pages.createdBy"), test.ids);
  }
}

/** A page has one kind, place, author and date, so two of these mean either. */
const isChoice = (filter: Filter): boolean =>
  !filter.negated &&
  (filter.type === "date"
    ? filter.from !== undefined && filter.to !== undefined
    : filter.type !== "tag" && filter.type !== "size");

/** True for the rows of `pages` that pass the filters. */
export function passing(filters: Filter[]): Expression<SqlBool>[] {
  const groups = new Map<string | number, Expression<SqlBool>[]>();
  for (const [index, filter] of filters.entries()) {
    const group = isChoice(filter) ? `${filter.type} ${"field" in filter ? filter.field : ""}` : index;
    const test = filter.negated ? sql<SqlBool>`(${passes(filter)}) is not true` : passes(filter);
    groups.set(group, [...(groups.get(group) ?? []), test]);
  }
  return [...groups.values()].map((tests) => eb.or(tests));
}
