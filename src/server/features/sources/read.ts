import type { SourceLocation } from "../../../shared/sources.ts";
import type { ByteRange } from "../../platform/blobs.ts";
import { Refusal } from "../../platform/errors.ts";
import { addJobs } from "../../platform/jobs.ts";
import type { Tables } from "../../platform/tables.ts";
import type { Services } from "../services.ts";
import { folderOrigin } from "./folder.ts";
import type { Origin } from "./origin.ts";
import { prefixOrigin } from "./prefix.ts";

export type SourceRow = Tables["sources"];
export type Entry = Tables["sourceEntries"];

/** Starts the key of a blob that is a file in a source. Its entry's id follows. */
export const ATTACHED = "attached:";
export const SCAN = "scan";

export function originOf(
  { settings, vault }: Pick<Services, "settings" | "vault">,
  source: Pick<SourceRow, "location" | "sealedKeys">,
): Origin {
  const location: SourceLocation = JSON.parse(source.location);
  if (location.kind === "folder") return folderOrigin(location.path, settings.dataDir);
  const keys = source.sealedKeys ? JSON.parse(vault.open(source.sealedKeys)) : undefined;
  return prefixOrigin(location, keys, settings.env);
}

export async function* readAttached(
  services: Pick<Services, "settings" | "vault" | "db">,
  entryId: string,
  range?: ByteRange,
): AsyncGenerator<Uint8Array> {
  const entry = await services.db
    .selectFrom("sourceEntries")
    .innerJoin("sources", "sources.id", "sourceEntries.sourceId")
    .select(["sourceId", "path", "stamp", "location", "sealedKeys", "state"])
    .where("sourceEntries.id", "=", entryId)
    .executeTakeFirst();
  if (!entry) throw new Refusal("not_found", "This file's source is no longer attached.");
  try {
    yield* originOf(services, entry).read(entry, range);
  } catch (error) {
    // Readers need not be admins, so they are not told where the source is.
    if (!(error instanceof Refusal))
      throw new Refusal("unavailable", "This file cannot be read from its source at the moment.");
    if (entry.state === "done") await addJobs(services.db, SCAN, [entry.sourceId]);
    throw error;
  }
}
