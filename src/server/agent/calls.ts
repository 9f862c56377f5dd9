/** Every request to a model is made here, so that none goes past its meter. */
import type {
  EmbeddingModelV3,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Prompt,
} from "@ai-sdk/provider";
import type { Usage } from "../../shared/conversations.ts";
import { type Reply, readReply, usageOf } from "./reply.ts";

export interface Meter {
  /** Throws a `TurnFailure` if no more may be spent. */
  admit(): Promise<void>;
  /** Never throws: the answer has been paid for. */
  record(usage: Usage, estimated: boolean): Promise<void>;
}

export type Metered<Model> = Model & { meter?: Meter };

const CHARS_PER_TOKEN = 4;
const IMAGE_TOKENS = 1000;

type Content = Exclude<LanguageModelV3Prompt[number]["content"], string>[number] | Reply["parts"][number];

const charsOf = (part: Content): number =>
  part.type === "file"
    ? IMAGE_TOKENS * CHARS_PER_TOKEN
    : ("text" in part ? part.text : JSON.stringify(part)).length;

const tokensIn = (chars: number[]): number =>
  Math.ceil(chars.reduce((sum, count) => sum + count, 0) / CHARS_PER_TOKEN);

const promptChars = ({ prompt, tools }: LanguageModelV3CallOptions): number[] => [
  ...prompt.flatMap(({ content }) => (typeof content === "string" ? content.length : content.map(charsOf))),
  tools?.length ? JSON.stringify(tools).length : 0,
];

/**
 * Makes one request, which fills in `reply`. Providers report usage last or not at all, so it is estimated for an
 * answer that lacks it, was stopped or broke off. A request that was turned down costs nothing.
 */
async function metered(
  { meter }: Metered<object>,
  reply: Reply,
  { chars, signal }: { chars(): number[]; signal: AbortSignal | undefined },
  request: () => Promise<void>,
): Promise<void> {
  await meter?.admit();
  signal?.throwIfAborted();
  let answered = false;
  try {
    await request();
    answered = true;
  } finally {
    const { usage, parts } = reply;
    if (usage && usage.inputTokens + usage.outputTokens > 0) await meter?.record(usage, false);
    else if (answered || parts.length > 0 || signal?.aborted) {
      const guess = { inputTokens: tokensIn(chars()), outputTokens: tokensIn(parts.map(charsOf)) };
      await meter?.record({ ...guess, cachedTokens: 0 }, true);
    }
  }
}

/** Streams an answer into `reply`. The meter reads that at the end, and adds nothing to each token's way. */
export function streamReply(
  model: Metered<LanguageModelV3>,
  options: LanguageModelV3CallOptions,
  reply: Reply,
  onText: (text: string) => void = () => {},
): Promise<void> {
  return metered(model, reply, { chars: () => promptChars(options), signal: options.abortSignal }, async () =>
    readReply((await model.doStream(options)).stream, reply, onText),
  );
}

export async function wholeReply(
  model: Metered<LanguageModelV3>,
  options: LanguageModelV3CallOptions,
): Promise<string> {
  const reply: Reply = { parts: [] };
  let text = "";
  await metered(
    model,
    reply,
    { chars: () => promptChars(options), signal: options.abortSignal },
    async () => {
      const { content, usage } = await model.doGenerate(options);
      text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
      reply.parts.push({ type: "text", text });
      reply.usage = usageOf(usage);
    },
  );
  return text;
}

export async function embedTexts(
  model: Metered<EmbeddingModelV3>,
  values: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const reply: Reply = { parts: [] };
  let vectors: number[][] = [];
  await metered(model, reply, { chars: () => values.map(({ length }) => length), signal }, async () => {
    const { embeddings, usage } = await model.doEmbed({ values, abortSignal: signal });
    vectors = embeddings;
    reply.usage = usage && { inputTokens: usage.tokens, outputTokens: 0, cachedTokens: 0 };
  });
  return vectors;
}
