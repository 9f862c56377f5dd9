import { sql } from "kysely";
import type { LibraryResults, LibrarySort } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { requireDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { findPages } from "../search/find.ts";
import { inReach } from "../search/store.ts";
import { describeItems } from "./items.ts";

export interface LibraryQuery {
  bucketId: string;
  /** Plain language. Empty matches every file, or with `parentId` all that is directly in that place. */
  query: string;
  /** A folder, or "top" for the top of the bucket. With a query, all below it. */
  parentId?: string | undefined;
  sort?: LibrarySort | undefined;
  cursor?: string | undefined;
  limit: number;
}

/** The library's one search. */
export async function findInLibrary(context: Context, asked: LibraryQuery): Promise<LibraryResults> {
  const { bucketId: driveId, query, parentId, limit } = asked;
  await requireDrive(context, driveId);
  const found = query.trim()
    ? (await findPages(context, { driveId, q: query, mode: "text", limit: LIMITS.search.results })).items
    : await context.db
        .selectFrom("pages")
        .select("id")
        .where(inReach({ actor: context.actor, driveId, type: parentId ? undefined : "FILE" }))
        .$if(parentId === "top", (pages) => pages.where("parentId", "is", null))
        .$if(!!parentId && parentId !== "top", (pages) => pages.where("parentId", "=", parentId ?? ""))
        .orderBy(sql`lower(title)`)
        .execute();
  const from = Number(asked.cursor) || 0;
  const ids = found.slice(from, from + limit).map(({ id }) => id);
  const nextCursor = from + limit < found.length ? String(from + limit) : null;
  return { items: await describeItems(context, ids), nextCursor, total: found.length, chips: [] };
}
