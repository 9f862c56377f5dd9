import { CompiledQuery, sql } from "kysely";
import { packed } from "../features/embeddings/embedder.ts";
import { dropHolds } from "../features/files/hold.ts";
import { type Db, inBatches, isPostgres } from "../platform/database.ts";
import { applyMigrations } from "../platform/migrations/index.ts";
import type { ArchiveReader } from "./archive.ts";
import { type Row, unpackRows, type Value } from "./rows.ts";
import { type Table, tablesOf } from "./schema.ts";
import { columnTypes } from "./snapshot.ts";

/** Well under PostgreSQL's limit for one statement. */
const PARAMETERS = 10_000;

/** SQLite stores a NUL in a text and a fraction in an integer column, and PostgreSQL neither. */
function fitted(db: Db, type: string | undefined, value: Value): Value | Uint8Array {
  if (type === "text" && typeof value === "string") return value.replaceAll("\0", "\ufffd");
  if ((type === "bigint" || type === "integer") && typeof value === "number") return Math.round(value);
  if (type === "real[]" && Buffer.isBuffer(value))
    return packed(db, [...new Float32Array(Uint8Array.from(value).buffer)]);
  return value;
}

async function inserter(trx: Db, { name, columns }: Table): Promise<(rows: Row[]) => Promise<void>> {
  const postgres = isPostgres(trx);
  const types = await columnTypes(trx, name);
  const into = sql`insert into ${sql.id(name)} (${sql.join(columns.map((column) => sql.id(column)))})`;
  const start = `${into.compile(trx).sql} ${postgres ? "overriding system value" : ""} values`;
  const marks = (_: Row, row: number): string =>
    `(${columns.map((_, at) => (postgres ? `$${row * columns.length + at + 1}` : "?"))})`;
  return async (rows) => {
    // SQLite is quickest with one prepared statement, and PostgreSQL with few round trips.
    for (const batch of inBatches(rows, postgres ? Math.floor(PARAMETERS / columns.length) : 1)) {
      const values = batch.flatMap((row) =>
        columns.map((column, at) => fitted(trx, types.get(column), row[at] ?? null)),
      );
      await trx.executeQuery(CompiledQuery.raw(`${start} ${batch.map(marks)}`, values));
    }
  };
}

/** What PostgreSQL would have learnt had the rows come one by one: the next ids, and statistics to plan by. */
async function catchUp(trx: Db, { name, columns }: Table): Promise<void> {
  const { rows } = await sql<{ field: string; sequence: string | null }>`
    select field, pg_get_serial_sequence(quote_ident(${name}), field) as sequence
    from unnest(${columns}::text[]) as field`.execute(trx);
  for (const { field, sequence } of rows)
    if (sequence)
      await sql`select setval(${sequence}, max(${sql.id(field)})) from ${sql.id(name)}`.execute(trx);
  await sql`analyze ${sql.id(name)}`.execute(trx);
}

/** Fills an empty database with a backup's tables as its own version had them, and brings them up to date. */
export async function loadTables(
  trx: Db,
  archive: ArchiveReader,
  migrations: string[],
  loaded: (rows: number) => Promise<void>,
): Promise<void> {
  await applyMigrations(trx, migrations);
  const tables = await tablesOf(migrations);
  // A migration may add rows of its own, which the backup has too.
  for (const { name } of tables.toReversed()) await sql`delete from ${sql.id(name)}`.execute(trx);
  for await (const frame of archive.each("table")) {
    const table: Table = JSON.parse(frame.toString());
    if (!tables.some(({ name }) => name === table.name)) throw archive.damaged();
    const insert = await inserter(trx, table);
    for await (const packedRows of archive.each("rows")) {
      const rows = await unpackRows(packedRows);
      await insert(rows);
      await loaded(rows.length);
    }
    if (isPostgres(trx)) await catchUp(trx, table);
  }
  await applyMigrations(trx);
  // Whoever held these is not running here.
  await trx.updateTable("jobs").set({ leaseUntil: 0 }).where("leaseUntil", ">", 0).execute();
  await dropHolds(trx);
}
