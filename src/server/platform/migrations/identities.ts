import type { Db } from "../database.ts";
import { ownedBy, required } from "./columns.ts";

export interface IdentityTables {
  /** A user's account at an identity provider. It outlasts their membership, so that a removed member is known. */
  identities: { issuer: string; subject: string; userId: string };
}

export async function identities({ schema }: Db): Promise<void> {
  await schema
    .createTable("identities")
    .addColumn("issuer", "text", required)
    .addColumn("subject", "text", required)
    .addColumn("userId", "text", ownedBy("users"))
    .addPrimaryKeyConstraint("identitiesKey", ["issuer", "subject"])
    .addUniqueConstraint("identitiesOfUser", ["userId", "issuer"])
    .execute();
}
