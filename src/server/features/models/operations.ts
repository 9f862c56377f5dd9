import { z } from "zod";
import { LIBRARY_USES, PROVIDER_NAMES, type ProviderId } from "../../../shared/models.ts";
import { type Connection, NO_EMBEDDINGS } from "../../agent/providers.ts";
import { usualModel } from "../../agent/providers-catalog.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireAdmin, requireMembership } from "../accounts/members.ts";
import { record, recorded } from "../audit/record.ts";
import { listOf, whole } from "../fields.ts";
import { libraryOwner, libraryVariable } from "../intelligence/models.ts";
import { type Context, Nothing, operation } from "../operation.ts";
import { listModels } from "./catalog.ts";
import {
  connectedProviders,
  enablingVariable,
  isFromEnvironment,
  parseBaseUrl,
  parseKey,
  requireConnection,
  usualBaseUrl,
} from "./connections.ts";
import { type Default, ModelId, Provider, SERVER, saveDefault, userDefault } from "./defaults.ts";
import { ModelStatus, modelStatus } from "./status.ts";

/** Short, so that a model just added to a local server shows up. */
const FRESH_MS = 20_000;

const OneProvider = z.object({ provider: Provider });
const Models = listOf(z.object({ id: z.string(), name: z.string() })).extend({
  usual: z.string().nullable().describe("The model that is used when only the provider is chosen."),
});
const Choice = z
  .object({ aiProvider: Provider.nullable(), aiModel: ModelId.nullable().default(null) })
  .refine(({ aiProvider, aiModel }) => aiProvider || !aiModel, "aiModel needs an aiProvider");
const Credentials = OneProvider.extend({
  apiKey: z.string().max(4000).optional().describe("Leave out to keep the stored key, if the address stays."),
  baseUrl: z.string().trim().max(2000).optional().describe("Leave out to keep it; empty for the usual one."),
});

/** Naming a provider that is not connected is the caller's mistake, and no fault of the server. */
const requireNamed = async (context: Context, provider: ProviderId): Promise<Connection> =>
  requireConnection(await connectedProviders(context), provider, "conflict");

async function modelsOf(
  context: Context,
  connection: Connection,
  maxAge: number,
): Promise<z.infer<typeof Models>> {
  const models = await listModels(context, connection, maxAge);
  return { ...whole(models), usual: usualModel(connection.provider, models)?.id ?? null };
}

async function requireChangeable(context: Context, provider: ProviderId): Promise<void> {
  await requireAdmin(context);
  if (!isFromEnvironment(context.settings.env, provider)) return;
  throw new Refusal(
    "conflict",
    `${PROVIDER_NAMES[provider]} is set by ${enablingVariable(provider)} on the server. Change it there.`,
  );
}

/** What an admin's input amounts to. The stored key is reused only for the address that it was given for. */
async function proposedConnection(context: Context, input: z.infer<typeof Credentials>): Promise<Connection> {
  const { provider } = input;
  const stored = (await connectedProviders(context)).find((other) => other.provider === provider);
  const baseUrl = input.baseUrl
    ? parseBaseUrl(provider, input.baseUrl, "The base URL")
    : ((input.baseUrl === undefined ? stored?.storedUrl : undefined) ??
      usualBaseUrl(context.settings.env, provider));
  if (!baseUrl)
    throw new Refusal("invalid", "Give the server's base URL, such as http://localhost:11434/v1.");
  const kept = input.apiKey === undefined && stored?.storedUrl === baseUrl;
  const apiKey = kept ? stored.open().apiKey : parseKey(input.apiKey, "The key");
  if (apiKey || provider === "compatible") return { provider, baseUrl, apiKey };
  const moved = stored && stored.storedUrl !== baseUrl;
  throw new Refusal(
    "invalid",
    moved ? "Enter the key again: a stored key is never sent to a new address." : "Enter the API key.",
  );
}

/** `use` names a model that serves the whole workspace, whose choice is audited. */
async function chooseDefault(
  context: Context,
  ownerId: string,
  choice: Default,
  use?: string,
): Promise<ModelStatus> {
  if (choice.aiProvider) await requireNamed(context, choice.aiProvider);
  await context.db.transaction().execute(async (trx) => {
    await saveDefault(trx, ownerId, choice);
    const { aiProvider: provider, aiModel: model } = choice;
    if (use) await record(trx, context.actor, { action: "settings.model_set", use, provider, model });
  });
  if (ownerId !== context.actor.userId) await context.bus.publish("models", {});
  return modelStatus(context);
}

