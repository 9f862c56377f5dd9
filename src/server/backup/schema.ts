import { Kysely } from "kysely";
import type { Db } from "../platform/database.ts";
import { applyMigrations } from "../platform/migrations/index.ts";
import { openSqlite, sqliteDialect } from "../platform/sqlite.ts";

export interface Table {
  name: string;
  columns: string[];
}

/** `nodes` lists live processes, and a backup's header lists the migrations. */
const LEFT_OUT = ["migrations", "nodes"];

/**
 * The tables that these migrations make, each after those that it refers to. They are found by migrating an
 * empty SQLite database, so a new table needs no mention here, and PostgreSQL's search index and anyone
 * else's tables in that database are left out.
 */
export async function tablesOf(migrations: string[]): Promise<Table[]> {
  const sqlite = openSqlite(":memory:");
  const db: Db = new Kysely({ dialect: sqliteDialect(sqlite) });
  const names = (query: string, ...values: string[]): string[] =>
    sqlite
      .prepare<string[], string>(query)
      .pluck()
      .all(...values);
  const tables = new Map<string, Table>();
  function visit(name: string, path: string[]): void {
    if (tables.has(name) || LEFT_OUT.includes(name)) return;
    if (path.includes(name))
      throw new Error(`No order of rows can restore ${path.join(", ")}: they form a cycle.`);
    for (const parent of names(`select "table" from pragma_foreign_key_list(?)`, name))
      visit(parent, [...path, name]);
    tables.set(name, { name, columns: names("select name from pragma_table_info(?)", name) });
  }
  try {
    await applyMigrations(db, migrations);
    for (const name of names(
      "select name from sqlite_schema where type = 'table' and name not glob 'sqlite_*'",
    ))
      visit(name, []);
    return [...tables.values()];
  } finally {
    await db.destroy();
  }
}
