import { type Db, exclusively } from "../database.ts";
import { accounts } from "./accounts.ts";
import { audit } from "./audit.ts";
import { primary } from "./columns.ts";
import { conversations } from "./conversations.ts";
import { documents } from "./documents.ts";
import { embeddings } from "./embeddings.ts";
import { files } from "./files.ts";
import { hygiene } from "./hygiene.ts";
import { jobs } from "./jobs.ts";
import { library } from "./library.ts";
import { listing } from "./listing.ts";
import { media } from "./media.ts";
import { models } from "./models.ts";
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
};

/** Brings the database up to date in one transaction, so a crash leaves it as it was. */
export function migrate(db: Db): Promise<void> {
  return exclusively(db, "migrations", async (trx) => {
    await trx.schema.createTable("migrations").ifNotExists().addColumn("name", "text", primary).execute();
    const applied = (await trx.selectFrom("migrations").select("name").execute()).map((row) => row.name);
    if (applied.some((name) => !(name in MIGRATIONS))) {
      throw new Error("This data was written by a newer Coterie. Upgrade to open it; nothing was changed.");
    }
    for (const [name, apply] of Object.entries(MIGRATIONS)) {
      if (applied.includes(name)) continue;
      await apply(trx);
      await trx.insertInto("migrations").values({ name }).execute();
    }
  });
}
