import { type Db, inBatches } from "../../platform/database.ts";
import { addJobs } from "../../platform/jobs.ts";
import type { Tables } from "../../platform/tables.ts";
import { kindOf } from "./kinds.ts";

type NewVersion = Pick<Tables["fileVersions"], "pageId" | "number" | "size" | "sha256" | "mediaType"> & {
  modifiedAt?: number | null;
};

/** Lets go of these files' texts and thumbnails. The next sweep of storage removes the blobs. */
export async function dropExtracts(trx: Db, pageIds: string[]): Promise<void> {
  const thumbnails = await trx
    .selectFrom("fileInfo")
    .select(["tileKey", "previewKey"])
    .where("pageId", "in", pageIds)
    .execute();
  for (const keys of inBatches(
    thumbnails.flatMap(({ tileKey, previewKey }) => (tileKey && previewKey ? [tileKey, previewKey] : [])),
  ))
    await trx.updateTable("blobs").set({ pageId: null, keepUntil: 0 }).where("key", "in", keys).execute();
  await trx.deleteFrom("fileTexts").where("pageId", "in", pageIds).execute();
}

/** Forgets what was derived from these files' earlier bytes, and has the new ones indexed. What people said of them stays. */
export async function resetFileInfo(trx: Db, versions: NewVersion[]): Promise<void> {
  const replaced = versions.filter(({ number }) => number > 1).map(({ pageId }) => pageId);
  if (replaced.length > 0) {
    await dropExtracts(trx, replaced);
    await trx.deleteFrom("fileTags").where("pageId", "in", replaced).where("source", "=", "model").execute();
  }
  const blank = {
    width: null,
    height: null,
    hasThumbnail: 0,
    tileKey: null,
    previewKey: null,
    likeness: null,
    metadata: "{}",
    modelDescription: null,
    describedWith: null,
    state: "waiting",
    step: "extract",
    error: null,
  } as const;
  await trx
    .insertInto("fileInfo")
    .values(
      versions.map(({ pageId, number, size, sha256, mediaType, modifiedAt }) => {
        return {
          ...blank,
          pageId,
          version: number,
          date: modifiedAt ?? Date.now(),
          kind: kindOf(mediaType),
          mediaType,
          size,
          sha256,
          isNew: 1 as const,
        };
      }),
    )
    .onConflict((conflict) =>
      conflict.column("pageId").doUpdateSet((eb) => ({
        ...blank,
        version: eb.ref("excluded.version"),
        date: eb.ref("excluded.date"),
        kind: eb.ref("excluded.kind"),
        mediaType: eb.ref("excluded.mediaType"),
        size: eb.ref("excluded.size"),
        sha256: eb.ref("excluded.sha256"),
      })),
    )
    .execute();
  await addJobs(
    trx,
    "extract",
    versions.map(({ pageId }) => pageId),
  );
}

/** Ends these files' indexing, and hands those that are new to the automations. */
export async function finishIndexing(trx: Db, pageIds: string[], error: string | null): Promise<void> {
  for (const ids of inBatches(pageIds)) {
    const files = trx.updateTable("fileInfo").where("pageId", "in", ids);
    await files.set({ state: error ? "failed" : "done", step: null, error }).execute();
    const fresh = await files.set({ isNew: 0 }).where("isNew", "=", 1).returning("pageId").execute();
    await addJobs(
      trx,
      "automate",
      fresh.map(({ pageId }) => pageId),
    );
  }
}
