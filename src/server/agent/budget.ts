import type { TurnError, Usage } from "../../shared/conversations.ts";
import { LIMITS } from "../../shared/limits.ts";

/** Ends a turn, with a message for the people in the conversation. */
export class TurnFailure extends Error {
  readonly code: TurnError["code"];

  constructor(code: TurnError["code"], message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** What a turn has used so far, with every agent that it consulted. It is plain data, and outlasts a pause. */
export interface Spent {
  steps: number;
  milliseconds: number;
  usage: Usage;
}

export const nothingSpent = (): Spent => ({
  steps: 0,
  milliseconds: 0,
  usage: { inputTokens: 0, outputTokens: 0, cachedTokens: 0 },
});

export const overBudget = (limit: string): TurnFailure =>
  new TurnFailure("budget", `This turn reached its limit of ${limit}. Send another message to go on.`);

export function takeStep(spent: Spent, steps: number = LIMITS.turn.steps): void {
  const { tokens } = LIMITS.turn;
  if (spent.steps >= steps) throw overBudget(`${steps} steps`);
  if (spent.usage.inputTokens + spent.usage.outputTokens >= tokens)
    throw overBudget(`${tokens.toLocaleString("en")} tokens`);
  spent.steps++;
}

export function addUsage({ usage }: Spent, more: Usage): void {
  usage.inputTokens += more.inputTokens;
  usage.outputTokens += more.outputTokens;
  usage.cachedTokens += more.cachedTokens;
}
