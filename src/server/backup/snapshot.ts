import { type Kysely, sql } from "kysely";
import { type Db, isPostgres, openDatabase } from "../platform/database.ts";
import type { Settings } from "../platform/settings.ts";
import { FRAME_BYTES } from "./archive.ts";
import type { Row, Value } from "./rows.ts";
import type { Table } from "./schema.ts";

type Stored = Record<string, Value | number[]>;

/** What a value costs beside its bytes. */
const VALUE_BYTES = 32;
const SIZES_AT_ONCE = 10_000;

/** For the rest of a transaction that takes as long as the data is large. */
export async function liftTimeouts(trx: Db): Promise<void> {
  if (isPostgres(trx))
    await sql`set local statement_timeout = 0; set local lock_timeout = 0;
      set local idle_in_transaction_session_timeout = 0`.execute(trx);
}

/** Lends `read` the database as it is at one moment, on a connection of its own. It holds up no writer. */
export async function inSnapshot<T>(settings: Settings, read: (snapshot: Db) => Promise<T>): Promise<T> {
  const db = await openDatabase(settings);
  try {
    if (isPostgres(db))
      return await db
        .transaction()
        .setIsolationLevel("repeatable read")
        .setAccessMode("read only")
        .execute(async (trx) => {
          await liftTimeouts(trx);
          // Two scans of one table then go in the same order.
          await sql`set local synchronize_seqscans = off`.execute(trx);
          return read(trx);
        });
    // The dialect's own transactions take the write lock. Closing the connection ends this one.
    await sql`begin`.execute(db);
    return await read(db);
  } finally {
    await db.destroy();
  }
}

/** PostgreSQL's name for the type of each column. SQLite takes any value in any column, and gives none. */
export async function columnTypes(db: Db, table: string): Promise<Map<string, string>> {
  if (!isPostgres(db)) return new Map();
  const { rows } = await sql<{ name: string; type: string }>`
    select attname as name, atttypid::regtype::text as type from pg_attribute
    where attrelid = quote_ident(${table})::regclass and attnum > 0 and not attisdropped`.execute(db);
  return new Map(rows.map(({ name, type }) => [name, type]));
}

async function* sqliteBatches(db: Db, { name, columns }: Table): AsyncGenerator<Stored[]> {
  const untyped = db as unknown as Kysely<Record<string, Stored>>;
  let batch: Stored[] = [];
  let size = 0;
  for await (const row of untyped.selectFrom(name).select(columns).stream()) {
    batch.push(row);
    for (const value of Object.values(row))
      size += VALUE_BYTES + (typeof value === "number" ? 0 : (value?.length ?? 0));
    if (size < FRAME_BYTES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** A cursor fetches by the row, and a row may be megabytes, so a second one goes ahead for their sizes. */
async function* postgresBatches(trx: Db, { name, columns }: Table): AsyncGenerator<Stored[]> {
  const types = await columnTypes(trx, name);
  const sizes = columns.map((column) => {
    const measure = ["text", "bytea"].includes(types.get(column) ?? "") ? "octet_length" : "pg_column_size";
    return sql`coalesce(${sql.raw(measure)}(${sql.id(column)}), 0) + ${sql.lit(VALUE_BYTES)}`;
  });
  await sql`declare sizes no scroll cursor for select ${sql.join(sizes, sql` + `)} as size from ${sql.id(name)};
    declare content no scroll cursor for select * from ${sql.id(name)}`.execute(trx);
  const fetch = async <T>(cursor: string, count: number | "all"): Promise<T[]> =>
    (await sql<T>`fetch ${sql.raw(String(count))} from ${sql.id(cursor)}`.execute(trx)).rows;
  let [count, size] = [0, 0];
  for (let more = true; more; ) {
    const ahead = await fetch<{ size: number }>("sizes", SIZES_AT_ONCE);
    more = ahead.length === SIZES_AT_ONCE;
    for (const row of ahead) {
      count++;
      size += row.size;
      if (size < FRAME_BYTES) continue;
      yield await fetch("content", count);
      [count, size] = [0, 0];
    }
  }
  if (count > 0) yield await fetch("content", "all");
  await sql`close sizes; close content`.execute(trx);
}

/** A table's rows, a frame's worth at a time, the same from either database. */
export async function* readRows(snapshot: Db, table: Table): AsyncGenerator<Row[]> {
  const portable = (value: Stored[string] = null): Value =>
    Array.isArray(value) ? Buffer.from(Float32Array.from(value).buffer) : value;
  for await (const batch of (isPostgres(snapshot) ? postgresBatches : sqliteBatches)(snapshot, table))
    yield batch.map((row) => table.columns.map((column) => portable(row[column])));
}
