import { sql } from "kysely";
import { type Db, exclusively, isPostgres } from "../database.ts";
import { accounts } from "./accounts.ts";
import { audit } from "./audit.ts";
import { claims } from "./claims.ts";
import { primary } from "./columns.ts";
import { conversations } from "./conversations.ts";
import { documents } from "./documents.ts";
import { embeddings } from "./embeddings.ts";
import { exchange } from "./exchange.ts";
import { files } from "./files.ts";
import { hygiene } from "./hygiene.ts";
import { identities } from "./identities.ts";
import { jobs } from "./jobs.ts";
import { library } from "./library.ts";
import { listing } from "./listing.ts";
import { media } from "./media.ts";
import { models } from "./models.ts";
import { nodes } from "./nodes.ts";
import { pages } from "./pages.ts";
import { panel } from "./panel.ts";
import { search } from "./search.ts";
import { storage } from "./storage.ts";
import { studies } from "./studies.ts";
import { tasks } from "./tasks.ts";
import { usage } from "./usage.ts";

/** Applied in this order, and recorded by name. A released migration never changes: add another. */
const MIGRATIONS: Record<string, (db: Db) => Promise<void>> = {
  accounts,
  pages,
  documents,
  search,
  models,
  files,
  storage,
  tasks,
  conversations,
  studies,
  media,
  jobs,
  library,
  hygiene,
  listing,
  embeddings,
  panel,
  usage,
  audit,
  nodes,
  identities,
  claims,
  exchange,
};

export const isKnownMigration = (name: string): boolean => Object.hasOwn(MIGRATIONS, name);

/** Whether Coterie has ever been started on this database. */
export async function hasMigrations(db: Db): Promise<boolean> {
  const found = isPostgres(db)
    ? sql`select 1 from pg_tables where schemaname = current_schema() and tablename = 'migrations'`
    : sql`select 1 from sqlite_schema where name = 'migrations'`;
  return (await found.execute(db)).rows.length > 0;
}

/** Writes nothing, and refuses data from a newer version. */
export async function appliedMigrations(db: Db): Promise<string[]> {
  if (!(await hasMigrations(db))) return [];
  const applied = (await db.selectFrom("migrations").select("name").execute()).map((row) => row.name);
  if (applied.every(isKnownMigration)) return applied;
  throw new Error("This data was written by a newer Coterie. Upgrade to open it; nothing was changed.");
}

/** Applies those that are missing: all of them, or `only` those that an older version had. */
export async function applyMigrations(trx: Db, only = Object.keys(MIGRATIONS)): Promise<void> {
  const applied = await appliedMigrations(trx);
  await trx.schema.createTable("migrations").ifNotExists().addColumn("name", "text", primary).execute();
  for (const [name, apply] of Object.entries(MIGRATIONS)) {
    if (applied.includes(name) || !only.includes(name)) continue;
    await apply(trx);
    await trx.insertInto("migrations").values({ name }).execute();
  }
}

/** Brings the database up to date in one transaction, so a crash leaves it as it was. */
export const migrate = (db: Db): Promise<void> => exclusively(db, "migrations", applyMigrations);
