import type { Connection } from "../../agent/providers.ts";
import { fetchModels, type ListedModel } from "../../agent/providers-catalog.ts";
import type { Settings } from "../../platform/settings.ts";
import type { ModelServices } from "./connections.ts";

const KEPT_MS = 10 * 60_000;

interface Kept {
  connection: Connection;
  at: number;
  models: Promise<ListedModel[]>;
}

/** One list for each provider of each running server. */
const kept = new WeakMap<Settings, Map<string, Kept>>();

/** A connection's models, asked for again only after `maxAge`, a failure, or a change of key or address. */
export function listModels(
  { settings }: ModelServices,
  connection: Connection,
  maxAge = KEPT_MS,
): Promise<ListedModel[]> {
  const lists = kept.get(settings) ?? new Map<string, Kept>();
  kept.set(settings, lists);
  const { provider, baseUrl, apiKey } = connection;
  const last = lists.get(provider);
  if (
    last?.connection.baseUrl === baseUrl &&
    last.connection.apiKey === apiKey &&
    Date.now() - last.at < maxAge
  ) {
    return last.models;
  }
  const models = fetchModels(connection);
  lists.set(provider, { connection, at: Date.now(), models });
  models.then(
    (found) => found.length > 0 || lists.delete(provider),
    () => lists.delete(provider),
  );
  return models;
}
