import type { LanguageModelV3 } from "@ai-sdk/provider";
import { isProviderId, type ProviderId } from "../../../../shared/models.ts";
import type { StudyAgent } from "../../../../shared/studies/study.ts";
import { languageModel } from "../../../agent/providers.ts";
import { Refusal } from "../../../platform/errors.ts";
import {
  type Connected,
  connectedProviders,
  type ModelServices,
  requireConnection,
  usualBaseUrl,
} from "../../models/connections.ts";
import { chargeTo } from "../../usage/meter.ts";
import { type StudyRow, studyKeys } from "../configs.ts";

/** A bare name goes to the provider that makes such models. */
function parseModel(name: string, connected: Connected[]): { provider: ProviderId; modelId: string } {
  const [prefix = "", ...rest] = name.split("/");
  if (rest.length > 0 && isProviderId(prefix)) return { provider: prefix, modelId: rest.join("/") };
  const has = (id: ProviderId): boolean => connected.some(({ provider }) => provider === id);
  const other = !has("openai") && has("compatible") ? "compatible" : "openai";
  return {
    provider: /^claude/i.test(name) ? "anthropic" : /^gemini/i.test(name) ? "google" : other,
    modelId: name,
  };
}

/** An agent's model, on the study's own keys if it has any, and else on the server's. */
export async function studyModel(
  services: ModelServices,
  { id, sealedKeys }: Pick<StudyRow, "id" | "sealedKeys">,
  agent: StudyAgent,
): Promise<LanguageModelV3> {
  const keys = studyKeys(services.vault, { sealedKeys });
  const owned = Object.entries(keys).flatMap(([provider, apiKey]): Connected[] => {
    if (!isProviderId(provider)) return [];
    const baseUrl = usualBaseUrl(services.settings.env, provider) ?? "";
    return [{ provider, open: () => ({ provider, baseUrl, apiKey }) }];
  });
  if (sealedKeys !== null && owned.length === 0)
    throw new Refusal(
      "unavailable",
      "The study's keys were stored under another server secret, and cannot be read. Enter them again.",
    );
  const connected = owned.length > 0 ? owned : await connectedProviders(services);
  const { provider, modelId } = parseModel(agent.model, connected);
  if (owned.length > 0 && !Object.hasOwn(keys, provider))
    throw new Refusal(
      "unavailable",
      `The study has keys of its own, but none for ${provider}, which ${agent.model} needs.`,
    );
  const plain = await languageModel(requireConnection(connected, provider), modelId);
  const model = provider === "openai" ? await withEffort(plain, agent) : plain;
  // Otherwise a member could chat past their own cap as their study's participant.
  const maker = await services.db
    .selectFrom("pages")
    .innerJoin("users", "users.id", "pages.createdBy")
    .select("users.id")
    .where("pages.id", "=", id)
    .executeTakeFirst();
  const purpose = owned.length > 0 ? "ownKeys" : "study";
  return chargeTo(services, { purpose, userId: maker?.id, agentId: id }, { model, provider, modelId });
}

async function withEffort(model: LanguageModelV3, { reasoningEffort }: StudyAgent): Promise<LanguageModelV3> {
  if (!reasoningEffort) return model;
  const { wrapLanguageModel, defaultSettingsMiddleware } = await import("ai");
  const settings = { providerOptions: { openai: { reasoningEffort } } };
  return wrapLanguageModel({ model, middleware: defaultSettingsMiddleware({ settings }) });
}
