export const PROVIDER_IDS = ["anthropic", "openai", "google", "openrouter", "compatible"] as const;
export type ProviderId = (typeof PROVIDER_IDS)[number];

export const PROVIDER_NAMES: Record<ProviderId, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  google: "Google",
  openrouter: "OpenRouter",
  compatible: "Compatible server",
};

export const isProviderId = (id: unknown): id is ProviderId => PROVIDER_IDS.some((known) => known === id);

/** What an agent, a drive, a person or the server prefers. Either half may be left to the next in line. */
export interface ModelChoice {
  aiProvider?: string | null;
  aiModel?: string | null;
}

/**
 * The first provider that is named, with the first model that is named for it or above it. A model is never
 * taken from a choice of another provider.
 */
export function mergeChoices(choices: readonly (ModelChoice | null | undefined)[]): {
  aiProvider: string | null;
  aiModel: string | null;
} {
  const aiProvider = choices.find((choice) => choice?.aiProvider)?.aiProvider ?? null;
  const named = choices.findIndex((choice) => choice?.aiProvider);
  const fitting = choices.find(
    (choice, index) => choice?.aiModel && (named < 0 || index < named || choice.aiProvider === aiProvider),
  );
  return { aiProvider, aiModel: fitting?.aiModel ?? null };
}

/** What the library has models of its own for. */
export const LIBRARY_USES = ["vision", "embedding", "agent"] as const;
export type LibraryUse = (typeof LIBRARY_USES)[number];

/** The embedding model that is used when only its provider is named. */
export const USUAL_EMBEDDER: Partial<Record<ProviderId, string>> = {
  openai: "text-embedding-3-small",
  google: "gemini-embedding-001",
};
