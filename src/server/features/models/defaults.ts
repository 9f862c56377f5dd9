import { z } from "zod";
import { isProviderId, PROVIDER_IDS, type ProviderId } from "../../../shared/models.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Environment } from "../../platform/settings.ts";
import type { ModelServices } from "./connections.ts";

export const Provider = z.enum(PROVIDER_IDS, { error: `must be one of ${PROVIDER_IDS.join(", ")}` });
export const ModelId = z.string().trim().min(1, "must not be empty").max(200);

export interface Default {
  aiProvider: ProviderId | null;
  aiModel: string | null;
}

/** The owner of the server's own default, among users' ids. */
export const SERVER = "server";

/** A user's own default model; both halves are null if they have none. */
export async function userDefault(db: Db, userId: string): Promise<Default> {
  const row = await db
    .selectFrom("modelDefaults")
    .select(["aiProvider", "aiModel"])
    .where("ownerId", "=", userId)
    .executeTakeFirst();
  return row ?? { aiProvider: null, aiModel: null };
}

export async function saveDefault(db: Db, ownerId: string, { aiProvider, aiModel }: Default): Promise<void> {
  if (!aiProvider) {
    await db.deleteFrom("modelDefaults").where("ownerId", "=", ownerId).execute();
    return;
  }
  await db
    .insertInto("modelDefaults")
    .values({ ownerId, aiProvider, aiModel })
    .onConflict((conflict) => conflict.column("ownerId").doUpdateSet({ aiProvider, aiModel }))
    .execute();
}

/** Reads a variable of the form `provider/model`. The model may hold slashes of its own. */
export function choiceFromVariable(env: Environment, name: string): Default | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const [first = "", ...rest] = value.split("/");
  const aiProvider = first.toLowerCase();
  if (isProviderId(aiProvider)) return { aiProvider, aiModel: rest.join("/") || null };
  throw new Refusal(
    "unavailable",
    `${name} must be provider/model, where the provider is one of ${PROVIDER_IDS.join(", ")}; it is "${value}".`,
  );
}

export const serverDefault = async ({ db, settings }: ModelServices): Promise<Default> =>
  choiceFromVariable(settings.env, "COTERIE_MODEL") ?? userDefault(db, SERVER);
