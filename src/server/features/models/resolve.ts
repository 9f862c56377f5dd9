import type { LanguageModelV3 } from "@ai-sdk/provider";
import {
  isProviderId,
  type ModelChoice,
  mergeChoices,
  PROVIDER_IDS,
  PROVIDER_NAMES,
  type ProviderId,
} from "../../../shared/models.ts";
import { languageModel } from "../../agent/providers.ts";
import { usualModel } from "../../agent/providers-catalog.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Spender } from "../usage/caps.ts";
import { chargeTo } from "../usage/meter.ts";
import { listModels } from "./catalog.ts";
import {
  connectedProviders,
  enablingVariable,
  type ModelServices,
  requireConnection,
} from "./connections.ts";
import { serverDefault, userDefault } from "./defaults.ts";

export { PROVIDER_IDS } from "../../../shared/models.ts";
export { userDefault } from "./defaults.ts";

export interface ResolvedModel {
  model: LanguageModelV3;
  provider: ProviderId;
  modelId: string;
}

/**
 * The model for `choices`, given in order of precedence; after them come the server's default and the first
 * connected provider's usual model. A chosen provider that is not connected is refused, never replaced:
 * people choose where their pages are sent. Do not call it inside a transaction.
 */
export async function resolveModel(
  services: ModelServices,
  choices: readonly (ModelChoice | null | undefined)[],
): Promise<ResolvedModel> {
  const connected = await connectedProviders(services);
  const [first] = connected;
  if (!first) {
    throw new Refusal(
      "unavailable",
      `No model is connected. An admin can connect one under Settings, Models, or start the server with one of ${PROVIDER_IDS.map(enablingVariable).join(", ")}.`,
    );
  }
  const { aiProvider, aiModel } = mergeChoices([...choices, await serverDefault(services)]);
  const provider = aiProvider ?? first.provider;
  if (!isProviderId(provider)) {
    throw new Refusal(
      "invalid",
      `"${provider}" is not a provider. Choose one of ${PROVIDER_IDS.join(", ")}.`,
    );
  }
  const connection = requireConnection(connected, provider);
  const modelId = aiModel ?? usualModel(provider, await listModels(services, connection))?.id;
  if (!modelId) {
    throw new Refusal(
      "unavailable",
      `${PROVIDER_NAMES[provider]} lists no chat model. Add one there, or name one under Settings, Models.`,
    );
  }
  return { model: await languageModel(connection, modelId), provider, modelId };
}

/** An agent's model: its own choice, else its drive's, else the asker's, else the server's. */
export async function modelFor(
  services: ModelServices,
  own: ModelChoice,
  driveId: string,
  spender: Spender & { userId: string },
): Promise<LanguageModelV3> {
  const { db } = services;
  const drive = db.selectFrom("drives").select(["aiProvider", "aiModel"]).where("id", "=", driveId);
  const choices = [own, await drive.executeTakeFirst(), await userDefault(db, spender.userId)];
  return chargeTo(services, spender, await resolveModel(services, choices));
}
