import type { Db } from "../database.ts";
import { bytes, primary, required } from "./columns.ts";

export async function documents(db: Db): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("authors")
    .addColumn("id", "text", primary)
    .addColumn("kind", "text", required)
    .addColumn("name", "text", required)
    .addColumn("askedBy", "text")
    .execute();
  await schema
    .createTable("documentLog")
    .addColumn("documentId", "text", required)
    .addColumn("seq", "integer", required)
    .addColumn("at", "bigint", required)
    .addColumn("kind", "text", required)
    .addColumn("edits", bytes(db), required)
    .addPrimaryKeyConstraint("documentLogKey", ["documentId", "seq"])
    .execute();
  await schema
    .createTable("documentSegments")
    .addColumn("documentId", "text", required)
    .addColumn("lastSeq", "integer", required)
    .addColumn("entries", bytes(db), required)
    .addColumn("snapshot", bytes(db), required)
    .addPrimaryKeyConstraint("documentSegmentsKey", ["documentId", "lastSeq"])
    .execute();
  await schema
    .createTable("documentViews")
    .addColumn("documentId", "text", required)
    .addColumn("hash", "text", required)
    .addColumn("text", bytes(db), required)
    .addPrimaryKeyConstraint("documentViewsKey", ["documentId", "hash"])
    .execute();
  await schema
    .createTable("documentWrites")
    .addColumn("documentId", "text", required)
    .addColumn("key", "text", required)
    .addColumn("result", "text", required)
    .addPrimaryKeyConstraint("documentWritesKey", ["documentId", "key"])
    .execute();
  await schema
    .createTable("stale")
    .addColumn("id", "text", primary)
    .addColumn("mark", "bigint", required)
    .addColumn("at", "bigint", required)
    .execute();
}
