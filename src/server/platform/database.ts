import { join } from "node:path";
import {
  type Dialect,
  Kysely,
  PostgresAdapter,
  PostgresDialect,
  type PostgresDialectConfig,
  sql,
} from "kysely";
import { makeDataFolder } from "./data-folder.ts";
import { newSocket } from "./postgres-sockets.ts";
import type { Settings } from "./settings.ts";
import { openSqlite, sqliteDialect } from "./sqlite.ts";
import type { Tables } from "./tables.ts";

/**
 * The database, or a transaction on it. SQLite has one connection: inside a transaction, use only that
 * transaction, since anything else would wait for it forever.
 */
export type Db = Kysely<Tables>;

export const sqlitePath = (settings: Settings): string => join(settings.dataDir, "coterie.db");

export async function postgresDialect(
  connectionString: string,
  {
    max,
    idleMs,
    ...hooks
  }: { max?: number; idleMs?: number } & Pick<PostgresDialectConfig, "onCreateConnection"> = {},
): Promise<Dialect> {
  const { default: pg } = await import("pg");
  // Counts and times in milliseconds are 64-bit columns that always fit a number.
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString,
    max,
    stream: () => newSocket(connectionString),
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // A node that hangs or loses its network in a transaction must not hold its locks for ever.
    idle_in_transaction_session_timeout: idleMs,
  });
  // A broken connection fails its own query and is replaced; unheard, the event would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  return new PostgresDialect({ pool, ...hooks });
}

export async function openDatabase(settings: Settings): Promise<Db> {
  const { databaseUrl, redisUrl } = settings;
  if (databaseUrl)
    return new Kysely({ dialect: await postgresDialect(databaseUrl, redisUrl ? { idleMs: 30_000 } : {}) });
  makeDataFolder(settings);
  return new Kysely({ dialect: sqliteDialect(openSqlite(sqlitePath(settings))) });
}

export const isPostgres = (db: Db): boolean => db.getExecutor().adapter instanceof PostgresAdapter;

/** Makes the rest of a transaction run alone among those that take the same name. */
export async function lock(trx: Db, name: string): Promise<void> {
  if (isPostgres(trx)) await sql`select pg_advisory_xact_lock(hashtext(${name}))`.execute(trx);
}

/** A transaction that runs alone among those of the same name. On SQLite every transaction does. */
export function exclusively<T>(db: Db, name: string, work: (trx: Db) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (trx) => {
    await lock(trx, name);
    return work(trx);
  });
}

/** Slices that stay under both databases' limits on parameters in one statement. */
export function* inBatches<T>(items: readonly T[], size = 500): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

export const isoTime = (milliseconds: number): string => new Date(milliseconds).toISOString();
