import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import { z } from "zod";

/** What OpenRouter adds to Chat Completions, and the provider package leaves out. */

const Detail = z.object({ type: z.string() }).catchall(z.json());
type Detail = z.infer<typeof Detail>;
type Chunk = { choices?: { delta?: { reasoning_details?: unknown } }[] } | null;

/** The field that arrives in pieces, by type of detail. Any other type arrives whole. */
const STREAMED: Record<string, string> = { "reasoning.text": "text", "reasoning.summary": "summary" };

/** A signature holds only for its block's whole text, and comes in a piece of its own at the end. */
function addPiece(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = STREAMED[piece.type];
  if (!field || last?.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  const whole = `${last[field] ?? ""}${piece[field] ?? ""}`;
  for (const [name, value] of Object.entries(piece)) if (value) last[name] = value;
  last[field] = whole;
}

/**
 * Gathers a reply's `reasoning_details`, without which Gemini refuses the results of its own calls. They are
 * reported under `openaiCompatible`, the name under which the package takes a message's extra fields back.
 */
export const reasoningDetails: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const details: Detail[] = [];
    return {
      processChunk(chunk) {
        const pieces = (chunk as Chunk)?.choices?.[0]?.delta?.reasoning_details;
        if (pieces) for (const piece of Detail.array().safeParse(pieces).data ?? []) addPiece(details, piece);
      },
      buildMetadata: () =>
        details.length > 0 ? { openaiCompatible: { reasoning_details: details } } : undefined,
    };
  },
};

interface Message {
  role: string;
  content: unknown;
}

/** Claude caches only up to a mark, which OpenRouter takes on a part: here the instructions and the question. */
export function withCacheMarks(body: Record<string, unknown>): Record<string, unknown> {
  const messages = body.messages as Message[];
  const marked = ["system", "user"].map((role) => messages.findLast((message) => message.role === role));
  const mark = ({ content: text, ...rest }: Message): Message => ({
    ...rest,
    content:
      typeof text === "string" && text
        ? [{ type: "text", text, cache_control: { type: "ephemeral" } }]
        : text,
  });
  return { ...body, messages: messages.map((each) => (marked.includes(each) ? mark(each) : each)) };
}
