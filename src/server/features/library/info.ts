import type { Db } from "../../platform/database.ts";
import type { Tables } from "../../platform/tables.ts";
import { kindOf } from "./kinds.ts";

type NewVersion = Pick<Tables["fileVersions"], "pageId" | "number" | "size" | "sha256" | "mediaType">;

/** Forgets what was derived from these files' earlier bytes. What people said of them stays. */
export async function resetFileInfo(trx: Db, versions: NewVersion[]): Promise<void> {
  const date = Date.now();
  const blank = {
    date,
    width: null,
    height: null,
    hasThumbnail: 0,
    likeness: null,
    metadata: "{}",
    modelDescription: null,
    state: "waiting",
    error: null,
  } as const;
  await trx
    .insertInto("fileInfo")
    .values(
      versions.map(({ pageId, number, size, sha256, mediaType }) => {
        return { ...blank, pageId, version: number, kind: kindOf(mediaType), mediaType, size, sha256 };
      }),
    )
    .onConflict((conflict) =>
      conflict.column("pageId").doUpdateSet((eb) => ({
        ...blank,
        version: eb.ref("excluded.version"),
        kind: eb.ref("excluded.kind"),
        mediaType: eb.ref("excluded.mediaType"),
        size: eb.ref("excluded.size"),
        sha256: eb.ref("excluded.sha256"),
      })),
    )
    .execute();
}
