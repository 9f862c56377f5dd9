import type { AutomationAction, AutomationRun } from "../../../shared/automations.ts";
import type { Db } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, primary, required } from "./columns.ts";

export interface HygieneTables {
  dismissedSuggestions: { driveId: string; userId: string; suggestionId: string };
  automations: {
    id: string;
    driveId: string;
    name: string;
    query: string;
    /** An `AutomationAction`, as JSON. */
    action: string;
    /** When it was last turned on; null while it is off. Older files are not new to it. */
    since: number | null;
    /** The member whose rights it runs with. */
    ownerId: string;
    /** A JSON array, if it was set up through an API key. */
    keyScopes: string | null;
    keyId: string | null;
    /** 1 if an agent set it up, which keeps it to the drive's own scope and its folder's. */
    confined: Flag;
    createdAt: number;
  };
  /** At most one for each automation and file, written in the transaction that acts on the file. */
  automationRuns: {
    id: string;
    automationId: string;
    pageId: string;
    at: number;
    type: AutomationAction["type"];
    state: AutomationRun["state"];
    /** Why it was skipped or failed. It names no page. */
    reason: string | null;
    /** The turn of an agent that was asked. */
    runId: string | null;
  };
}

export async function hygiene({ schema }: Db): Promise<void> {
  await schema
    .createTable("dismissedSuggestions")
    .addColumn("driveId", "text", ownedBy("drives"))
    .addColumn("userId", "text", ownedBy("users"))
    .addColumn("suggestionId", "text", required)
    .addPrimaryKeyConstraint("dismissedSuggestionsKey", ["driveId", "userId", "suggestionId"])
    .execute();
  await schema
    .createTable("automations")
    .addColumn("id", "text", primary)
    .addColumn("driveId", "text", ownedBy("drives"))
    .addColumn("name", "text", required)
    .addColumn("query", "text", required)
    .addColumn("action", "text", required)
    .addColumn("since", "bigint")
    .addColumn("ownerId", "text", ownedBy("users"))
    .addColumn("keyScopes", "text")
    .addColumn("keyId", "text")
    .addColumn("confined", "integer", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema.createIndex("automationsByDrive").on("automations").column("driveId").execute();
  await schema
    .createTable("automationRuns")
    .addColumn("id", "text", primary)
    .addColumn("automationId", "text", ownedBy("automations"))
    .addColumn("pageId", "text", ownedBy("pages"))
    .addColumn("at", "bigint", required)
    .addColumn("type", "text", required)
    .addColumn("state", "text", required)
    .addColumn("reason", "text")
    .addColumn("runId", "text")
    .addUniqueConstraint("automationRunsOnce", ["pageId", "automationId"])
    .execute();
  await schema
    .createIndex("automationRunsByTime")
    .on("automationRuns")
    .columns(["automationId", "at", "id"])
    .execute();
}
