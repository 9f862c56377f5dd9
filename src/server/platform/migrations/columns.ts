import { type ColumnDefinitionBuilder, type RawBuilder, sql } from "kysely";
import { type Db, isPostgres } from "../database.ts";

type Modifier = (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder;

export const required: Modifier = (column) => column.notNull();
export const primary: Modifier = (column) => column.notNull().primaryKey();
export const unique: Modifier = (column) => column.notNull().unique();

/** A required reference to a row of `table`, deleted with it. */
export const ownedBy =
  (table: string): Modifier =>
  (column) =>
    column.notNull().references(`${table}.id`).onDelete("cascade");

export const bytes = (db: Db): "bytea" | "blob" => (isPostgres(db) ? "bytea" : "blob");

/** Text that sorts by its bytes in both databases. */
export const sortedText = (db: Db): RawBuilder<unknown> =>
  isPostgres(db) ? sql`text collate "C"` : sql`text`;
