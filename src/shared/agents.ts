/**
 * An AI_CHAT page's settings.
 *
 * GET   /api/pages/{pageId}/agent-config   gives an AgentConfig
 * PATCH /api/pages/{pageId}/agent-config   takes any of its fields, and gives it
 * GET   /api/agent-tools                   gives {items: AgentTool[]}
 * GET   /api/pages/{pageId}/agent-view     {question?, openPageId?} gives an AgentView
 * GET   /api/drives/{driveId}/agents       list_agents
 * GET   /api/agents                        multi_drive_list_agents
 * POST  /api/agents/{agentId}/ask          ask_agent
 */
import { z } from "zod";
import { LIMITS } from "./limits.ts";

export const AgentRole = z.enum(["PARTNER", "PLANNER", "WRITER"]);
export type AgentRole = z.infer<typeof AgentRole>;

export const AgentConfig = z.object({
  systemPrompt: z.string().max(LIMITS.systemPromptChars),
  enabledTools: z
    .array(z.string().max(100))
    .max(LIMITS.listItems)
    .describe("Narrows the role's tools. Empty means all of the role's."),
  aiProvider: z.string().max(200).nullable().describe("Null falls back to the drive, the asker, the server."),
  aiModel: z.string().max(200).nullable(),
  role: AgentRole,
});
export type AgentConfig = z.infer<typeof AgentConfig>;

export const AgentTool = z.object({
  name: z.string(),
  description: z.string(),
  group: z.string(),
  effect: z.enum(["read", "write", "destructive"]),
  roles: z.array(AgentRole).describe("The roles that may use it."),
});
export type AgentTool = z.infer<typeof AgentTool>;

/** What the model would be sent if the caller asked now. */
export const AgentView = z.object({
  model: z.string().nullable().describe("Null while no model is connected."),
  messages: z.array(z.object({ role: z.enum(["system", "user", "assistant", "tool"]), text: z.string() })),
  tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: z.unknown() })),
  estimatedTokens: z.number(),
});
export type AgentView = z.infer<typeof AgentView>;
