import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { z } from "zod";
import { AgentConfig, AgentRole, AgentTool, AgentView } from "../../../shared/agents.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { TurnFailure } from "../../agent/budget.ts";
import { fit, modelName, toPrompt } from "../../agent/transcript.ts";
import { exclusively } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { BYTES_PER_TOKEN, size } from "../context/material.ts";
import { brief, chooseModel } from "../conversations/briefing.ts";
import { draftRun } from "../conversations/lifecycle.ts";
import { requireChat } from "../conversations/records.ts";
import { Run } from "../conversations/run.ts";
import { defineTool } from "../conversations/tools.ts";
import { Id, listOf, whole } from "../fields.ts";
import { operation } from "../operation.ts";
import { AgentSettings, loadAgent, saveConfig } from "./config.ts";
import { ROLES } from "./roles.ts";

function plainText({ content }: LanguageModelV3Message): string {
  if (typeof content === "string") return content;
  const texts = content.map((part) => {
    if (part.type === "tool-call") return `${part.toolName}(${JSON.stringify(part.input)})`;
    if (part.type === "tool-result" && "value" in part.output) return part.output.value;
    return "text" in part ? part.text : "";
  });
  return texts.join("\n\n");
}

export const agentOperations = [
  operation({
    name: "get_agent_config",
    description: "Gives an AI_CHAT page's prompt, tools, model and role.",
    group: "pages",
    effect: "read",
    route: "GET /api/pages/{pageId}/agent-config",
    input: z.object({ pageId: Id }),
    output: AgentConfig,
    handler: async (context, { pageId }) => (await loadAgent(context, pageId)).config,
  }),
  operation({
    name: "update_agent_config",
    description: "Changes the given settings of an AI_CHAT page.",
    group: "pages",
    effect: "write",
    route: "PATCH /api/pages/{pageId}/agent-config",
    input: AgentSettings.partial().extend({ pageId: Id }),
    output: AgentConfig,
    handler: ({ db, actor, runs }, { pageId, ...changes }) =>
      exclusively(db, `agent ${pageId}`, async (trx) => {
        const { config } = await loadAgent({ db: trx, actor }, pageId, "editor");
        const valid = runs.tools.map(({ name }) => name);
        const unknown = changes.enabledTools?.find((name) => !valid.includes(name));
        if (unknown !== undefined)
          throw new Refusal(
            "invalid",
            `enabledTools: "${unknown}" is not a tool. Choose from ${valid.join(", ")}.`,
          );
        const changed = { ...config, ...changes };
        await saveConfig(trx, pageId, changed);
        return changed;
      }),
  }),
  operation({
    name: "list_agent_tools",
    description: "Lists the tools that an agent can be given, and the roles that may use each.",
    group: "pages",
    effect: "read",
    route: "GET /api/agent-tools",
    input: z.object({}),
    output: listOf(AgentTool),
    handler: async ({ runs }) =>
      whole(
        runs.tools.map((tool) => {
          const { name, description, group, effect } = tool;
          return {
            name,
            description,
            group,
            effect,
            roles: AgentRole.options.filter((role) => ROLES[role].allows(tool)),
          };
        }),
      ),
  }),
  operation({
    name: "get_agent_view",
    description:
      "Gives what an agent's model would be sent if the caller asked this question now. Needs the editor role.",
    group: "conversations",
    effect: "read",
    route: "GET /api/pages/{pageId}/agent-view",
    input: z.object({
      pageId: Id,
      question: z.string().max(LIMITS.chatMessageChars).default(""),
      openPageId: Id.optional().describe("The page that is open beside the chat."),
    }),
    output: AgentView,
    async handler(context, { pageId, question, openPageId }) {
      const conversation = await requireChat(context, pageId, "editor");
      const pageContext = openPageId ? { pageId: openPageId } : undefined;
      const record = draftRun(conversation, context.actor, {
        agentId: pageId,
        content: question,
        pageContext,
      });
      const run = new Run(context, conversation, record, AbortSignal.abort());
      const briefing = await brief(run, run.assignment);
      const model = await chooseModel(briefing.agent).then(modelName, (error: unknown) => {
        if (error instanceof TurnFailure) return null;
        throw error;
      });
      const prompt = toPrompt(briefing.system, fit(briefing.transcript), model ?? "");
      const messages = prompt.map((message) => ({ role: message.role, text: plainText(message) }));
      const tools = briefing.agent.tools
        .map(defineTool)
        .map(({ name, description = "", inputSchema }) => ({ name, description, inputSchema }));
      const estimatedTokens = Math.round(size(JSON.stringify([messages, tools])) / BYTES_PER_TOKEN);
      return { model, messages, tools, estimatedTokens };
    },
  }),
] as const;
