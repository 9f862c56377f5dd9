import { z } from "zod";

/** What a model is called for, and its name for people. Only `ownKeys` is outside the caps. */
export const PURPOSES = {
  chat: "Chats and automations",
  consultation: "Consultations",
  panel: "Library agent",
  ask: "Ask",
  description: "Image descriptions",
  embedding: "Embeddings",
  study: "Studies",
  ownKeys: "Studies on their own keys",
} as const;
export type Purpose = keyof typeof PURPOSES;

export const CapScope = z.enum(["workspace", "member", "agent"]);
export type CapScope = z.infer<typeof CapScope>;

const Tokens = z.number().int();
const Cap = Tokens.nullable().describe("Tokens a day; null for no cap.");

export const Totals = z.object({
  calls: z.number().int(),
  inputTokens: Tokens,
  outputTokens: Tokens,
  cachedTokens: Tokens.describe("The part of the input that the provider had cached."),
  estimatedTokens: Tokens.describe("The part of input and output that no provider reported."),
});
export type Totals = z.infer<typeof Totals>;

export const tokensOf = ({
  inputTokens,
  outputTokens,
}: Pick<Totals, "inputTokens" | "outputTokens">): number => inputTokens + outputTokens;

const Group = Totals.extend({ id: z.string() });
export type UsageGroup = z.infer<typeof Group>;

const Spender = Group.extend({
  name: z.string().nullable().describe("Null for an agent that is gone, or that you cannot open."),
  today: Tokens.describe("What counts against its cap today. A member is told only their own part."),
  cap: Cap,
  ownCap: z.boolean().describe("Whether it has a cap of its own, in place of the default."),
});
export type UsageSpender = z.infer<typeof Spender>;

export const UsageReport = z.object({
  everyone: z.boolean().describe("An admin sees everyone's usage, and a member their own."),
  from: z.string().describe("The first day, in UTC."),
  to: z.string(),
  resetsAt: z.string(),
  today: Tokens.describe("What counts against the caps today, whatever the filters."),
  caps: z.object({ workspace: Cap, member: Cap, agent: Cap }).describe("The workspace's, and the defaults."),
  total: Totals,
  days: z.array(Group).describe("Oldest first. Days without a call are left out."),
  models: z.array(Group),
  purposes: z.array(Group),
  members: z.array(Spender),
  agents: z.array(Spender),
});
export type UsageReport = z.infer<typeof UsageReport>;

export const CLOSED_AGENT = "An agent that is deleted or closed to you";
