import { APICallError } from "@ai-sdk/provider";
import { providerFailure } from "../../agent/failures.ts";
import { exclusively, inBatches } from "../../platform/database.ts";
import { addJobs, type JobKind } from "../../platform/jobs.ts";
import { Announcer } from "../library/announce.ts";
import type { Services } from "../services.ts";
import { CapReached, waitForCaps } from "../usage/caps.ts";
import { BYSTANDERS, type Chunk, hashOf } from "./chunks.ts";
import type { Chunked } from "./due.ts";
import { type Embedder, embed, embedder, packed } from "./embedder.ts";
import { PRUNE, watchChanges } from "./watch.ts";

/** So many are done before another drive has its turn. */
const PAGES_PER_RUN = 2000;
const PAGES_AT_ONCE = 32;
const TEXTS_PER_REQUEST = 64;
const REQUEST_MS = 120_000;

/** Whether the model turned down these very texts, so that asking it again would be no use. */
const isRejection = (error: unknown): boolean =>
  APICallError.isInstance(error) && [400, 413, 422].includes(error.statusCode ?? 0);

const worded = (error: unknown): string =>
  error instanceof CapReached
    ? error.message
    : providerFailure(error).message.replace(/^[^:]*/, "The embedding model did not answer");

/** Embeds those of the texts that the model has never been sent. False if the drive's switch went off meanwhile. */
async function send(
  { db }: Services,
  model: Embedder,
  driveId: string,
  texts: Pick<Chunk, "hash" | "text">[],
  signal: AbortSignal,
): Promise<boolean> {
  const missing = new Map(texts.map(({ hash, text }) => [hash, text]));
  for (const hashes of inBatches([...missing.keys()])) {
    const known = db
      .selectFrom("embeddings")
      .select("hash")
      .where("model", "=", model.name)
      .where("hash", "in", hashes);
    for (const { hash } of await known.execute()) missing.delete(hash);
  }
  const size = Math.min(TEXTS_PER_REQUEST, (await model.model.maxEmbeddingsPerCall) ?? Infinity);
  for (const batch of inBatches([...missing], size)) {
    const drive = await db
      .selectFrom("drives")
      .select("intelligence")
      .where("id", "=", driveId)
      .executeTakeFirst();
    if (!drive?.intelligence) return false;
    const slow = AbortSignal.timeout(REQUEST_MS);
    const vectors = await embed(
      model,
      batch.map(([, text]) => text),
      AbortSignal.any([signal, slow]),
    ).catch((error: unknown) => {
      throw slow.aborted ? new Error("it took over two minutes.") : error;
    });
    const rows = batch.map(([hash], index) => {
      const vector = vectors[index] ?? [];
      return { model: model.name, hash, dimensions: vector.length, vector: packed(db, vector) };
    });
    await db
      .insertInto("embeddings")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  return true;
}

function record(
  { db }: Services,
  { name: model }: Embedder,
  pages: Chunked[],
  error: string | null,
): Promise<void> {
  return exclusively(db, "tree", async (trx) => {
    const rows = await trx
      .selectFrom("pages")
      .select("id")
      .where(
        "id",
        "in",
        pages.map(({ id }) => id),
      )
      .execute();
    const ids = rows.map(({ id }) => id);
    const left = pages.filter(({ id }) => ids.includes(id));
    if (left.length === 0) return;
    await trx.deleteFrom("embeddedPages").where("pageId", "in", ids).execute();
    await trx
      .insertInto("embeddedPages")
      .values(left.map(({ id, stamp }) => ({ pageId: id, model, stamp, error })))
      .execute();
    await trx.deleteFrom("pageChunks").where("pageId", "in", ids).execute();
    const chunks = left.flatMap(({ id, chunks }) =>
      chunks.map(({ start, chars, hash }) => ({ pageId: id, start, chars, hash })),
    );
    for (const batch of inBatches(chunks)) await trx.insertInto("pageChunks").values(batch).execute();
  });
}

/** Pages of one drive. One that the model turns down fails alone. */
async function embedPages(
  services: Services,
  model: Embedder,
  pages: Chunked[],
  signal: AbortSignal,
): Promise<void> {
  try {
    const chunks = pages.flatMap((page) => page.chunks);
    if (await send(services, model, pages[0]?.driveId ?? "", chunks, signal))
      await record(services, model, pages, null);
  } catch (error) {
    if (!isRejection(error)) throw error;
    if (pages.length === 1) await record(services, model, pages, worded(error));
    else for (const page of pages) await embedPages(services, model, [page], signal);
  }
}

async function prune({ db, search }: Services): Promise<void> {
  const kept = BYSTANDERS.map(hashOf);
  const unused = (await search.patterns.run("unusedHashes")).filter((hash) => !kept.includes(hash));
  for (const hashes of inBatches(unused, 100)) {
    await db.deleteFrom("embeddings").where("hash", "in", hashes).execute();
    await new Promise(setImmediate);
  }
}

/** Embeds what has changed in drives with intelligence on. A job's key is a drive, or a document that was edited. */
export function embedJob(services: Services): JobKind {
  const { db, search } = services;
  const announcer = new Announcer(services.bus);
  const watcher = watchChanges(services);

  async function embedDue(key: string, signal: AbortSignal): Promise<void> {
    // What is wrong with the choice of model shows in the indexing status, and mending it starts this again.
    const chosen = (): Promise<Embedder | undefined> => embedder(services).catch(() => undefined);
    const model = await chosen();
    if (!model) return;
    await search.catchUp();
    if (await db.selectFrom("stale").select("id").where("id", "=", key).executeTakeFirst())
      return watcher.edited([key]);
    const due = await search.patterns.run("duePages", model.name, key, PAGES_PER_RUN);
    for (const ids of inBatches(due, PAGES_AT_ONCE)) {
      signal.throwIfAborted();
      if ((await chosen())?.name !== model.name) return;
      const pages = await search.patterns.run("chunkPages", ids);
      try {
        for (const driveId of new Set(pages.map((page) => page.driveId))) {
          // First, so that a wrong model's name is not taken for a fault of each page.
          await send(
            services,
            model,
            driveId,
            BYSTANDERS.map((text) => ({ text, hash: hashOf(text) })),
            signal,
          );
          await embedPages(
            services,
            model,
            pages.filter((page) => page.driveId === driveId),
            signal,
          );
        }
      } catch (error) {
        signal.throwIfAborted();
        await record(
          services,
          model,
          pages.map((page) => ({ ...page, stamp: -1 })),
          worded(error),
        );
        if (error instanceof CapReached) return waitForCaps(db, error.spender, "embed", key);
        throw error;
      } finally {
        announcer.add(pages);
      }
    }
    if (due.length === PAGES_PER_RUN) await addJobs(db, "embed", [key]);
  }

  return {
    name: "embed",
    // Two at once could both send a text that is in two pages.
    concurrency: 1,
    batch: 1,
    // Over about six hours.
    attempts: 40,
    start: watcher.start,
    run: ([key = ""], signal) => (key === PRUNE ? prune(services) : embedDue(key, signal)),
    async close() {
      await announcer.flush();
      await watcher.close();
    },
  };
}
