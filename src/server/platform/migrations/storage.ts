import type { Db } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, primary, required, sortedText } from "./columns.ts";

export interface StorageTables {
  /** A resumable upload. `received` reaches `size` only in the transaction that makes it the page `pageId`. */
  uploads: {
    id: string;
    userId: string;
    /** Where it goes, as JSON, and the Upload-Metadata header that said so. */
    target: string;
    metadata: string;
    size: number;
    received: number;
    parts: number;
    pageId: string | null;
    expiresAt: number;
  };
  /** The blobs that an upload arrived in. They stay as they are, and are read one after another. */
  uploadParts: { key: string; uploadId: string; start: number; size: number };
  /** A server folder or S3 prefix, shown under the page `folderId`. */
  sources: {
    id: string;
    driveId: string;
    folderId: string | null;
    /** Where it is, as JSON. */
    location: string;
    sealedKeys: string | null;
    state: "waiting" | "scanning" | "done" | "failed" | "detaching";
    error: string | null;
    /** A JSON array of the first paths that the last scan had to leave out, with the reasons. */
    problems: string;
    scannedAt: number | null;
    createdBy: string;
    createdAt: number;
  };
  /** What the last scan found. A folder's path ends in a slash. */
  sourceEntries: {
    id: string;
    sourceId: string;
    path: string;
    /** Changes whenever the file does. */
    stamp: string;
    /** Null once someone has deleted the page for good, so that no scan brings it back. */
    pageId: string | null;
    /** 1 while its page is in the trash because the source no longer has it. */
    missing: Flag;
  };
}

export async function storage(db: Db): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("uploads")
    .addColumn("id", "text", primary)
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("target", "text", required)
    .addColumn("metadata", "text", required)
    .addColumn("size", "bigint", required)
    .addColumn("received", "bigint", required)
    .addColumn("parts", "integer", required)
    .addColumn("pageId", "text")
    .addColumn("expiresAt", "bigint", required)
    .execute();
  await schema.createIndex("uploadsByUser").on("uploads").columns(["userId", "pageId"]).execute();
  await schema
    .createTable("uploadParts")
    .addColumn("key", "text", (column) => primary(column).references("blobs.key").onDelete("cascade"))
    .addColumn("uploadId", "text", required)
    .addColumn("start", "bigint", required)
    .addColumn("size", "bigint", required)
    .execute();
  await schema.createIndex("partsByUpload").on("uploadParts").columns(["uploadId", "start"]).execute();
  await schema
    .createTable("sources")
    .addColumn("id", "text", primary)
    .addColumn("driveId", "text", ownedBy("drives"))
    .addColumn("folderId", "text", (column) => column.references("pages.id").onDelete("set null"))
    .addColumn("location", "text", required)
    .addColumn("sealedKeys", "text")
    .addColumn("state", "text", required)
    .addColumn("error", "text")
    .addColumn("problems", "text", required)
    .addColumn("scannedAt", "bigint")
    .addColumn("createdBy", "text", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createTable("sourceEntries")
    .addColumn("id", "text", primary)
    .addColumn("sourceId", "text", ownedBy("sources"))
    .addColumn("path", sortedText(db), required)
    .addColumn("stamp", "text", required)
    .addColumn("pageId", "text", (column) => column.references("pages.id").onDelete("set null"))
    .addColumn("missing", "integer", required)
    .addUniqueConstraint("sourceEntriesByPath", ["sourceId", "path"])
    .execute();
  await schema.createIndex("sourceEntriesByPage").on("sourceEntries").column("pageId").execute();
}
