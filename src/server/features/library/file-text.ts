import type { FileMetadata } from "../../../shared/file-details.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/database.ts";
import { formatOf } from "../extraction/formats.ts";

/**
 * A file as search and agents read it. Its own text comes first, so that lines have the numbers that they have
 * in the file. What follows has no headings such as "Camera", which a search would find in every photo.
 */
export async function fileText(db: Db, pageId: string): Promise<string> {
  const info = await db
    .selectFrom("fileInfo")
    .select((eb) => [
      "description",
      "modelDescription",
      "metadata",
      eb.selectFrom("fileTexts").select("text").where("pageId", "=", pageId).as("text"),
      eb.exists(eb.selectFrom("fileTags").select("tag").where("pageId", "=", pageId)).as("isTagged"),
    ])
    .where("pageId", "=", pageId)
    .executeTakeFirst();
  if (!info) return "";
  const tags = info.isTagged
    ? await db.selectFrom("fileTags").select("tag").where("pageId", "=", pageId).orderBy("tag").execute()
    : [];
  const { title, author, subject, keywords, camera, lens }: FileMetadata = JSON.parse(info.metadata);
  const about = [
    info.description ?? info.modelDescription,
    tags.map(({ tag }) => `#${tag}`).join(" "),
    ...[title, subject, keywords, author && `By ${author}`, camera, lens],
  ].filter(Boolean);
  const text = info.text ?? "";
  if (about.length === 0) return text;
  return `${text}${text && (text.endsWith("\n") ? "\n" : "\n\n")}${about.join("\n")}\n`;
}

/** Why `fileText` may not be what the file says, lest a reader take it for empty or whole. */
export async function fileTextCaveat(db: Db, pageId: string): Promise<string | undefined> {
  const info = await db
    .selectFrom("fileInfo")
    .select(["step", "error", "mediaType", "metadata"])
    .where("pageId", "=", pageId)
    .executeTakeFirst();
  if (!info) return undefined;
  const format = formatOf(info.mediaType);
  if (!format) return "The contents of this type of file are not read.";
  if (info.step === "extract") return "This file has not been read yet. Try again in a moment.";
  const { truncated }: FileMetadata = JSON.parse(info.metadata);
  const cut = `Only its first ${LIMITS.indexing.textChars.toLocaleString("en")} characters were read.`;
  return info.error ?? (truncated ? cut : undefined);
}
