import type { EmbeddingModelV3 } from "@ai-sdk/provider";
import { sql } from "kysely";
import { LIMITS } from "../../../shared/limits.ts";
import { embedTexts } from "../../agent/calls.ts";
import { type Db, isPostgres } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { type LibraryModel, libraryModel } from "../intelligence/models.ts";
import type { Services } from "../services.ts";

export type Embedder = LibraryModel<EmbeddingModelV3>;

const NO_PGVECTOR =
  "This PostgreSQL lacks the pgvector extension, so search goes by words alone. Install it, and run CREATE EXTENSION vector as a superuser.";

async function hasVectors(db: Db): Promise<boolean> {
  if (!isPostgres(db)) return true;
  const installed = async (): Promise<boolean> =>
    (await sql`select 1 from pg_extension where extname = 'vector'`.execute(db)).rows.length > 0;
  // Creating it fails where the server lacks it, the role may not, or another node just has.
  return (
    (await installed()) || sql`create extension if not exists vector`.execute(db).then(installed, installed)
  );
}

/** The embedding model, if there is one. Refuses, saying what to mend, if it cannot be used. */
export async function embedder(services: Services, userId?: string): Promise<Embedder | undefined> {
  const model = await libraryModel(services, "embedding", { userId });
  if (model && !(await hasVectors(services.db))) throw new Refusal("unavailable", NO_PGVECTOR);
  return model;
}

/** One request. */
export async function embed(
  { model }: Embedder,
  values: string[],
  abortSignal: AbortSignal,
): Promise<number[][]> {
  const embeddings = await embedTexts(model, values, abortSignal);
  const usable = (vector: number[]): boolean =>
    vector.length > 0 && vector.length <= LIMITS.search.dimensions && vector.every(Number.isFinite);
  if (embeddings.length !== values.length || !embeddings.every(usable))
    throw new Error("It did not give one vector for each text.");
  return embeddings;
}

/** A vector as this database stores it. */
export const packed = (db: Db, vector: number[]): Uint8Array | string =>
  isPostgres(db) ? `{${vector.map(Math.fround)}}` : Buffer.from(Float32Array.from(vector).buffer);
