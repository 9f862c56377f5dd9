import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { PANEL_AGENT } from "../../../shared/turns.ts";
import { CapScope, UsageReport } from "../../../shared/usage.ts";
import { lock } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { requireAdmin } from "../accounts/members.ts";
import { recorded } from "../audit/record.ts";
import { Id } from "../fields.ts";
import { type Context, Nothing, operation } from "../operation.ts";
import { wakeWaiting } from "./caps.ts";
import { usageReport } from "./report.ts";

const Target = z.object({
  scope: CapScope,
  id: Id.optional().describe(
    `A member, or an AI_CHAT or STUDY page, or "${PANEL_AGENT.id}" for the library agent. Without it, the default for all of them.`,
  ),
});

/** An admin may cap an agent that they cannot open, once its usage has told them its id. */
async function requireTarget({ db, actor }: Context, { scope, id }: z.infer<typeof Target>): Promise<void> {
  if (!id) return;
  if (scope === "workspace") throw new Refusal("invalid", "id: the workspace's cap takes none.");
  if (scope === "member") {
    if (!(await db.selectFrom("users").select("id").where("id", "=", id).executeTakeFirst()))
      notFound("member");
    return;
  }
  const agents = db.selectFrom("pages").select("scopeId").where("type", "in", ["AI_CHAT", "STUDY"]);
  const page = await agents.where("id", "=", id).executeTakeFirst();
  if (id === PANEL_AGENT.id || (page && actor.rights.has(page.scopeId))) return;
  const used = db.selectFrom("tokenUsage").select("day").where("agentId", "=", id);
  if (!(await used.limit(1).executeTakeFirst())) notFound("agent");
}

/** Replaces a cap, or without `tokens` removes it, and has the work that waits for one look again. */
async function changeCap(
  context: Context,
  { scope, id = "", tokens }: z.infer<typeof Target> & { tokens?: number | null },
): Promise<Record<string, never>> {
  await requireAdmin(context);
  if (tokens !== undefined) await requireTarget(context, { scope, id });
  const capOf = scope === "agent" && id === PANEL_AGENT.id ? "library" : scope;
  const whose = id ? { [capOf === "member" ? "memberId" : "pageId"]: id } : {};
  const event = { action: "settings.cap_set", capOf, tokens, ...(capOf !== "library" && whose) } as const;
  await recorded(context, event, async (trx) => {
    await lock(trx, "token caps");
    await trx.deleteFrom("tokenCaps").where("scope", "=", scope).where("id", "=", id).execute();
    if (tokens !== undefined) await trx.insertInto("tokenCaps").values({ scope, id, tokens }).execute();
    await wakeWaiting(trx);
  });
  return {};
}

export const usageOperations = [
  operation({
    name: "get_usage",
    description:
      "Tokens used by day, model, purpose, member and agent, with the daily caps. An admin sees everyone's, and a member their own.",
    group: "drives",
    effect: "read",
    route: "GET /api/usage",
    input: z.object({
      days: z.number().int().min(1).max(LIMITS.usage.days).default(30).describe("Ending with today, in UTC."),
      userId: Id.optional(),
      agentId: Id.optional(),
      model: z.string().max(300).optional().describe("As provider/model."),
    }),
    output: UsageReport,
    handler: usageReport,
  }),
  operation({
    name: "set_token_cap",
    description: "Sets how many tokens the workspace, a member or an agent may use in a day.",
    group: "admin",
    effect: "write",
    route: "PUT /api/usage/caps/{scope}",
    input: Target.extend({
      tokens: z
        .number()
        .int()
        .min(0)
        .max(LIMITS.usage.capTokens)
        .nullable()
        .describe("0 allows no call; null is no cap, whatever the default."),
    }),
    output: Nothing,
    handler: changeCap,
  }),
  operation({
    name: "remove_token_cap",
    description: "Removes a cap. A member or an agent goes back to the default.",
    group: "admin",
    effect: "write",
    route: "DELETE /api/usage/caps/{scope}",
    input: Target,
    output: Nothing,
    handler: changeCap,
  }),
] as const;
