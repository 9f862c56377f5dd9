import type { Db } from "../database.ts";
import { ownedBy, primary, required, sortedText } from "./columns.ts";

export async function pages(db: Db): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("drives")
    .addColumn("id", "text", primary)
    .addColumn("workspaceId", "text", ownedBy("workspaces"))
    .addColumn("name", "text", required)
    .addColumn("ownerId", "text")
    .addColumn("everyoneRole", "text")
    .addColumn("aiProvider", "text")
    .addColumn("aiModel", "text")
    .addColumn("intelligence", "integer", required)
    .addColumn("agentEnabled", "integer", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createTable("grants")
    .addColumn("scopeId", "text", required)
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("driveId", "text", ownedBy("drives"))
    .addColumn("role", "text", required)
    .addPrimaryKeyConstraint("grantsKey", ["scopeId", "userId"])
    .execute();
  await schema.createIndex("grantsByUser").on("grants").column("userId").execute();
  await schema
    .createTable("pages")
    .addColumn("id", "text", primary)
    .addColumn("driveId", "text", ownedBy("drives"))
    .addColumn("parentId", "text")
    .addColumn("scopeId", "text", required)
    .addColumn("type", "text", required)
    .addColumn("title", "text", required)
    .addColumn("position", sortedText(db), required)
    .addColumn("createdBy", "text", required)
    .addColumn("createdAt", "bigint", required)
    .addColumn("updatedAt", "bigint", required)
    .addColumn("trashedAt", "bigint")
    .addColumn("trashRootId", "text")
    .execute();
  await schema
    .createIndex("pagesByParent")
    .on("pages")
    .columns(["parentId", "position"])
    .where("parentId", "is not", null)
    .execute();
  await schema.createIndex("pagesByDrive").on("pages").columns(["driveId", "parentId", "position"]).execute();
  await schema
    .createIndex("pagesInTrash")
    .on("pages")
    .columns(["driveId", "trashedAt"])
    .where("trashedAt", "is not", null)
    .execute();
}
