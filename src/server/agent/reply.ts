import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { Usage } from "../../shared/conversations.ts";
import type { Part } from "./transcript.ts";

type Block = Omit<LanguageModelV3TextPart, "type"> & { type: "text" | "reasoning" };

export interface Reply {
  parts: Part[];
  usage?: Usage;
  finishReason?: LanguageModelV3FinishReason["unified"];
}

/** Some compatible servers end on a chunk that has only `usage`, which the provider package reports as an error. */
const UsageAlone = z.object({
  value: z.object({
    choices: z.null().optional(),
    usage: z.object({ prompt_tokens: z.number().catch(0), completion_tokens: z.number().catch(0) }),
  }),
});
/** Others never give a reason for ending. If they have reported usage, the reply is whole all the same. */
const NoFinishReason = z.object({ message: z.string().includes("without a finish reason") });

export function usageOf({
  inputTokens: input,
  outputTokens: output,
}: LanguageModelV3Usage): Usage | undefined {
  if (input.total === undefined && output.total === undefined) return undefined;
  return {
    inputTokens: input.total ?? 0,
    outputTokens: output.total ?? 0,
    cachedTokens: input.cacheRead ?? 0,
  };
}

/** Arguments that are not a JSON object stay the string that they came as. */
function parseArguments(json: string): unknown {
  try {
    const input: unknown = JSON.parse(json.trim() || "{}");
    return typeof input === "object" && input !== null && !Array.isArray(input) ? input : json;
  } catch {
    return json;
  }
}

/**
 * Reads a provider's stream into `reply`, which keeps what had come if the stream breaks. `onText` gets the
 * text of all the deltas that arrived together.
 */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  reply: Reply,
  onText: (text: string) => void,
): Promise<void> {
  const blocks = { text: new Map<string, Block>(), reasoning: new Map<string, Block>() };
  let unfinished: unknown;
  let gathered = "";
  const flush = (): void => {
    if (gathered) onText(gathered);
    gathered = "";
  };
  const extend = (
    type: "text" | "reasoning",
    event: Extract<LanguageModelV3StreamPart, { type: `${typeof type}-${string}` }>,
  ): void => {
    let block = blocks[type].get(event.id);
    if (!block || event.type.endsWith("start")) {
      block = { type, text: "" };
      blocks[type].set(event.id, block);
      reply.parts.push(block);
    }
    if ("delta" in event) block.text += event.delta;
    if (event.providerMetadata) block.providerOptions = event.providerMetadata;
  };

  try {
    for await (const event of stream) {
      switch (event.type) {
        case "text-delta":
          extend("text", event);
          if (!gathered) setImmediate(flush);
          gathered += event.delta;
          break;
        case "text-start":
        case "text-end":
          extend("text", event);
          break;
        case "reasoning-start":
        case "reasoning-delta":
        case "reasoning-end":
          extend("reasoning", event);
          break;
        case "tool-call": {
          const { type, toolCallId, toolName, input, providerMetadata: given } = event;
          // The package reports Gemini's signature under the provider's name, but takes it back under Google's.
          const google = given?.compatible ?? given?.openrouter;
          const providerOptions = google ? { google } : given;
          reply.parts.push({ type, toolCallId, toolName, input: parseArguments(input), providerOptions });
          break;
        }
        case "finish": {
          const { openaiCompatible } = event.providerMetadata ?? {};
          if (openaiCompatible)
            reply.parts.push({ type: "reasoning", text: "", providerOptions: { openaiCompatible } });
          reply.finishReason = event.finishReason.unified;
          reply.usage = usageOf(event.usage) ?? reply.usage;
          break;
        }
        case "error": {
          const usage = UsageAlone.safeParse(event.error).data?.value.usage;
          if (usage)
            reply.usage = {
              inputTokens: usage.prompt_tokens,
              outputTokens: usage.completion_tokens,
              cachedTokens: 0,
            };
          else if (NoFinishReason.safeParse(event.error).success) unfinished = event.error;
          else throw event.error;
        }
      }
    }
    if (unfinished && !reply.usage) throw unfinished;
  } finally {
    flush();
  }
}
