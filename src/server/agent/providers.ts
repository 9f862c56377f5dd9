import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import type { ProviderId } from "../../shared/models.ts";
import { Refusal } from "../platform/errors.ts";
import { reasoningDetails, withCacheMarks } from "./chat-completions.ts";
import { paced } from "./pacing.ts";

/** Where a provider is reached, and with what. */
export interface Connection {
  provider: ProviderId;
  baseUrl: string;
  /** Only a compatible server may go without one. */
  apiKey: string | undefined;
}

/** Shorter keys are the placeholders that local servers accept, and would match ordinary words. */
const SECRET_CHARS = 8;

/** A fetch that keeps the key to its own server: no redirect carries it on, and no error repeats it. */
export const guardedFetch =
  ({ apiKey }: Connection): typeof fetch =>
  async (input, init) => {
    const response = await fetch(input, { ...init, redirect: "manual" });
    if (response.ok || !apiKey || apiKey.length < SECRET_CHARS) return response;
    const { status, statusText, headers } = response;
    const body = (await response.text()).replaceAll(apiKey, "[key]");
    return new Response(body || null, { status, statusText, headers });
  };

/** Google takes a model's name in the path, where any member could otherwise steer the server's key elsewhere. */
function inPath(modelId: string): string {
  if (/^\w[\w.@-]*(\/\w[\w.@-]*)*$/.test(modelId)) return modelId;
  throw new Refusal("invalid", `"${modelId}" is not the name of a Google model.`);
}

/** Each provider's package is loaded when its first model is used. */
export async function languageModel(connection: Connection, modelId: string): Promise<LanguageModelV3> {
  const { provider, baseUrl, apiKey } = connection;
  const guarded = guardedFetch(connection);
  const pacedFetch: typeof fetch = async (input, init) => paced(await guarded(input, init));
  const options = { baseURL: baseUrl, apiKey, fetch: pacedFetch };
  switch (provider) {
    case "anthropic":
      return (await import("@ai-sdk/anthropic")).createAnthropic(options)(modelId);
    case "google":
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI(options)(inPath(modelId));
    case "openai": {
      const [{ createOpenAI }, ai] = await Promise.all([import("@ai-sdk/openai"), import("ai")]);
      // Otherwise OpenAI keeps each answer, and later turns refer to copies that expire.
      const settings = { providerOptions: { openai: { store: false } } };
      return ai.wrapLanguageModel({
        model: createOpenAI(options).responses(modelId),
        middleware: ai.defaultSettingsMiddleware({ settings }),
      });
    }
    case "openrouter":
    case "compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const isClaude = provider === "openrouter" && modelId.includes("anthropic/");
      return createOpenAICompatible({
        ...options,
        name: provider,
        includeUsage: true,
        metadataExtractor: reasoningDetails,
        transformRequestBody: isClaude ? withCacheMarks : undefined,
      })(modelId);
    }
  }
}

export const NO_EMBEDDINGS = "Anthropic has no embedding models. Choose another provider's.";

export async function embeddingModel(connection: Connection, modelId: string): Promise<EmbeddingModelV3> {
  const { provider, baseUrl, apiKey } = connection;
  const options = { baseURL: baseUrl, apiKey, fetch: guardedFetch(connection) };
  switch (provider) {
    case "anthropic":
      throw new Refusal("unavailable", NO_EMBEDDINGS);
    case "google":
      return (await import("@ai-sdk/google"))
        .createGoogleGenerativeAI(options)
        .embeddingModel(inPath(modelId));
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(options).embeddingModel(modelId);
    case "openrouter":
    case "compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ ...options, name: provider }).embeddingModel(modelId);
    }
  }
}
