import { type Expression, sql } from "kysely";
import type { FileKind, GroupBy, LibraryTotals } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { PageType } from "../../../shared/pages.ts";
import { visible } from "../../access/rights.ts";
import { inBatches, isoTime } from "../../platform/database.ts";
import { DAY_MS, dayOf, monthOf, yearOf } from "../search/query/dates.ts";
import type { Asked } from "../search/ranked.ts";
import type { Store } from "../search/store.ts";
import { type Bucket, strictly } from "./matched.ts";

type Group = LibraryTotals["groups"][number];
type Name = Pick<Group, "key" | "label">;

const TYPES: Partial<Record<string, string>> & Record<FileKind, string> & Partial<Record<PageType, string>> =
  {
    image: "Images",
    video: "Videos",
    audio: "Audio",
    pdf: "PDFs",
    document: "Documents",
    spreadsheet: "Spreadsheets",
    presentation: "Presentations",
    text: "Text",
    code: "Code",
    archive: "Archives",
    other: "Other",
    DOCUMENT: "Pages",
    FOLDER: "Folders",
    TASK_LIST: "Task lists",
    AI_CHAT: "Agents",
  };

/** Added before dividing, since both databases round towards zero and dates may be before 1970. */
const EPOCH_DAYS = 1_000_000;
const DATE_CHARS: Partial<Record<GroupBy, number>> = { day: 10, month: 7, year: 4 };

function keyOf(groupBy: GroupBy, utcOffset: number): Expression<string | number | null> {
  if (groupBy === "type") return sql`coalesce("fileInfo".kind, pages.type)`;
  if (groupBy === "tag") return sql`"fileTags".tag`;
  if (groupBy === "folder") return sql`pages."parentId"`;
  if (groupBy === "person") return sql`pages."createdBy"`;
  const shift = sql.lit(utcOffset * 60_000 + EPOCH_DAYS * DAY_MS);
  return sql`(coalesce("fileInfo".date, pages."updatedAt") + ${shift}) / ${sql.lit(DAY_MS)}`;
}

/** A folder that is closed to the actor has no name: what they can open in it is at their top. */
async function namesOf(
  { db }: Store,
  { actor }: Bucket,
  groupBy: GroupBy,
  keys: string[],
): Promise<Map<string, { name: string; scopeId?: string }>> {
  const rows: { id: string; name: string; scopeId?: string }[][] = [];
  for (const ids of inBatches(keys)) {
    if (groupBy === "folder")
      rows.push(
        await db
          .selectFrom("pages")
          .select(["id", "title as name", "scopeId"])
          .where("id", "in", ids)
          .where(visible(actor.rights))
          .execute(),
      );
    if (groupBy === "person")
      for (const table of ["authors", "users"] as const)
        rows.push(await db.selectFrom(table).select(["id", "name"]).where("id", "in", ids).execute());
  }
  return new Map(rows.flat().map((row) => [row.id, row]));
}

function nameOf(groupBy: GroupBy, key: string, name: string | undefined): Name {
  if (groupBy === "type") return { key, label: TYPES[key] ?? key.charAt(0) + key.slice(1).toLowerCase() };
  if (groupBy === "tag") return { key, label: key || "No tag" };
  if (groupBy === "folder") return name ? { key, label: name } : { key: "top", label: "Top level" };
  if (groupBy === "person") return { key, label: name ?? "Someone who has left" };
  const date = new Date((Number(key) - EPOCH_DAYS) * DAY_MS);
  const periodOf = { day: dayOf, month: monthOf, year: yearOf }[groupBy];
  const { from, label } = periodOf(date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate());
  return { key: isoTime(from).slice(0, DATE_CHARS[groupBy]), label };
}

/** Runs in a search thread. Folders count only if the query asks for them. */
export async function totals(
  store: Store,
  asked: Asked,
  bucket: Bucket,
  groupBy: GroupBy,
): Promise<LibraryTotals & { scopeIds: string[] }> {
  const { pages, meaning, scopeIds } = await strictly(store, asked, bucket);
  const wantsFolders = meaning.filters.some(
    (filter) => filter.type === "kind" && filter.types?.includes("FOLDER"),
  );
  const summed = (
    by: GroupBy,
  ): Promise<{ key: string | number | null; scopeId: string; count: number; size: number }[]> =>
    pages
      .leftJoin("fileInfo", "fileInfo.pageId", "pages.id")
      .$if(by === "tag", (query) => query.leftJoin("fileTags", "fileTags.pageId", "pages.id"))
      .$if(!wantsFolders, (query) => query.where("pages.type", "!=", "FOLDER"))
      .select((eb) => [
        sql<string | number | null>`${keyOf(by, asked.clock.utcOffset)}`.as("key"),
        "pages.scopeId",
        eb.fn.countAll<number>().as("count"),
        sql<number>`cast(coalesce(sum("fileInfo".size), 0) as bigint)`.as("size"),
      ])
      .groupBy(sql`1, 2`)
      .execute();
  const rows = await summed(groupBy);
  // A file is in the group of each of its tags, and counts once in the whole.
  const once = groupBy === "tag" ? await summed("type") : rows;
  const names = await namesOf(store, bucket, groupBy, [...new Set(rows.map(({ key }) => `${key ?? ""}`))]);
  const groups = new Map<string, Group>();
  for (const { key, count, size } of rows) {
    const name = nameOf(groupBy, `${key ?? ""}`, names.get(`${key}`)?.name);
    const group = groups.get(name.key) ?? { ...name, count: 0, size: 0 };
    groups.set(name.key, { ...group, count: group.count + count, size: group.size + size });
  }
  const inOrder = [...groups.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  return {
    count: once.reduce((sum, row) => sum + row.count, 0),
    size: once.reduce((sum, row) => sum + row.size, 0),
    groups: DATE_CHARS[groupBy]
      ? inOrder.slice(-LIMITS.listItems)
      : inOrder.sort((a, b) => b.size - a.size || b.count - a.count).slice(0, LIMITS.listItems),
    chips: meaning.chips,
    scopeIds: [
      ...new Set([...scopeIds, ...[...rows, ...names.values()].flatMap(({ scopeId }) => scopeId ?? [])]),
    ],
  };
}
