import { z } from "zod";
import { AgentRole } from "../../../shared/agents.ts";
import { PageRef } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { visible } from "../../access/rights.ts";
import { Refusal } from "../../platform/errors.ts";
import { listTurns } from "../conversations/reading.ts";
import { addConversation } from "../conversations/records.ts";
import { openDrives, readDrives, requireDrive } from "../drives/queries.ts";
import { Id } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { locate } from "../pages/queries.ts";
import { parseConfig, requireAgent } from "./config.ts";
import { toolsFor } from "./roles.ts";

const Listed = PageRef.extend({
  path: z.string(),
  driveId: z.string(),
  driveName: z.string(),
  role: AgentRole,
  about: z.string().describe("The start of its system prompt."),
  tools: z.array(z.string()).optional(),
});
const Listing = z.object({ items: z.array(Listed), nextCursor: z.null(), note: z.string().optional() });
const IncludeTools = z.boolean().default(false).describe("Also give the tools that each can use.");

const Answer = z.object({
  agent: PageRef,
  answer: z.string(),
  runId: z.string().optional().describe("For a direct call: the turn, which can be undone."),
  needsApproval: z.array(z.string()).optional().describe("What was left undone for want of a confirm card."),
});

async function listAgents(
  context: Context,
  { driveId, includeTools }: { driveId?: string; includeTools: boolean },
): Promise<z.infer<typeof Listing>> {
  const { db, actor, turn, runs } = context;
  const drives = driveId ? [await requireDrive(context, driveId)] : await openDrives(db, actor.rights);
  const found = await db
    .selectFrom("pages")
    .leftJoin("agentConfigs", "agentConfigs.pageId", "pages.id")
    .select(["id", "title", "parentId", "driveId", "scopeId", "config"])
    .where("type", "=", "AI_CHAT")
    .where("trashedAt", "is", null)
    .where(visible(actor.rights))
    .$if(driveId !== undefined, (query) => query.where("driveId", "=", driveId ?? ""))
    .orderBy("createdAt")
    .orderBy("id")
    .limit(LIMITS.listItems + 1)
    .execute();
  const rows = await locate(context, found.slice(0, LIMITS.listItems));
  turn?.read(rows.map((row) => row.scopeId));
  await readDrives(context, [...new Set(rows.map((row) => row.driveId))]);
  const items = rows.map(({ id, title, path, driveId, config: json }) => {
    const config = parseConfig(json);
    return {
      id,
      title,
      path,
      driveId,
      driveName: drives.find((drive) => drive.id === driveId)?.name ?? "",
      role: config.role,
      about: config.systemPrompt.slice(0, 200).toWellFormed(),
      tools: includeTools ? toolsFor(runs.tools, config).map(({ name }) => name) : undefined,
    };
  });
  const note = found.length > rows.length ? `Only the oldest ${rows.length} are listed.` : undefined;
  return { items, nextCursor: null, note };
}

/** A consultation that no agent asked for: a turn of its own, in a conversation that only the caller can read. */
async function askDirectly(
  context: Context,
  agent: PageRef,
  content: string,
): Promise<z.infer<typeof Answer>> {
  const { db, actor, runs } = context;
  if (actor.keyScopes?.includes("agent:run") === false)
    throw new Refusal("forbidden", 'This API key lacks the "agent:run" scope.');
  const conversationId = await addConversation(db, { ownerId: actor.userId });
  const runId = await runs.send(conversationId, actor, { agentId: agent.id, content, unattended: true });
  await runs.settle({ id: runId, conversationId });
  const [turn] = (await listTurns(context, conversationId, { limit: 1 })).items;
  if (turn?.state !== "completed") {
    const code = turn?.error?.code === "provider_failed" ? "provider_failed" : "unavailable";
    throw new Refusal(code, turn?.error?.message ?? "The turn was stopped.", { runId });
  }
  return { agent, answer: turn.answer?.content ?? "", runId, needsApproval: turn.notes };
}

export const agentTools = [
  operation({
    name: "list_agents",
    description: "Lists the agents in a drive, with what each is for. Consult one with ask_agent.",
    group: "agents",
    effect: "read",
    route: "GET /api/drives/{driveId}/agents",
    input: z.object({ driveId: Id, includeTools: IncludeTools }),
    output: Listing,
    handler: listAgents,
  }),
  operation({
    name: "multi_drive_list_agents",
    description: "Lists the agents in every drive that you can open.",
    group: "agents",
    effect: "read",
    route: "GET /api/agents",
    input: z.object({
      groupByDrive: z.boolean().default(false).describe("Give drives, each with its agents."),
      includeTools: IncludeTools,
    }),
    output: Listing.extend({
      items: z.array(
        Listed.or(z.object({ driveId: z.string(), driveName: z.string(), agents: z.array(Listed) })),
      ),
    }),
    async handler(context, { groupByDrive, includeTools }) {
      const listing = await listAgents(context, { includeTools });
      if (!groupByDrive) return listing;
      const drives = new Map(listing.items.map(({ driveId, driveName }) => [driveId, driveName]));
      const items = [...drives].map(([driveId, driveName]) => ({
        driveId,
        driveName,
        agents: listing.items.filter((agent) => agent.driveId === driveId),
      }));
      return { ...listing, items };
    },
  }),
  operation({
    name: "ask_agent",
    description:
      "Puts a question to another agent, which answers with its own instructions, model, pages and history. It sees nothing of your conversation, and can do no more than you may.",
    group: "agents",
    effect: "read",
    route: "POST /api/agents/{agentId}/ask",
    input: z.object({
      agentId: Id,
      agentPath: z.string().optional().describe("For people to read; agentId alone decides who is asked."),
      question: z.string().min(1).max(LIMITS.chatMessageChars),
      context: z
        .string()
        .max(LIMITS.chatMessageChars)
        .optional()
        .describe("What it needs to know to answer."),
    }),
    output: Answer,
    async handler(context, { agentId, question, context: background }) {
      const { id, title } = await requireAgent(context, agentId, "viewer");
      const agent = { id, title };
      const content = background ? `${question}\n\nContext: ${background}` : question;
      const consult = context.turn?.consult;
      return consult
        ? { agent, answer: await consult(agent, content) }
        : askDirectly(context, agent, content);
    },
  }),
] as const;
