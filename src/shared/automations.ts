import { z } from "zod";
import { PageRef } from "./conversations.ts";

export const AutomationAction = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tag"), tags: z.array(z.string()) }),
  z.object({ type: z.literal("move"), parentId: z.string() }),
  z.object({ type: z.literal("ask"), agentId: z.string(), prompt: z.string() }),
]);
export type AutomationAction = z.infer<typeof AutomationAction>;

export const Automation = z.object({
  id: z.string(),
  bucketId: z.string(),
  name: z.string(),
  query: z.string(),
  action: AutomationAction,
  target: PageRef.nullable().describe("The action's folder or agent, if you can open it."),
  enabled: z.boolean(),
  owner: z.object({ id: z.string(), name: z.string() }).describe("Whose rights it runs with."),
  problem: z.string().nullable().describe("Why it cannot run now."),
  runs: z.number().int().describe("How many of the files that you can open it has run on."),
  lastRunAt: z.iso.datetime().nullable(),
});
export type Automation = z.infer<typeof Automation>;

export const AutomationRun = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  file: PageRef,
  type: z.enum(["tag", "move", "ask"]),
  state: z.enum(["waiting", "done", "skipped", "failed"]),
  reason: z.string().nullable().describe("Why it was skipped or failed."),
  turn: z
    .object({
      runId: z.string(),
      answer: z.string(),
      error: z.string().nullable(),
      needsApproval: z.array(z.string()).describe("What was left undone for want of a confirm card."),
      canUndo: z.boolean(),
    })
    .optional()
    .describe("The agent's turn, for the person whose rights it ran with."),
});
export type AutomationRun = z.infer<typeof AutomationRun>;
