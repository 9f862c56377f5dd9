import { z } from "zod";
import { type LibraryUse, PROVIDER_IDS, PROVIDER_NAMES } from "../../../shared/models.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireMembership } from "../accounts/members.ts";
import { embeddingChoice, libraryChoice, libraryVariable } from "../intelligence/models.ts";
import type { Context } from "../operation.ts";
import { connectedProviders, enablingVariable, usualBaseUrl } from "./connections.ts";
import { choiceFromVariable, Provider, SERVER, userDefault } from "./defaults.ts";

const Choice = z.object({ aiProvider: Provider.nullable(), aiModel: z.string().nullable() });

const LibraryChoice = Choice.extend({
  variable: z.string().nullable().describe("The variable that sets it; it cannot be changed here."),
  problem: z.string().nullable(),
});

export const ModelStatus = z.object({
  providers: z.array(
    z.object({
      id: Provider,
      name: z.string(),
      connected: z.boolean(),
      variable: z.string().nullable().describe("The variable that connected it; it cannot be changed here."),
      hasKey: z.boolean(),
      baseUrl: z.string().nullable().describe("Where it is or would be reached. Shown to admins only."),
      problem: z.string().nullable().describe("Why it cannot be used as it is set up."),
    }),
  ),
  serverDefault: Choice.extend({
    variable: z.string().nullable(),
    problem: z.string().nullable(),
  }).describe("A null model stands for the provider's usual one."),
  userDefault: Choice,
  library: z
    .object({
      vision: LibraryChoice,
      embedding: LibraryChoice.extend({ inEffect: z.string().nullable().describe("As provider/model.") }),
      agent: LibraryChoice,
    })
    .describe("What is chosen for the library's models; null where nothing is."),
  can: z.object({ manage: z.boolean() }),
});
export type ModelStatus = z.infer<typeof ModelStatus>;

/** A faulty setting is reported beside the others, so that the screen that mends it still opens. */
function attempt<T>(read: () => T): { value?: T; problem: string | null } {
  try {
    return { value: read(), problem: null };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.message };
    throw error;
  }
}

async function libraryStatus(context: Context): Promise<ModelStatus["library"]> {
  const problemOf = (error: unknown): { problem: string } => {
    if (error instanceof Refusal) return { problem: error.message };
    throw error;
  };
  const of = async (use: LibraryUse): Promise<z.infer<typeof LibraryChoice>> => ({
    aiProvider: null,
    aiModel: null,
    problem: null,
    variable: libraryVariable(context, use) ?? null,
    ...(await libraryChoice(context, use).catch(problemOf)),
  });
  const embedder = await embeddingChoice(context).then(
    (choice) => choice && { inEffect: `${choice.provider}/${choice.modelId}` },
    problemOf,
  );
  return {
    vision: await of("vision"),
    embedding: { ...(await of("embedding")), inEffect: null, ...embedder },
    agent: await of("agent"),
  };
}

/** Asks no provider anything. */
export async function modelStatus(context: Context): Promise<ModelStatus> {
  const { db, actor, settings } = context;
  const manage = (await requireMembership(context)).role === "admin" && !actor.keyScopes;
  const connected = await connectedProviders(context);
  const providers = PROVIDER_IDS.map((id) => {
    const found = connected.find(({ provider }) => provider === id);
    const { value, problem } = attempt(
      () => found?.open() ?? { baseUrl: usualBaseUrl(settings.env, id), apiKey: undefined },
    );
    return {
      id,
      name: PROVIDER_NAMES[id],
      connected: Boolean(found),
      variable: found && !found.storedUrl ? enablingVariable(id) : null,
      hasKey: Boolean(value?.apiKey),
      baseUrl: (manage && (value?.baseUrl ?? found?.storedUrl)) || null,
      problem,
    };
  });
  const fixed = attempt(() => choiceFromVariable(settings.env, "COTERIE_MODEL"));
  const { aiProvider, aiModel } = fixed.value ?? (await userDefault(db, SERVER));
  return {
    providers,
    serverDefault: {
      aiProvider: aiProvider ?? connected[0]?.provider ?? null,
      aiModel,
      variable: fixed.value || fixed.problem ? "COTERIE_MODEL" : null,
      problem: fixed.problem,
    },
    userDefault: await userDefault(db, actor.userId),
    library: await libraryStatus(context),
    can: { manage },
  };
}
