import type { Configuration, CustomFetch } from "openid-client";
import { LIMITS } from "../../../shared/limits.ts";
import type { OidcSettings } from "../../platform/sign-in-settings.ts";
import { needsUserInfo, type Visitor, visitorOf } from "./claims.ts";
import { Denied } from "./denied.ts";

/** The secrets that tie a provider's answer to the browser that asked. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
  redirectUri: string;
}

const reach: CustomFetch = async (url, options) => {
  const { host } = new URL(url);
  const response = await fetch(url, options as RequestInit).catch((error: Error) => {
    throw new Denied("unreachable", `${host}: ${error.cause ?? error.message}`);
  });
  if (response.status < 500 && response.status !== 429) return response;
  await response.body?.cancel();
  throw new Denied("unreachable", `${host} answered ${response.status}`);
};

/** The library's errors carry the provider's whole answer, tokens included, so only their messages are kept. */
function asDenied(error: unknown): Denied {
  const messages: unknown[] = [];
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof Denied) return cause;
    messages.push(cause.message, Reflect.get(cause, "error"), Reflect.get(cause, "error_description"));
  }
  return new Denied("failed", messages.filter(Boolean).join(": ").slice(0, 500));
}

/** Discovers the provider each time, so that one which is down is noticed before the browser is sent there. */
async function withProvider<T>(
  { issuer, clientId, clientSecret }: OidcSettings,
  work: (client: typeof import("openid-client"), config: Configuration) => Promise<T>,
): Promise<T> {
  const client = await import("openid-client");
  const url = new URL(issuer);
  try {
    const config = await client.discovery(
      url,
      clientId,
      undefined,
      (server, ...request) => {
        // Providers disagree on how a Basic header's parts are escaped, so the body is used where it is allowed.
        const inBody = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
        return (inBody ? client.ClientSecretPost : client.ClientSecretBasic)(clientSecret)(
          server,
          ...request,
        );
      },
      {
        timeout: LIMITS.sso.providerSeconds,
        [client.customFetch]: reach,
        // The settings allow plain HTTP on loopback alone.
        execute: url.protocol === "http:" ? [client.allowInsecureRequests] : [],
      },
    );
    return await work(client, config);
  } catch (error) {
    throw asDenied(error);
  }
}

export function authorizationUrl(settings: OidcSettings, challenge: Challenge): Promise<string> {
  return withProvider(
    settings,
    async (client, config) =>
      client.buildAuthorizationUrl(config, {
        redirect_uri: challenge.redirectUri,
        scope: "openid email profile",
        state: challenge.state,
        nonce: challenge.nonce,
        code_challenge: await client.calculatePKCECodeChallenge(challenge.verifier),
        code_challenge_method: "S256",
      }).href,
  );
}

/** Exchanges the code in the provider's `answer`. The tokens are used here and kept nowhere. */
export function identifyVisitor(
  settings: OidcSettings,
  challenge: Challenge,
  answer: Record<string, string>,
): Promise<Visitor> {
  return withProvider(settings, async (client, config) => {
    const url = new URL(`${challenge.redirectUri}?${new URLSearchParams(answer)}`);
    const tokens = await client.authorizationCodeGrant(config, url, {
      expectedState: challenge.state,
      expectedNonce: challenge.nonce,
      pkceCodeVerifier: challenge.verifier,
    });
    const idToken = tokens.claims();
    if (!idToken?.sub) throw new Error("The provider sent no ID token.");
    const asks = needsUserInfo(idToken) && config.serverMetadata().userinfo_endpoint;
    return visitorOf(
      idToken,
      asks ? await client.fetchUserInfo(config, tokens.access_token, idToken.sub) : {},
    );
  });
}
