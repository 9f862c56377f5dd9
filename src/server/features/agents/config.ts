import type { AgentConfig } from "../../../shared/agents.ts";
import type { Role } from "../../../shared/pages.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Context } from "../operation.ts";
import { type PageRow, requirePage } from "../pages/queries.ts";

type Reader = Pick<Context, "db" | "actor" | "turn">;
export type Agent = PageRow & { config: AgentConfig };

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

export async function requireAgent(context: Reader, pageId: string, role: Role): Promise<PageRow> {
  const page = await requirePage(context, pageId, role);
  if (page.type !== "AI_CHAT")
    throw new Refusal("invalid", `Only an AI_CHAT page is an agent; this page is a ${page.type}.`);
  return page;
}

export async function loadAgent(context: Reader, pageId: string, role: Role = "viewer"): Promise<Agent> {
  const page = await requireAgent(context, pageId, role);
  const configs = context.db.selectFrom("agentConfigs").select("config");
  return {
    ...page,
    config: parseConfig((await configs.where("pageId", "=", pageId).executeTakeFirst())?.config),
  };
}

export async function saveConfig(db: Db, pageId: string, value: AgentConfig): Promise<void> {
  const config = JSON.stringify(value);
  await db
    .insertInto("agentConfigs")
    .values({ pageId, config })
    .onConflict((conflict) => conflict.column("pageId").doUpdateSet({ config }))
    .execute();
}
