import type { Db } from "../../platform/database.ts";
import { addJobs } from "../../platform/jobs.ts";
import { kindOf } from "../library/kinds.ts";
import { mediaTypeOf, UNKNOWN_TYPE } from "./store.ts";

/**
 * Reads a file again as what its new name says, if it was of no known type or could not be read. Any other file
 * keeps its type, since a new name does not convert it.
 */
export async function retypeFile(trx: Db, page: { id: string; title: string }, title: string): Promise<void> {
  const mediaType = await mediaTypeOf(title);
  if (mediaType === UNKNOWN_TYPE || mediaType === (await mediaTypeOf(page.title))) return;
  const file = await trx
    .updateTable("fileInfo")
    .set({ mediaType, kind: kindOf(mediaType), state: "waiting", step: "extract", error: null })
    .where("pageId", "=", page.id)
    .where((eb) => eb.or([eb("state", "=", "failed"), eb("mediaType", "=", UNKNOWN_TYPE)]))
    .returning("version")
    .executeTakeFirst();
  if (!file) return;
  await trx
    .updateTable("fileVersions")
    .set({ mediaType })
    .where("pageId", "=", page.id)
    .where("number", "=", file.version)
    .execute();
  await addJobs(trx, "extract", [page.id]);
}
