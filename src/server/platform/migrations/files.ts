import type { Db } from "../database.ts";
import { ownedBy, primary, required } from "./columns.ts";

export async function files(db: Db): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("blobs")
    .addColumn("key", "text", primary)
    .addColumn("pageId", "text", (column) => column.references("pages.id").onDelete("set null"))
    .addColumn("keepUntil", "bigint", required)
    .execute();
  await schema.createIndex("blobsByPage").on("blobs").columns(["pageId", "keepUntil"]).execute();
  await schema
    .createTable("fileVersions")
    .addColumn("pageId", "text", ownedBy("pages"))
    .addColumn("number", "integer", required)
    .addColumn("blobKey", "text", required)
    .addColumn("size", "bigint", required)
    .addColumn("sha256", "text", required)
    .addColumn("mediaType", "text", required)
    .addColumn("createdBy", "text", required)
    .addColumn("createdAt", "bigint", required)
    .addColumn("modifiedAt", "bigint")
    .addPrimaryKeyConstraint("fileVersionsKey", ["pageId", "number"])
    .execute();
  await schema.createIndex("pagesByTitle").on("pages").columns(["title", "driveId", "parentId"]).execute();
  await schema
    .createTable("imports")
    .addColumn("id", "text", primary)
    .addColumn("driveId", "text", ownedBy("drives"))
    .addColumn("userId", "text", required)
    .addColumn("done", "integer", required)
    .addColumn("total", "integer", required)
    .addColumn("keepUntil", "bigint", required)
    .execute();
}
