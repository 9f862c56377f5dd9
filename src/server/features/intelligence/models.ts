import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import {
  type LibraryUse,
  type ModelChoice,
  PROVIDER_NAMES,
  type ProviderId,
  USUAL_EMBEDDER,
} from "../../../shared/models.ts";
import { embeddingModel } from "../../agent/providers.ts";
import { Refusal } from "../../platform/errors.ts";
import { connectedProviders, type ModelServices, requireConnection } from "../models/connections.ts";
import { choiceFromVariable, type Default, serverDefault, userDefault } from "../models/defaults.ts";
import { resolveModel } from "../models/resolve.ts";
import { chargeTo } from "../usage/meter.ts";

export interface LibraryModel<Model> {
  model: Model;
  /** As `provider/model`. What a model made is kept under this name. */
  name: string;
  provider: ProviderId;
  modelId: string;
}

const VARIABLES: Record<LibraryUse, string[]> = {
  vision: ["COTERIE_VISION_MODEL"],
  embedding: ["COTERIE_EMBEDDING_MODEL"],
  agent: ["COTERIE_AGENT_MODEL", "FILE_ROCKS_AGENT_MODEL"],
};

const PURPOSE = { vision: "description", embedding: "embedding", agent: "ask" } as const;

/** The variable that sets this model, so that an admin cannot. */
export const libraryVariable = ({ settings }: ModelServices, use: LibraryUse): string | undefined =>
  VARIABLES[use].find((name) => settings.env[name]?.trim());

/** Whose row of `modelDefaults` holds an admin's choice. */
export const libraryOwner = (use: LibraryUse): string => `library ${use}`;

/** What the environment or else an admin has chosen; both halves are null if neither has. */
export async function libraryChoice(services: ModelServices, use: LibraryUse): Promise<Default> {
  const variable = libraryVariable(services, use);
  return (
    (variable && choiceFromVariable(services.settings.env, variable)) ||
    userDefault(services.db, libraryOwner(use))
  );
}

/** The embedding model that is in effect. Asks no provider anything. */
export async function embeddingChoice(
  services: ModelServices,
): Promise<{ provider: ProviderId; modelId: string } | undefined> {
  const { aiProvider, aiModel } = await libraryChoice(services, "embedding");
  if (aiProvider) {
    const modelId = aiModel ?? USUAL_EMBEDDER[aiProvider];
    if (modelId) return { provider: aiProvider, modelId };
    throw new Refusal("unavailable", `${PROVIDER_NAMES[aiProvider]} has no usual embedding model. Name one.`);
  }
  const connected = (await connectedProviders(services)).map(({ provider }) => provider);
  const chat = (await serverDefault(services)).aiProvider;
  // Whoever chats with a server of their own has not agreed to send every file to another.
  if (chat === "compatible") return undefined;
  const able = connected.filter((provider) => USUAL_EMBEDDER[provider]);
  const provider = able.find((one) => one === chat) ?? able[0];
  return provider && { provider, modelId: USUAL_EMBEDDER[provider] ?? "" };
}

/**
 * The library's model for a use, or undefined if there is none. Where none is chosen for it, vision and the agent
 * take the chat model of `drive`, or else the server's. Throws a refusal that says what to mend if the choice
 * cannot be used. Its calls are charged to `userId`, or to the workspace alone. The `models` topic tells of changes.
 * Do not call it inside a transaction.
 */
export function libraryModel(
  services: ModelServices,
  use: "embedding",
  asking?: { userId?: string | undefined },
): Promise<LibraryModel<EmbeddingModelV3> | undefined>;
export function libraryModel(
  services: ModelServices,
  use: "vision" | "agent",
  asking?: { drive?: ModelChoice; userId?: string },
): Promise<LibraryModel<LanguageModelV3> | undefined>;
export async function libraryModel(
  services: ModelServices,
  use: LibraryUse,
  { drive, userId }: { drive?: ModelChoice; userId?: string | undefined } = {},
): Promise<LibraryModel<EmbeddingModelV3 | LanguageModelV3> | undefined> {
  const connected = await connectedProviders(services);
  if (connected.length === 0) return undefined;
  const spender = { purpose: PURPOSE[use], userId };
  if (use === "embedding") {
    const choice = await embeddingChoice(services);
    if (!choice) return undefined;
    const model = await embeddingModel(requireConnection(connected, choice.provider), choice.modelId);
    return {
      ...choice,
      model: chargeTo(services, spender, { ...choice, model }),
      name: `${choice.provider}/${choice.modelId}`,
    };
  }
  const resolved = await resolveModel(services, [await libraryChoice(services, use), drive]);
  return {
    ...resolved,
    model: chargeTo(services, spender, resolved),
    name: `${resolved.provider}/${resolved.modelId}`,
  };
}
