import type { Db } from "../database.ts";
import { ownedBy, primary, required, unique } from "./columns.ts";

export async function accounts({ schema }: Db): Promise<void> {
  await schema
    .createTable("rateLimits")
    .addColumn("key", "text", primary)
    .addColumn("count", "integer", required)
    .addColumn("resetAt", "bigint", required)
    .execute();
  await schema
    .createTable("users")
    .addColumn("id", "text", primary)
    .addColumn("email", "text", unique)
    .addColumn("name", "text", required)
    .addColumn("passwordHash", "text", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createTable("workspaces")
    .addColumn("id", "text", primary)
    .addColumn("name", "text", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createTable("members")
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("workspaceId", "text", ownedBy("workspaces"))
    .addColumn("role", "text", required)
    .addColumn("createdAt", "bigint", required)
    .addPrimaryKeyConstraint("membersKey", ["userId", "workspaceId"])
    .execute();
  await schema
    .createTable("sessions")
    .addColumn("tokenHash", "text", primary)
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("expiresAt", "bigint", required)
    .execute();
  await schema
    .createTable("apiKeys")
    .addColumn("id", "text", primary)
    .addColumn("tokenHash", "text", unique)
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("name", "text", required)
    .addColumn("scopes", "text", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createTable("links")
    .addColumn("id", "text", primary)
    .addColumn("tokenHash", "text", unique)
    .addColumn("kind", "text", required)
    .addColumn("workspaceId", "text")
    .addColumn("email", "text")
    .addColumn("role", "text", required)
    .addColumn("expiresAt", "bigint", required)
    .execute();
}
