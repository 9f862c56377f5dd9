import { type RawBuilder, sql } from "kysely";
import { type Db, isPostgres } from "../database.ts";

/** How a folder is sorted, alike in both databases. Only these very expressions use the index. */
export const nameOrder = (db: Db): Record<"foldersFirst" | "name", RawBuilder<unknown>> => ({
  foldersFirst: sql`(type <> 'FOLDER')`,
  name: isPostgres(db) ? sql`lower(title collate "C")` : sql`lower(title)`,
});

/** Holds all that listing and counting a folder read, so that neither visits the table. */
export async function listing(db: Db): Promise<void> {
  const { foldersFirst, name } = nameOrder(db);
  await sql`create index "pagesByName" on pages ("driveId", "parentId", ${foldersFirst}, ${name}, id, "scopeId", "trashedAt")
    where "trashedAt" is null`.execute(db);
}
