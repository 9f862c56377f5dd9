import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Title } from "../fields.ts";
import type { AgentTool } from "../operation.ts";

export const Plan = z.object({
  title: Title.describe("The page's title."),
  purpose: z.string().max(500).optional().describe("What its readers will use it for."),
  blocks: z
    .array(
      z.object({
        type: z.enum(["query", "graph", "note", "media", "embed", "ui"]),
        purpose: Title.describe("What it shows, in a few words of the asker's language."),
      }),
    )
    .max(LIMITS.panel.plannedBlocks)
    .default([])
    .describe("The blocks that you will add or change, in order."),
});
export type Plan = z.infer<typeof Plan>;

/** It changes nothing: the builder reads the plan from the transcript. */
export const planTool: AgentTool = {
  name: "plan_page",
  description: `Plans a page before you create or rework it, and shows the person a checklist. Match its purpose to blocks:
- to browse or collect files: query (grid for pictures, table to compare sizes and dates, list for documents)
- how many or how large: graph (bar to compare, pie for shares, line or timeline over time)
- a dashboard or an explorer, with figures, tabs, a search box or a select: ui
- one file in full: media. Another page inside this one: embed. A callout: note
Prose and headings are plain Markdown, and need no block. Call again to change the plan.`,
  group: "blocks",
  effect: "read",
  input: Plan,
  output: z.object({ next: z.string() }),
  handler: async () => ({
    next: `Now make the page and add its blocks, several calls to a step. A build has ${LIMITS.panel.buildSteps} steps in all.`,
  }),
};
