import type { EmbeddingProgress } from "../../../shared/file-details.ts";
import { Refusal } from "../../platform/errors.ts";
import { addJobs } from "../../platform/jobs.ts";
import type { DriveRow } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { portable } from "../search/find.ts";
import { inReach } from "../search/store.ts";
import { embedder } from "./embedder.ts";

/** Null while the drive has intelligence off, or there is no embedding model. */
export async function embeddingProgress(
  context: Context,
  drive: DriveRow,
): Promise<EmbeddingProgress | null> {
  if (!drive.intelligence) return null;
  try {
    const model = await embedder(context);
    const reach = { actor: portable(context.actor), driveId: drive.id };
    return model ? await context.search.queries.run("embeddingCounts", model.name, reach) : null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { model: null, waiting: 0, done: 0, failed: 0, error: error.message };
  }
}

/** Asks again, now, for the pages that the model turned down or did not answer for. */
export async function retryEmbedding({ db, actor, jobs }: Context, driveId: string): Promise<void> {
  await db
    .deleteFrom("embeddedPages")
    .where("error", "is not", null)
    .where((eb) =>
      eb.exists(
        db
          .selectFrom("pages")
          .select("id")
          .where(inReach({ actor, driveId }))
          .where("id", "=", eb.ref("embeddedPages.pageId")),
      ),
    )
    .execute();
  await addJobs(db, "embed", [driveId]);
  jobs.wake("embed");
}
