import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import type { Part } from "./transcript.ts";

const FLUSH_MS = 30;

type Block = Omit<LanguageModelV3TextPart, "type"> & { type: "text" | "reasoning" };

export interface Reply {
  parts: Part[];
  finish?: { usage: LanguageModelV3Usage; finishReason: LanguageModelV3FinishReason };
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
 * first text at once, and the rest gathered every few milliseconds.
 */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  reply: Reply,
  onText: (text: string) => void,
): Promise<void> {
  const blocks = { text: new Map<string, Block>(), reasoning: new Map<string, Block>() };
  let gathered = "";
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(timer);
    timer = gathered ? setTimeout(flush, FLUSH_MS) : undefined;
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
          gathered += event.delta;
          if (!timer) flush();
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
          const { type, toolCallId, toolName, input, providerMetadata: providerOptions } = event;
          reply.parts.push({ type, toolCallId, toolName, input: parseArguments(input), providerOptions });
          break;
        }
        case "finish":
          reply.finish = event;
          break;
        case "error":
          throw event.error;
      }
    }
  } finally {
    flush();
    clearTimeout(timer);
  }
}
