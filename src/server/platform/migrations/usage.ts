import type { CapScope, Purpose, Totals } from "../../../shared/usage.ts";
import type { Db } from "../database.ts";
import { required } from "./columns.ts";

export interface UsageTables {
  /** A day's sums. An id is empty where there is no member or agent, and is no reference: usage outlasts both. */
  tokenUsage: { day: string; userId: string; agentId: string; purpose: Purpose; model: string } & Totals;
  /** An empty `id` is the scope's default. Null `tokens` exempt one member or agent from it. */
  tokenCaps: { scope: CapScope; id: string; tokens: number | null };
}

export async function usage({ schema }: Db): Promise<void> {
  await schema
    .createTable("tokenUsage")
    .addColumn("day", "text", required)
    .addColumn("userId", "text", required)
    .addColumn("agentId", "text", required)
    .addColumn("purpose", "text", required)
    .addColumn("model", "text", required)
    .addColumn("calls", "bigint", required)
    .addColumn("inputTokens", "bigint", required)
    .addColumn("outputTokens", "bigint", required)
    .addColumn("cachedTokens", "bigint", required)
    .addColumn("estimatedTokens", "bigint", required)
    .addPrimaryKeyConstraint("tokenUsageKey", ["day", "userId", "agentId", "purpose", "model"])
    .execute();
  await schema
    .createTable("tokenCaps")
    .addColumn("scope", "text", required)
    .addColumn("id", "text", required)
    .addColumn("tokens", "bigint")
    .addPrimaryKeyConstraint("tokenCapsKey", ["scope", "id"])
    .execute();
}
