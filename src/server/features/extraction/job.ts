import { LIMITS } from "../../../shared/limits.ts";
import { exclusively } from "../../platform/database.ts";
import type { JobKind } from "../../platform/jobs.ts";
import { Announcer } from "../library/announce.ts";
import { finishIndexing } from "../library/info.ts";
import type { Services } from "../services.ts";
import { type Extract, formatOf, megabytes, TEXT_BYTES } from "./formats.ts";
import { READERS, ReaderPool } from "./pool.ts";
import { type Extracted, saveExtracts } from "./save.ts";

/** What has been read is committed this often, or as soon as it has this much text: everyone's typing waits for a commit. */
const COMMIT = { ms: 250, chars: 500_000 };
/** Uploads that come in a row make one batch. */
const WAKE_MS = 100;

/** The files that wait to be read. An import queues its files again once it has put them in place. */
const waitingFiles = ({ db }: Services, pageIds: string[]) =>
  db
    .selectFrom("fileInfo")
    .innerJoin("pages", "pages.id", "fileInfo.pageId")
    .innerJoin("fileVersions", (join) =>
      join.onRef("fileVersions.pageId", "=", "fileInfo.pageId").onRef("number", "=", "version"),
    )
    .select(["pages.id", "driveId", "scopeId", "version", "blobKey", "fileInfo.size", "fileInfo.mediaType"])
    .where("fileInfo.pageId", "in", pageIds)
    .where("step", "=", "extract")
    .where("scopeId", "not in", db.selectFrom("imports").select("id"))
    .orderBy("fileInfo.size")
    .execute();

type WaitingFile = Awaited<ReturnType<typeof waitingFiles>>[number];

/** Reads each file's text, metadata and thumbnails. */
export function extractJob(services: Services): JobKind {
  const { db, blobs, bus, jobs, log } = services;
  const pool = new ReaderPool();
  const announcer = new Announcer(bus);
  let waking: NodeJS.Timeout | undefined;
  bus.subscribe("tree", () => {
    if (waking) return;
    waking = setTimeout(() => {
      waking = undefined;
      jobs.wake("extract");
    }, WAKE_MS).unref();
  });

  async function extract({ blobKey, size, mediaType }: WaitingFile, signal: AbortSignal): Promise<Extract> {
    const format = formatOf(mediaType);
    if (!format || size === 0) return {};
    if (format === "text" && size > TEXT_BYTES)
      return pool.read(format, blobs.read(blobKey, { start: 0, end: TEXT_BYTES - 1 }), signal);
    const { fileBytes } = LIMITS.indexing;
    if (size > fileBytes) return { error: `It is larger than the ${megabytes(fileBytes)} that are indexed.` };
    return pool.read(format, blobs.read(blobKey), signal);
  }

  async function run(pageIds: string[], signal: AbortSignal): Promise<void> {
    const queue = await waitingFiles(services, pageIds);
    const ready: Extracted[] = [];
    const failures: unknown[] = [];
    let saving = Promise.resolve();
    const commit = (): Promise<void> => {
      saving = saving
        .then(async () => {
          if (ready.length === 0) return;
          announcer.add(await saveExtracts(services, ready.splice(0)));
          jobs.wake("describe");
        })
        .catch((error: unknown) => void failures.push(error));
      return saving;
    };
    const work = async (): Promise<void> => {
      for (let file = queue.shift(); file; file = queue.shift()) {
        try {
          ready.push({ ...(await extract(file, signal)), pageId: file.id, version: file.version });
        } catch (error) {
          failures.push(error);
        }
        if (ready.reduce((chars, { text = "" }) => chars + text.length, 0) > COMMIT.chars) await commit();
      }
    };
    const timer = setInterval(commit, COMMIT.ms);
    await Promise.all(Array.from({ length: READERS }, work));
    clearInterval(timer);
    await commit();
    if (failures.length > 0) throw failures[0];
  }

  return {
    name: "extract",
    // More batches than readers, so that batches which wait for one slow file leave no reader idle.
    concurrency: READERS + 1,
    batch: 64,
    attempts: 5,
    run,
    async giveUp(pageId, err) {
      log.error({ err, pageId }, "A file could not be indexed");
      const files = await waitingFiles(services, [pageId]);
      const error = "The server could not fetch or read it. Try again; the server's log says more.";
      await exclusively(db, "tree", (trx) =>
        finishIndexing(
          trx,
          files.map(({ id }) => id),
          error,
        ),
      );
      announcer.add(files);
    },
    async close() {
      pool.close();
      await announcer.flush();
    },
  };
}
