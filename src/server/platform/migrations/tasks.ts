import type { Db } from "../database.ts";
import { ownedBy, primary, required, sortedText } from "./columns.ts";

export async function tasks(db: Db): Promise<void> {
  await db.schema
    .createTable("tasks")
    .addColumn("id", "text", primary)
    .addColumn("pageId", "text", ownedBy("pages"))
    .addColumn("title", "text", required)
    .addColumn("status", "text", required)
    .addColumn("assigneeId", "text")
    .addColumn("dueDate", "text")
    .addColumn("position", sortedText(db), required)
    .execute();
  await db.schema.createIndex("tasksByPage").on("tasks").columns(["pageId", "position"]).execute();
}
