import type { Db } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, primary, required } from "./columns.ts";

export interface PanelTables {
  /** `id` is the conversation's. */
  panelChats: {
    id: string;
    workspaceId: string;
    ownerId: string;
    bucketId: string | null;
    title: string;
    /** The title as search compares it. */
    words: string;
    namedBy: "nobody" | "words" | "model" | "person";
    uiState: string;
    /** Whether `uiState` keeps it in the bar. */
    docked: Flag;
    createdAt: number;
    updatedAt: number;
  };
  /** `path` is also the key of its blob. */
  panelAttachments: { id: string; chatId: string; name: string; path: string; size: number };
  /** When a member last mentioned a page or a person. */
  panelMentions: { userId: string; targetId: string; at: number };
  /** A workspace with a row opens the panel only to `memberIds`, a JSON list. */
  panelLimits: { workspaceId: string; memberIds: string };
}

export async function panel({ schema }: Db): Promise<void> {
  await schema
    .createTable("panelChats")
    .addColumn("id", "text", (column) => ownedBy("conversations")(column).primaryKey())
    .addColumn("workspaceId", "text", ownedBy("workspaces"))
    .addColumn("ownerId", "text", required)
    .addColumn("bucketId", "text", (column) => column.references("drives.id").onDelete("set null"))
    .addColumn("title", "text", required)
    .addColumn("words", "text", required)
    .addColumn("namedBy", "text", required)
    .addColumn("uiState", "text", required)
    .addColumn("docked", "integer", required)
    .addColumn("createdAt", "bigint", required)
    .addColumn("updatedAt", "bigint", required)
    .execute();
  await schema.createIndex("panelChatsByOwner").on("panelChats").columns(["ownerId", "updatedAt"]).execute();
  await schema
    .createTable("panelAttachments")
    .addColumn("id", "text", primary)
    .addColumn("chatId", "text", ownedBy("panelChats"))
    .addColumn("name", "text", required)
    .addColumn("path", "text", required)
    .addColumn("size", "integer", required)
    .execute();
  await schema.createIndex("panelAttachmentsByChat").on("panelAttachments").column("chatId").execute();
  await schema
    .createTable("panelMentions")
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("targetId", "text", required)
    .addColumn("at", "bigint", required)
    .addPrimaryKeyConstraint("panelMentionsKey", ["userId", "targetId"])
    .execute();
  await schema
    .createTable("panelLimits")
    .addColumn("workspaceId", "text", (column) => ownedBy("workspaces")(column).primaryKey())
    .addColumn("memberIds", "text", required)
    .execute();
}
