import { sql } from "kysely";
import type { Db } from "../database.ts";
import { sortedText } from "./columns.ts";

/** Only this very expression uses the index. */
export const FOLDERS_FIRST = sql`(type <> 'FOLDER')`;

export async function listing(db: Db): Promise<void> {
  await db.schema
    .alterTable("pages")
    .addColumn("nameKey", sortedText(db), (column) => column.notNull().defaultTo(""))
    .execute();
  // Holds all that listing and counting a folder read, so that neither visits the table.
  await sql`create index "pagesByName" on pages ("driveId", "parentId", ${FOLDERS_FIRST}, "nameKey", id, "scopeId", "trashedAt")
    where "trashedAt" is null`.execute(db);
}
