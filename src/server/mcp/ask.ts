import { z } from "zod";
import { LIMITS } from "../../shared/limits.ts";
import { askBucket } from "../features/ask/ask.ts";
import { argumentsOf } from "../features/conversations/tools.ts";
import { Id } from "../features/fields.ts";
import { type Context, invoke, parseInput, type Tool } from "../features/operation.ts";
import { Refusal } from "../platform/errors.ts";

export const ASK_AGENT = "ask_agent";

const OfBucket = z.object({
  bucketId: Id.describe("With query: the bucket whose files to search."),
  query: z.string().trim().min(1).max(LIMITS.search.queryChars).describe('Such as "find photos of sunsets".'),
});

/** One flat schema, since many clients refuse a tool whose input is a union. */
export function eitherWay({ description, input }: Tool): Pick<Tool, "description" | "input"> {
  return {
    description: `Give bucketId and query for one search of a bucket's files, with a summary that cites them. Or give agentId and question: ${description}`,
    input: OfBucket.extend(input.shape).partial(),
  };
}

export async function askEitherWay(
  context: Context,
  tool: Tool,
  given: Record<string, unknown>,
): Promise<unknown> {
  if (!context.actor.keyScopes?.includes("agent:run"))
    throw new Refusal("forbidden", 'This API key lacks the "agent:run" scope.');
  if (!given.agentId === !given.bucketId)
    throw new Refusal("invalid", "Give either bucketId and query, or agentId and question.");
  if (given.agentId) return invoke(tool, context, argumentsOf(tool, given));
  const { bucketId, query } = parseInput(OfBucket, given);
  return askBucket(context, bucketId, query);
}
