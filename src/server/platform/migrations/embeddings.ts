import { sql } from "kysely";
import { type Db, isPostgres } from "../database.ts";
import { ownedBy, required } from "./columns.ts";

export interface EmbeddingTables {
  /** What a model made of a text, under the text's hash, so that none is sent twice. */
  embeddings: { model: string; hash: string; dimensions: number; vector: Uint8Array | string };
  /** The parts of a page's text, as it was when it was last embedded. */
  pageChunks: { pageId: string; start: number; chars: number; hash: string };
  /** `stamp` is the `updatedAt` of the text that `model` embedded, or failed to. */
  embeddedPages: { pageId: string; model: string; stamp: number; error: string | null };
}

export async function embeddings(db: Db): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("embeddings")
    .addColumn("model", "text", required)
    .addColumn("hash", "text", required)
    .addColumn("dimensions", "integer", required)
    // A plain array, which pgvector reads, so that the extension may be missing or come later.
    .addColumn("vector", isPostgres(db) ? sql`real[]` : "blob", required)
    .addPrimaryKeyConstraint("embeddingsKey", ["hash", "model"])
    .execute();
  await schema
    .createTable("pageChunks")
    .addColumn("pageId", "text", ownedBy("pages"))
    .addColumn("start", "integer", required)
    .addColumn("chars", "integer", required)
    .addColumn("hash", "text", required)
    .addPrimaryKeyConstraint("pageChunksKey", ["pageId", "start", "chars"])
    .execute();
  await schema
    .createTable("embeddedPages")
    .addColumn("pageId", "text", (column) => ownedBy("pages")(column).primaryKey())
    .addColumn("model", "text", required)
    .addColumn("stamp", "bigint", required)
    .addColumn("error", "text")
    .execute();
}
