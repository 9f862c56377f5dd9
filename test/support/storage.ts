import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { newId } from "../../src/server/platform/ids.ts";

async function onPostgres(statement: string) {
  const client = new pg.Client(process.env.TEST_POSTGRES_URL);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty data folder and, in the PostgreSQL project, an empty database to go with it. */
export async function freshStorage(dialect = process.env.TEST_DIALECT) {
  const dataDir = mkdtempSync(join(tmpdir(), "coterie-test-"));
  const env: Record<string, string> = {};
  const database = `test_${newId()}`;
  if (dialect === "postgres") {
    await onPostgres(`create database ${database}`);
    env.DATABASE_URL = new URL(`/${database}`, process.env.TEST_POSTGRES_URL).href;
  }
  return {
    dataDir,
    env,
    async remove() {
      rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 });
      if (env.DATABASE_URL) await onPostgres(`drop database ${database} with (force)`);
    },
  };
}
