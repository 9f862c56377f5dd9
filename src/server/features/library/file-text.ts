import type { FileMetadata } from "../../../shared/file-details.ts";
import type { Db } from "../../platform/database.ts";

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
