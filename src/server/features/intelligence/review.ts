import { setImmediate } from "node:timers/promises";
import { exclusively, inBatches } from "../../platform/database.ts";
import { addJobs, type JobKind } from "../../platform/jobs.ts";
import { announceFiles } from "../library/announce.ts";
import type { Services } from "../services.ts";
import { readImages } from "./describe.ts";
import { libraryModel } from "./models.ts";

/** Queues the images whose descriptions are not from the drive's present model, or ends their waiting if it has none. */
async function review(services: Services, driveId: string): Promise<void> {
  const { db, bus, jobs } = services;
  const drive = await db.selectFrom("drives").selectAll().where("id", "=", driveId).executeTakeFirst();
  if (!drive) return;
  // A model that cannot be reached or is set up wrongly shows as the error of images that have no description.
  const vision = drive.intelligence
    ? await libraryModel(services, "vision", { drive }).catch(() => ({ name: null }))
    : undefined;
  const images = await readImages(db)
    .select(["id", "driveId", "scopeId", "sha256"])
    .where("driveId", "=", driveId)
    .where("trashedAt", "is", null)
    .where((eb) => {
      if (!vision) return eb("state", "in", ["waiting", "failed"]);
      const outdated = vision.name ? [eb("describedWith", "!=", vision.name)] : [];
      return eb.or([eb("describedWith", "is", null), ...outdated]);
    })
    .execute();
  for (const batch of inBatches(images)) {
    await exclusively(db, "tree", async (trx) => {
      await trx
        .updateTable("fileInfo")
        .set({ state: "waiting", step: "describe", error: null, describedWith: null })
        .where(
          "pageId",
          "in",
          readImages(trx)
            .select("id")
            .where(
              "id",
              "in",
              batch.map(({ id }) => id),
            ),
        )
        .execute();
      await addJobs(
        trx,
        "describe",
        batch.map(({ sha256 }) => sha256),
      );
    });
    jobs.wake("describe");
    await setImmediate();
  }
  await announceFiles(bus, images);
}

/** A job's key is a drive, whose switch, model or files have changed. */
export function reviewJob(services: Services): JobKind {
  const { db, bus, jobs } = services;
  const reviewAll = async (): Promise<void> => {
    const drives = await db.selectFrom("drives").select("id").where("intelligence", "=", 1).execute();
    await addJobs(
      db,
      "review",
      drives.map(({ id }) => id),
    );
    jobs.wake("review");
  };
  bus.subscribe("models", reviewAll, "here");
  // What a model saw in an image goes with the image's last copy.
  const forgetErased = async (): Promise<void> => {
    await db
      .deleteFrom("imageDescriptions")
      .where((eb) =>
        eb.not(
          eb.exists(
            eb
              .selectFrom("fileVersions")
              .select("pageId")
              .whereRef("fileVersions.sha256", "=", "imageDescriptions.sha256"),
          ),
        ),
      )
      .execute();
  };
  bus.subscribe("erased", forgetErased, "here");
  return {
    name: "review",
    concurrency: 1,
    batch: 1,
    attempts: 5,
    // The environment may name another model than it did.
    start: reviewAll,
    run: ([driveId = ""]) => review(services, driveId),
  };
}
