import { Readable } from "node:stream";
import { type Db, exclusively } from "../../platform/database.ts";
import { addJobs } from "../../platform/jobs.ts";
import { markReread } from "../../platform/stale.ts";
import { withBlobKeys } from "../files/store.ts";
import type { PlacedFile } from "../library/announce.ts";
import { dropExtracts, finishIndexing } from "../library/info.ts";
import type { Services } from "../services.ts";
import type { Extract } from "./formats.ts";

export interface Extracted extends Extract {
  pageId: string;
  version: number;
}

/** Thumbnails' keys by their bytes. */
type Keys = Map<Uint8Array | undefined, string>;

async function record(trx: Db, results: Extracted[], keys: Keys): Promise<PlacedFile[]> {
  const rows = await trx
    .selectFrom("fileInfo")
    .innerJoin("pages", "pages.id", "fileInfo.pageId")
    .innerJoin("drives", "drives.id", "pages.driveId")
    .select(["pages.id", "driveId", "scopeId", "version", "kind", "sha256", "intelligence"])
    .where(
      "pageId",
      "in",
      results.map(({ pageId }) => pageId),
    )
    .execute();
  // A file may have been replaced or deleted while it was read.
  const files = rows.flatMap((row) => {
    const extract = results.find(({ pageId, version }) => pageId === row.id && version === row.version);
    return extract ? { ...row, extract } : [];
  });
  if (keys.size > 0)
    await trx
      .updateTable("blobs")
      .set({ keepUntil: 0 })
      .where("key", "in", [...keys.values()])
      .execute();
  if (files.length === 0) return [];
  await dropExtracts(
    trx,
    files.map(({ id }) => id),
  );
  const toDescribe = files.filter(
    ({ kind, intelligence, extract }) => kind === "image" && intelligence && extract.thumbnails,
  );
  for (const file of files) {
    const { id, extract } = file;
    const { date, width = null, height = null, likeness = null, metadata = {}, thumbnails } = extract;
    const tileKey = keys.get(thumbnails?.tile) ?? null;
    const previewKey = keys.get(thumbnails?.preview) ?? tileKey;
    await trx
      .updateTable("fileInfo")
      .set({ date, width, height, likeness, tileKey, previewKey, hasThumbnail: tileKey ? 1 : 0 })
      .set({ metadata: JSON.stringify(metadata), step: toDescribe.includes(file) ? "describe" : null })
      .where("pageId", "=", id)
      .execute();
    if (tileKey && previewKey)
      await trx.updateTable("blobs").set({ pageId: id }).where("key", "in", [tileKey, previewKey]).execute();
  }
  const texts = files.flatMap(({ id, extract: { text } }) => (text ? { pageId: id, text } : []));
  if (texts.length > 0) await trx.insertInto("fileTexts").values(texts).execute();
  await addJobs(
    trx,
    "describe",
    toDescribe.map(({ sha256 }) => sha256),
  );
  const finished = files.filter((file) => !toDescribe.includes(file));
  for (const error of new Set(finished.map(({ extract }) => extract.error)))
    await finishIndexing(
      trx,
      finished.flatMap(({ id, extract }) => (extract.error === error ? id : [])),
      error ?? null,
    );
  await markReread(
    trx,
    files.map(({ id }) => id),
  );
  return files;
}

/** Stores what was read from some files, in one transaction. Gives those that it still applied to. */
export function saveExtracts(services: Services, results: Extracted[]): Promise<PlacedFile[]> {
  const images = results.flatMap(({ thumbnails }) =>
    [thumbnails?.tile ?? [], thumbnails?.preview ?? []].flat(),
  );
  return withBlobKeys(services, images.length, async (lent) => {
    const keys: Keys = new Map(images.map((image, index) => [image, lent[index] ?? ""]));
    const writes = [...keys].map(([image, key]) => services.blobs.write(key, Readable.from([image])));
    // Nothing may still be writing when a failure is cleaned up after.
    await Promise.allSettled(writes);
    await Promise.all(writes);
    return exclusively(services.db, "tree", (trx) => record(trx, results, keys));
  });
}
