import { z } from "zod";
import { LIMITS } from "../../shared/limits.ts";
import { PROVIDER_NAMES, type ProviderId } from "../../shared/models.ts";
import { Refusal } from "../platform/errors.ts";
import { type Connection, guardedFetch } from "./providers.ts";

export interface ListedModel {
  id: string;
  name: string;
}

interface Listing {
  models: ListedModel[];
  /** The query that gives the next page. */
  next?: Record<string, string>;
}

const AnthropicList = z
  .object({
    data: z.array(z.object({ id: z.string(), display_name: z.string().optional() })),
    has_more: z.boolean().optional(),
    last_id: z.string().nullish(),
  })
  .transform(
    ({ data, has_more, last_id }): Listing => ({
      models: data.map(({ id, display_name }) => ({ id, name: display_name ?? id })),
      next: has_more && last_id ? { after_id: last_id } : undefined,
    }),
  );

const GoogleList = z
  .object({
    models: z.array(
      z.object({
        name: z.string().overwrite((name) => name.replace(/^models\//, "")),
        displayName: z.string().optional(),
        supportedGenerationMethods: z.array(z.string()).default([]),
      }),
    ),
    nextPageToken: z.string().optional(),
  })
  .transform(
    ({ models, nextPageToken }): Listing => ({
      models: models
        .filter((model) => model.supportedGenerationMethods.includes("generateContent"))
        .map(({ name, displayName }) => ({ id: name, name: displayName ?? name }))
        .sort((a, b) => b.id.localeCompare(a.id, "en", { numeric: true })),
      next: nextPageToken ? { pageToken: nextPageToken } : undefined,
    }),
  );

const OpenAiList = z
  .object({
    // Ollama gives null until a model has been pulled.
    data: z
      .array(z.object({ id: z.string(), name: z.string().nullish(), created: z.number().catch(0) }))
      .nullable(),
  })
  .transform(
    ({ data }): Listing => ({
      models: (data ?? [])
        .sort((a, b) => b.created - a.created)
        .map(({ id, name }) => ({ id, name: name ?? id })),
    }),
  );

/** These lists do not say what a model is for, so models that cannot chat are known by name. */
const NOT_CHAT =
  /embed|rerank|whisper|dall-e|moderation|transcribe|realtime|\b(tts|audio|image|sora|live)\b/i;

interface Catalog {
  schema: z.ZodType<Listing>;
  query?: Record<string, string>;
  headers(apiKey: string): Record<string, string>;
  /** The provider's general-purpose line, whose newest model is used until someone chooses. */
  usual?: RegExp;
}

const bearer = { schema: OpenAiList, headers: (key: string) => ({ authorization: `Bearer ${key}` }) };

const CATALOGS: Record<ProviderId, Catalog> = {
  anthropic: {
    schema: AnthropicList,
    query: { limit: "1000" },
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    usual: /sonnet/,
  },
  google: {
    schema: GoogleList,
    query: { pageSize: "1000" },
    headers: (key) => ({ "x-goog-api-key": key }),
    usual: /^gemini-(flash-latest|[\d.]+-flash)$/,
  },
  openai: { ...bearer, usual: /^gpt-[\d.]+(-sol)?$/ },
  openrouter: { ...bearer, usual: /^anthropic\/claude-sonnet[^:]*$/ },
  compatible: bearer,
};

const Complaint = z.object({
  error: z.string().or(z.object({ message: z.string() }).transform((e) => e.message)),
});

function failure({ provider }: Connection, problem: string): Refusal {
  return new Refusal("provider_failed", `${PROVIDER_NAMES[provider]}: ${problem}`);
}

async function get(connection: Connection, path: string, signal: AbortSignal): Promise<unknown> {
  const { provider, baseUrl, apiKey } = connection;
  const headers = apiKey ? CATALOGS[provider].headers(apiKey) : {};
  const response = await guardedFetch(connection)(baseUrl + path, { headers, signal }).catch(() => {
    throw failure(
      connection,
      signal.aborted
        ? `no answer came within ${LIMITS.modelListSeconds} seconds.`
        : "the address could not be reached from Coterie's server. Check it, and that it is running.",
    );
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok) return body;
  const { status } = response;
  // What a provider says of a wrong key can quote part of it.
  if (status === 401) throw failure(connection, apiKey ? "the key was refused." : "it needs a key.");
  if (status < 400) throw failure(connection, "the address redirects. Give the address that it leads to.");
  if (status === 404)
    throw failure(connection, "no list of models is at that address. It usually ends in /v1.");
  const said = Complaint.safeParse(body).data?.error.slice(0, 300);
  throw failure(connection, `it answered ${status}${said ? `: ${said}` : "."}`);
}

/** The provider's chat models, newest first. Succeeds only if the provider accepts the key. */
export async function fetchModels(connection: Connection): Promise<ListedModel[]> {
  const { schema, query } = CATALOGS[connection.provider];
  const signal = AbortSignal.timeout(LIMITS.modelListSeconds * 1000);
  // OpenRouter lists its models for anyone.
  if (connection.provider === "openrouter") await get(connection, "/key", signal);
  const models = new Map<string, ListedModel>();
  for (let next: Listing["next"] = {}; next; ) {
    const search: string = new URLSearchParams({ ...query, ...next }).toString();
    const page = schema.safeParse(await get(connection, `/models${search && `?${search}`}`, signal)).data;
    if (!page) throw failure(connection, "the answer from that address is not a list of models.");
    for (const model of page.models) if (!NOT_CHAT.test(model.id)) models.set(model.id, model);
    next = page.next;
  }
  return [...models.values()];
}

export const usualModel = (provider: ProviderId, models: ListedModel[]): ListedModel | undefined =>
  models.find((model) => CATALOGS[provider].usual?.test(model.id)) ?? models[0];
