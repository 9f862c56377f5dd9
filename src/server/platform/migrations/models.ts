import type { Db } from "../database.ts";
import { primary, required } from "./columns.ts";

export async function models({ schema }: Db): Promise<void> {
  await schema
    .createTable("modelProviders")
    .addColumn("id", "text", primary)
    .addColumn("baseUrl", "text", required)
    .addColumn("sealedKey", "text")
    .execute();
  await schema
    .createTable("modelDefaults")
    .addColumn("ownerId", "text", primary)
    .addColumn("aiProvider", "text", required)
    .addColumn("aiModel", "text")
    .execute();
}
