import Sqlite from "better-sqlite3";
import { CompiledQuery, type DatabaseConnection, type Dialect, type Driver, SqliteDialect } from "kysely";

const CACHED_STATEMENTS = 500;

export function openSqlite(path: string, options: Sqlite.Options = {}): Sqlite.Database {
  const database = new Sqlite(path, { timeout: 10_000, ...options });
  // In WAL mode the default is NORMAL, which may lose the last commits when the power fails.
  database.exec("pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on");
  return database;
}

/** Kysely's SQLite dialect, with prepared statements reused and transactions that lock at once. */
export function sqliteDialect(database: Sqlite.Database): Dialect {
  const statements = new Map<string, Sqlite.Statement>();
  const prepare = (text: string): Sqlite.Statement => {
    let statement = statements.get(text);
    if (!statement) {
      if (statements.size >= CACHED_STATEMENTS) statements.clear();
      statement = database.prepare(text);
      statements.set(text, statement);
    }
    return statement;
  };
  class Immediate extends SqliteDialect {
    override createDriver(): Driver {
      const driver = super.createDriver();
      // A deferred transaction fails, instead of waiting, if another process wrote since it began.
      driver.beginTransaction = async (connection: DatabaseConnection) => {
        await connection.executeQuery(CompiledQuery.raw("begin immediate"));
      };
      // On a full disk SQLite rolls back by itself, and a second rollback's error would hide the reason.
      driver.rollbackTransaction = async () => void (database.inTransaction && database.exec("rollback"));
      return driver;
    }
  }
  return new Immediate({ database: { prepare, close: () => database.close() } });
}
