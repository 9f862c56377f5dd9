import type { FileKind, IndexState } from "../../../shared/library.ts";
import type { Db } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, required } from "./columns.ts";

export interface LibraryTables {
  /** One row for each FILE page, about its current version. */
  fileInfo: {
    pageId: string;
    version: number;
    kind: FileKind;
    mediaType: string;
    size: number;
    sha256: string;
    /** When it was taken or written, if the file says so; else when it was stored. */
    date: number;
    width: number | null;
    height: number | null;
    hasThumbnail: Flag;
    /** 64 bits in hex, few of which differ between images that look alike or texts that are nearly equal. */
    likeness: string | null;
    /** A JSON object of what the file says of itself: camera, author, pages. */
    metadata: string;
    /** A person's. It outlives new versions, and wins over the model's. */
    description: string | null;
    modelDescription: string | null;
    state: IndexState;
    error: string | null;
    /** The job that it waits for. */
    step: "extract" | "describe" | null;
    /** The blobs of its thumbnails. A small image has one for both. */
    tileKey: string | null;
    previewKey: string | null;
    /** The model that last described it, or failed to. */
    describedWith: string | null;
    /** 1 until it has been indexed for the first time. */
    isNew: Flag | null;
  };
  /** Tags are in lower case and NFC. */
  fileTags: { pageId: string; tag: string; source: "person" | "model" };
  /** Tags that a person took off, which no model puts back. */
  removedTags: { pageId: string; tag: string };
  /** What a model said of an image, so that no copy of it is sent again. `tags` is a JSON array. */
  imageDescriptions: { sha256: string; model: string; description: string; tags: string };
  /** The text that was read from a file's current version. */
  fileTexts: { pageId: string; text: string };
}

export async function library({ schema }: Db): Promise<void> {
  await schema
    .createTable("fileInfo")
    .addColumn("pageId", "text", (column) => ownedBy("pages")(column).primaryKey())
    .addColumn("version", "integer", required)
    .addColumn("kind", "text", required)
    .addColumn("mediaType", "text", required)
    .addColumn("size", "bigint", required)
    .addColumn("sha256", "text", required)
    .addColumn("date", "bigint", required)
    .addColumn("width", "integer")
    .addColumn("height", "integer")
    .addColumn("hasThumbnail", "integer", required)
    .addColumn("likeness", "text")
    .addColumn("metadata", "text", required)
    .addColumn("description", "text")
    .addColumn("modelDescription", "text")
    .addColumn("state", "text", required)
    .addColumn("error", "text")
    .addColumn("step", "text")
    .addColumn("tileKey", "text")
    .addColumn("previewKey", "text")
    .addColumn("describedWith", "text")
    .addColumn("isNew", "integer")
    .execute();
  await schema.createIndex("fileInfoByHash").on("fileInfo").column("sha256").execute();
  await schema.createIndex("fileInfoByState").on("fileInfo").columns(["state", "pageId"]).execute();
  await schema.createIndex("fileVersionsByHash").on("fileVersions").column("sha256").execute();
  await schema
    .createTable("removedTags")
    .addColumn("pageId", "text", ownedBy("pages"))
    .addColumn("tag", "text", required)
    .addPrimaryKeyConstraint("removedTagsKey", ["pageId", "tag"])
    .execute();
  await schema
    .createTable("imageDescriptions")
    .addColumn("sha256", "text", required)
    .addColumn("model", "text", required)
    .addColumn("description", "text", required)
    .addColumn("tags", "text", required)
    .addPrimaryKeyConstraint("imageDescriptionsKey", ["sha256", "model"])
    .execute();
  await schema
    .createTable("fileTags")
    .addColumn("pageId", "text", ownedBy("pages"))
    .addColumn("tag", "text", required)
    .addColumn("source", "text", required)
    .addPrimaryKeyConstraint("fileTagsKey", ["pageId", "tag"])
    .execute();
  await schema.createIndex("fileTagsByTag").on("fileTags").column("tag").execute();
  await schema
    .createTable("fileTexts")
    .addColumn("pageId", "text", (column) => ownedBy("pages")(column).primaryKey())
    .addColumn("text", "text", required)
    .execute();
}
