import { setTimeout } from "node:timers/promises";
import { APICallError } from "@ai-sdk/provider";
import { providerFailure, retryDelay } from "../../agent/failures.ts";
import { type Db, exclusively, inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import type { JobKind } from "../../platform/jobs.ts";
import { markReread } from "../../platform/stale.ts";
import { imageForModel } from "../extraction/thumbnails.ts";
import { Announcer } from "../library/announce.ts";
import { finishIndexing } from "../library/info.ts";
import type { Services } from "../services.ts";
import { CapReached, waitForCaps } from "../usage/caps.ts";
import { type LibraryModel, libraryModel } from "./models.ts";
import { describeImage, type Seen } from "./vision.ts";

/** The images that have been read, so that a model could be shown them. */
export const readImages = (db: Db) =>
  db
    .selectFrom("fileInfo")
    .innerJoin("pages", "pages.id", "fileInfo.pageId")
    .where("kind", "=", "image")
    .where("previewKey", "is not", null)
    .where((eb) => eb.or([eb("step", "is", null), eb("step", "=", "describe")]));

const copiesOf = (db: Db, sha256: string) =>
  readImages(db)
    .innerJoin("drives", "drives.id", "pages.driveId")
    .select(["pages.id", "driveId", "scopeId", "trashedAt", "state", "describedWith"])
    .select(["intelligence", "aiProvider", "aiModel"])
    .where("sha256", "=", sha256)
    .execute();

type Copy = Awaited<ReturnType<typeof copiesOf>>[number];

/** Whether the model turned down this very image, so that asking it again would be no use. */
const isRejection = (error: unknown): boolean =>
  error instanceof Refusal
    ? error.code === "invalid"
    : APICallError.isInstance(error) && [400, 413, 415, 422].includes(error.statusCode ?? 0);

/** Whether it may pass by itself, unlike a wrong key or model. */
const isOutage = (error: unknown): boolean =>
  error instanceof Refusal
    ? error.code === "provider_failed"
    : !APICallError.isInstance(error) || error.isRetryable || error.statusCode === 200;

const worded = (error: unknown): string =>
  error instanceof CapReached
    ? error.message
    : providerFailure(error).message.replace(/^[^:]*/, "The vision model did not describe it");

/** Asks the model only if it has never seen these bytes. */
async function see(
  services: Services,
  { model, name }: LibraryModel<Parameters<typeof describeImage>[0]>,
  { sha256, pageId }: { sha256: string; pageId: string },
  signal: AbortSignal,
): Promise<Seen> {
  const { db } = services;
  const key = { sha256, model: name };
  const known = await db
    .selectFrom("imageDescriptions")
    .selectAll()
    .where((eb) => eb.and(key))
    .executeTakeFirst();
  if (known) return { description: known.description, tags: JSON.parse(known.tags) };
  const image = await imageForModel(services, pageId, sha256);
  if (!image) throw new Error("the file changed meanwhile.");
  const seen = await describeImage(model, image, signal);
  await db
    .insertInto("imageDescriptions")
    .values({ ...key, description: seen.description, tags: JSON.stringify(seen.tags) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return seen;
}

async function label(
  trx: Db,
  ids: string[],
  { description, tags }: Seen,
  describedWith: string,
): Promise<void> {
  await trx
    .updateTable("fileInfo")
    .set({ modelDescription: description, describedWith })
    .where("pageId", "in", ids)
    .execute();
  await trx.deleteFrom("fileTags").where("pageId", "in", ids).where("source", "=", "model").execute();
  const removed = await trx.selectFrom("removedTags").selectAll().where("pageId", "in", ids).execute();
  const barred = new Set(removed.map(({ pageId, tag }) => `${pageId} ${tag}`));
  const rows = ids.flatMap((pageId) =>
    tags.flatMap((tag) => (barred.has(`${pageId} ${tag}`) ? [] : { pageId, tag, source: "model" as const })),
  );
  if (rows.length > 0)
    await trx
      .insertInto("fileTags")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  await markReread(trx, ids);
  await finishIndexing(trx, ids, null);
}

/** Ends without a description. With `describedWith`, that model is not asked again unless a person retries. */
async function leave(
  trx: Db,
  ids: string[],
  error: string | null,
  describedWith: string | null = null,
): Promise<void> {
  await trx.updateTable("fileInfo").set({ describedWith }).where("pageId", "in", ids).execute();
  await finishIndexing(trx, ids, error);
}

/** Has a vision model describe and tag images. A job's key is a hash, so one request serves every copy. */
export function describeJob(services: Services): JobKind {
  const { db } = services;
  const announcer = new Announcer(services.bus);

  /** Changes those of these copies that still have these bytes. */
  async function change(
    sha256: string,
    copies: Copy[],
    work: (trx: Db, ids: string[]) => Promise<unknown>,
  ): Promise<void> {
    for (const batch of inBatches(copies, 100)) {
      await exclusively(db, "tree", async (trx) => {
        const same = await readImages(trx)
          .select(["id", "driveId", "scopeId"])
          .where("sha256", "=", sha256)
          .where(
            "id",
            "in",
            batch.map(({ id }) => id),
          )
          .execute();
        if (same.length > 0)
          await work(
            trx,
            same.map(({ id }) => id),
          );
      });
      announcer.add(batch);
    }
  }

  async function describeIn(driveId: string, sha256: string, signal: AbortSignal): Promise<void> {
    const copies = (await copiesOf(db, sha256)).filter((copy) => copy.driveId === driveId);
    const wanted = copies.filter(({ intelligence, trashedAt }) => intelligence && trashedAt === null);
    let due = wanted.filter(({ state }) => state === "waiting");
    let name: string | undefined;
    try {
      const vision = wanted[0] && (await libraryModel(services, "vision", { drive: wanted[0] }));
      const unwanted = copies.filter((copy) => copy.state !== "done" && !(vision && wanted.includes(copy)));
      await change(sha256, unwanted, (trx, ids) => leave(trx, ids, null));
      if (!vision) return;
      name = vision.name;
      // An import brings its descriptions along.
      const current = due.filter(({ describedWith }) => describedWith === name);
      await change(sha256, current, (trx, ids) => finishIndexing(trx, ids, null));
      due = wanted.filter(({ describedWith }) => describedWith !== name);
      if (!due[0]) return;
      const seen = await see(services, vision, { sha256, pageId: due[0].id }, signal);
      await change(sha256, due, (trx, ids) => label(trx, ids, seen, vision.name));
    } catch (cause) {
      signal.throwIfAborted();
      if (!isOutage(cause))
        return change(sha256, due, (trx, ids) =>
          leave(trx, ids, worded(cause), isRejection(cause) ? name : null),
        );
      const waiting = {
        state: "waiting",
        step: "describe",
        error: `${worded(cause).replace(/\.?$/, ".")} It will be tried again.`,
      } as const;
      await change(sha256, due, (trx, ids) =>
        trx.updateTable("fileInfo").set(waiting).where("pageId", "in", ids).execute(),
      );
      throw cause;
    }
  }

  return {
    name: "describe",
    concurrency: 4,
    batch: 1,
    // Over about six hours.
    attempts: 40,
    async run([sha256 = ""], signal) {
      const outages: unknown[] = [];
      for (const driveId of new Set((await copiesOf(db, sha256)).map((copy) => copy.driveId)))
        await describeIn(driveId, sha256, signal).catch((error: unknown) => outages.push(error));
      if (outages.length === 0) return;
      const capped = outages.find((error) => error instanceof CapReached);
      if (capped) return waitForCaps(db, capped.spender, "describe", sha256);
      // The next image would fare no better, so a provider in trouble is not sent the whole queue at once.
      await setTimeout(retryDelay(outages[0], 0) ?? 1000, undefined, { signal });
      throw outages[0];
    },
    async giveUp(sha256, cause) {
      const waiting = (await copiesOf(db, sha256)).filter(({ state }) => state === "waiting");
      await change(sha256, waiting, (trx, ids) => leave(trx, ids, worded(cause)));
    },
    close: () => announcer.flush(),
  };
}