export const modelOperations = [
  operation({
    name: "get_model_status",
    description:
      "Says which providers are connected, and the server's and the caller's default models. It holds no key.",
    group: "drives",
    effect: "read",
    route: "GET /api/models",
    input: Nothing,
    output: ModelStatus,
    handler: modelStatus,
  }),
  operation({
    name: "list_models",
    description: "Lists a connected provider's chat models.",
    group: "drives",
    effect: "read",
    route: "GET /api/providers/{provider}/models",
    input: OneProvider,
    output: Models,
    async handler(context, { provider }) {
      await requireMembership(context);
      return modelsOf(context, await requireNamed(context, provider), FRESH_MS);
    },
  }),
  operation({
    name: "test_provider",
    description: "Asks a connected provider now whether it accepts the key, and for its models.",
    group: "admin",
    effect: "read",
    route: "POST /api/providers/{provider}/test",
    input: OneProvider,
    output: Models,
    async handler(context, { provider }) {
      await requireAdmin(context);
      return modelsOf(context, await requireNamed(context, provider), 0);
    },
  }),
  operation({
    name: "connect_provider",
    description:
      "Tests a key and address and, if the provider accepts them, stores them. The key is encrypted and never sent back.",
    group: "admin",
    effect: "write",
    route: "PUT /api/providers/{provider}",
    input: Credentials,
    output: Models,
    async handler(context, input) {
      await requireChangeable(context, input.provider);
      const connection = await proposedConnection(context, input);
      const models = await modelsOf(context, connection, 0);
      const { provider: id, baseUrl, apiKey } = connection;
      const row = { baseUrl, sealedKey: apiKey ? context.vault.seal(apiKey) : null };
      // A base URL's path may hold a token.
      const event = {
        action: "settings.provider_connected",
        provider: id,
        host: new URL(baseUrl).host,
      } as const;
      await recorded(context, event, async (trx) => {
        // Connecting one more provider must not change where pages are sent.
        const [first] = await connectedProviders({ ...context, db: trx });
        if (!(await userDefault(trx, SERVER)).aiProvider) {
          await saveDefault(trx, SERVER, {
            aiProvider: first?.provider ?? id,
            aiModel: first ? null : models.usual,
          });
        }
        await trx
          .insertInto("modelProviders")
          .values({ id, ...row })
          .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
          .execute();
      });
      await context.bus.publish("models", {});
      return models;
    },
  }),
  operation({
    name: "disconnect_provider",
    description: "Forgets a provider's key, and the server's and members' defaults that name it.",
    group: "admin",
    effect: "destructive",
    route: "DELETE /api/providers/{provider}",
    input: OneProvider,
    output: Nothing,
    async handler(context, { provider }) {
      await requireChangeable(context, provider);
      await recorded(context, { action: "settings.provider_disconnected", provider }, async (trx) => {
        await trx.deleteFrom("modelProviders").where("id", "=", provider).execute();
        await trx.deleteFrom("modelDefaults").where("aiProvider", "=", provider).execute();
      });
      await context.bus.publish("models", {});
      return {};
    },
  }),
  operation({
    name: "set_server_model",
    description: "Sets the model for agents whose page, drive and asker name none.",
    group: "admin",
    effect: "write",
    route: "PUT /api/models/default",
    input: Choice,
    output: ModelStatus,
    async handler(context, choice) {
      await requireAdmin(context);
      if (context.settings.env.COTERIE_MODEL?.trim()) {
        throw new Refusal("conflict", "The default is set by COTERIE_MODEL on the server. Change it there.");
      }
      return chooseDefault(context, SERVER, choice, "server");
    },
  }),
  operation({
    name: "set_library_model",
    description:
      "Sets the model that describes images, embeds text or answers as the library's agent. Null clears it. Drives with intelligence on are indexed again by a new vision or embedding model.",
    group: "admin",
    effect: "write",
    route: "PUT /api/models/library/{use}",
    input: Choice.safeExtend({ use: z.enum(LIBRARY_USES) }),
    output: ModelStatus,
    async handler(context, { use, ...choice }) {
      await requireAdmin(context);
      const variable = libraryVariable(context, use);
      if (variable)
        throw new Refusal("conflict", `This model is set by ${variable} on the server. Change it there.`);
      if (use === "embedding" && choice.aiProvider === "anthropic")
        throw new Refusal("invalid", NO_EMBEDDINGS);
      return chooseDefault(context, libraryOwner(use), choice, use);
    },
  }),
  operation({
    name: "set_own_model",
    description:
      "Sets the model that answers the caller when neither the agent nor its drive names one. Null clears it.",
    group: "account",
    effect: "write",
    route: "PUT /api/me/model",
    input: Choice,
    output: ModelStatus,
    handler: (context, choice) => chooseDefault(context, context.actor.userId, choice),
  }),
] as const;
