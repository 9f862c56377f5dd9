import { AgentConfig } from "../../../shared/agents.ts";
import type { Role } from "../../../shared/pages.ts";
import type { Db } from "../../platform/database.ts";
import { ModelId, Provider } from "../models/defaults.ts";
import type { Context } from "../operation.ts";
import { type PageRow, requiringType } from "../pages/queries.ts";

type Reader = Pick<Context, "db" | "actor" | "turn">;
export type Agent = PageRow & { config: AgentConfig };

/** A configuration as it may be given. */
export const AgentSettings = AgentConfig.extend({
  aiProvider: Provider.nullable(),
  aiModel: ModelId.nullable(),
});

const UNSET: AgentConfig = {
  systemPrompt: "",
  enabledTools: [],
  aiProvider: null,
  aiModel: null,
  role: "PARTNER",
};

export const parseConfig = (json: string | null | undefined): AgentConfig => ({
  ...UNSET,
  ...JSON.parse(json ?? "{}"),
});

export const requireAgent = requiringType(["AI_CHAT"], "page is an agent");

/** Undefined for an agent that nobody has configured. */
export async function storedConfig(db: Db, pageId: string): Promise<AgentConfig | undefined> {
  const row = await db
    .selectFrom("agentConfigs")
    .select("config")
    .where("pageId", "=", pageId)
    .executeTakeFirst();
  return row && parseConfig(row.config);
}

export async function loadAgent(context: Reader, pageId: string, role: Role = "viewer"): Promise<Agent> {
  const page = await requireAgent(context, pageId, role);
  return { ...page, config: (await storedConfig(context.db, pageId)) ?? UNSET };
}

export async function saveConfig(db: Db, pageId: string, value: AgentConfig): Promise<void> {
  const config = JSON.stringify(value);
  await db
    .insertInto("agentConfigs")
    .values({ pageId, config })
    .onConflict((conflict) => conflict.column("pageId").doUpdateSet({ config }))
    .execute();
}
