import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireAdmin, requireMembership } from "../accounts/members.ts";
import { recorded } from "../audit/record.ts";
import { Id } from "../fields.ts";
import { type Context, operation } from "../operation.ts";

const MemberIds = z
  .array(Id)
  .max(10 * LIMITS.listItems)
  .nullable()
  .describe("The members who may use the panel; null for all.");
const Access = z.object({
  allowed: z.boolean().describe("Whether the caller may use it."),
  memberIds: MemberIds.optional().describe("Given to admins: who may use it, or null for all."),
});

async function chosenMembers(db: Db, workspaceId: string): Promise<string[] | null> {
  const limits = db.selectFrom("panelLimits").select("memberIds").where("workspaceId", "=", workspaceId);
  return JSON.parse((await limits.executeTakeFirst())?.memberIds ?? "null");
}

async function accessOf(
  context: Pick<Context, "db" | "actor">,
  workspaceId: string,
): Promise<z.infer<typeof Access>> {
  const { role, userId } = await requireMembership(context, workspaceId);
  const memberIds = await chosenMembers(context.db, workspaceId);
  return { allowed: memberIds?.includes(userId) ?? true, ...(role === "admin" && { memberIds }) };
}

export async function requirePanel(
  context: Pick<Context, "db" | "actor">,
  workspaceId: string,
): Promise<void> {
  if (!(await accessOf(context, workspaceId)).allowed)
    throw new Refusal(
      "forbidden",
      "An admin has limited the agent panel to chosen members. Ask one to add you.",
    );
}

export const accessOperations = [
  operation({
    name: "get_panel_access",
    description: "Tells whether the caller may use the agent panel, and an admin who may.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/access",
    input: z.object({ workspaceId: Id }),
    output: Access,
    handler: (context, { workspaceId }) => accessOf(context, workspaceId),
  }),
  operation({
    name: "set_panel_access",
    description: "Limits the agent panel to chosen members, or opens it to all. Conversations are kept.",
    group: "admin",
    effect: "write",
    route: "PUT /api/workspace/{workspaceId}/agent/access",
    input: z.object({ workspaceId: Id, memberIds: MemberIds }),
    output: Access,
    async handler(context, { workspaceId, memberIds: chosen }) {
      await requireAdmin(context, workspaceId);
      const memberIds = JSON.stringify(chosen);
      const grants = chosen?.map((userId) => ({ userId }));
      await recorded(context, { action: "member.panel_limited", grants }, (trx) =>
        trx
          .insertInto("panelLimits")
          .values({ workspaceId, memberIds })
          .onConflict((conflict) => conflict.column("workspaceId").doUpdateSet({ memberIds }))
          .execute(),
      );
      await context.bus.publish("access", {});
      return accessOf(context, workspaceId);
    },
  }),
] as const;
