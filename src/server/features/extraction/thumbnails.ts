import { buffer } from "node:stream/consumers";
import type { Db } from "../../platform/database.ts";
import type { Services } from "../services.ts";

export async function thumbnailKey(
  db: Db,
  pageId: string,
  size: "tile" | "preview",
): Promise<string | undefined> {
  const row = await db
    .selectFrom("fileInfo")
    .select(["tileKey", "previewKey"])
    .where("pageId", "=", pageId)
    .executeTakeFirst();
  return row?.[`${size}Key`] ?? undefined;
}

/**
 * An image file as every provider takes it: an upright JPEG of at most 1,568 pixels a side, without EXIF.
 * Undefined for other files, and until the image has been read, and if its bytes are not those of `sha256`.
 * The caller checks access.
 */
export async function imageForModel(
  { db, blobs }: Pick<Services, "db" | "blobs">,
  pageId: string,
  sha256?: string,
): Promise<{ data: Uint8Array; mediaType: "image/jpeg" } | undefined> {
  const row = await db
    .selectFrom("fileInfo")
    .select("previewKey")
    .where("pageId", "=", pageId)
    .where("kind", "=", "image")
    .where((eb) => eb.and({ sha256 }))
    .executeTakeFirst();
  return row?.previewKey
    ? { data: await buffer(blobs.read(row.previewKey)), mediaType: "image/jpeg" }
    : undefined;
}
