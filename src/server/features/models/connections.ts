import { PROVIDER_IDS, PROVIDER_NAMES, type ProviderId } from "../../../shared/models.ts";
import type { Connection } from "../../agent/providers.ts";
import { type ErrorCode, Refusal } from "../../platform/errors.ts";
import type { Environment } from "../../platform/settings.ts";
import type { Services } from "../services.ts";

export type ModelServices = Pick<Services, "db" | "log" | "settings" | "vault">;

/** The variables that set each provider up, and its address when they do not. */
export const SETUP: Record<ProviderId, { key: string; url: string; home?: string }> = {
  anthropic: { key: "ANTHROPIC_API_KEY", url: "ANTHROPIC_BASE_URL", home: "https://api.anthropic.com/v1" },
  openai: { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL", home: "https://api.openai.com/v1" },
  google: {
    key: "GOOGLE_GENERATIVE_AI_API_KEY",
    url: "GOOGLE_GEMINI_BASE_URL",
    home: "https://generativelanguage.googleapis.com/v1beta",
  },
  openrouter: { key: "OPENROUTER_API_KEY", url: "OPENROUTER_BASE_URL", home: "https://openrouter.ai/api/v1" },
  compatible: { key: "COTERIE_COMPATIBLE_KEY", url: "COTERIE_COMPATIBLE_URL" },
};

/** The variable whose presence connects a provider. */
export const enablingVariable = (provider: ProviderId): string =>
  SETUP[provider].home ? SETUP[provider].key : SETUP[provider].url;

export const isFromEnvironment = (env: Environment, provider: ProviderId): boolean =>
  Boolean(env[enablingVariable(provider)]?.trim());

/** An address as people paste it, as the base that request paths are added to. `label` names it in a refusal. */
export function parseBaseUrl(provider: ProviderId, text: string, label: string): string {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url) throw new Refusal("invalid", `${label} must be an address that starts with http:// or https://.`);
  if (url.username || url.password || url.search) {
    throw new Refusal("invalid", `${label} must not hold a password or a query. Give the key separately.`);
  }
  const path = url.pathname
    .replace(/\/+$/, "")
    .replace(/\/(chat\/completions|messages|responses|models)$/, "");
  // Anthropic's and Google's own SDKs take an address without the version, so gateways print it that way.
  const versioned = provider === "anthropic" || provider === "google" ? /\/v\d\w*$/.test(path) : path !== "";
  const { home } = SETUP[provider];
  return url.origin + path + (versioned ? "" : home ? new URL(home).pathname : "/v1");
}

/** Checked here because `fetch` would quote an unfit key in its error. */
export function parseKey(text: string | undefined, label: string): string | undefined {
  const key = text?.trim();
  if (key && !/^[!-~]+$/.test(key)) {
    throw new Refusal(
      "invalid",
      `${label} holds a space or a character that keys never have. Copy it again.`,
    );
  }
  return key || undefined;
}

/** Where a provider is reached when an admin gives no address. */
export function usualBaseUrl(env: Environment, provider: ProviderId): string | undefined {
  const { url, home } = SETUP[provider];
  const given = env[url]?.trim();
  return given ? parseBaseUrl(provider, given, url) : home;
}

export interface Connected {
  provider: ProviderId;
  /** The address that an admin stored; absent when the environment connects it. */
  storedUrl?: string;
  /** Throws a refusal that says what to mend, if the connection cannot be used as it stands. */
  open(): Connection;
}

/** The connected providers. The environment wins, so a key from it only goes to an address from it. */
export async function connectedProviders({
  db,
  vault,
  settings: { env },
}: ModelServices): Promise<Connected[]> {
  const rows = await db.selectFrom("modelProviders").selectAll().execute();
  return PROVIDER_IDS.flatMap((provider): Connected[] => {
    if (isFromEnvironment(env, provider)) {
      const { key } = SETUP[provider];
      const open = (): Connection => ({
        provider,
        baseUrl: usualBaseUrl(env, provider) ?? "",
        apiKey: parseKey(env[key], key),
      });
      return [{ provider, open }];
    }
    const row = rows.find(({ id }) => id === provider);
    if (!row) return [];
    const open = (): Connection => {
      try {
        return {
          provider,
          baseUrl: row.baseUrl,
          apiKey: row.sealedKey ? vault.open(row.sealedKey) : undefined,
        };
      } catch {
        throw new Refusal(
          "unavailable",
          `${PROVIDER_NAMES[provider]}: the stored key cannot be read, because the server's secret (COTERIE_SECRET) has changed. An admin can restore the secret, or enter the key again under Settings, Models.`,
        );
      }
    };
    return [{ provider, storedUrl: row.baseUrl, open }];
  });
}

export function requireConnection(
  connected: Connected[],
  provider: ProviderId,
  code: ErrorCode = "unavailable",
): Connection {
  const found = connected.find((candidate) => candidate.provider === provider);
  if (found) return found.open();
  throw new Refusal(
    code,
    `${PROVIDER_NAMES[provider]} is not connected. Choose another model, or have an admin connect it under Settings, Models, or with ${enablingVariable(provider)}.`,
  );
}
