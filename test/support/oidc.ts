import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { afterAll } from "vitest";

const CLIENT = { client_id: "coterie.test-app", client_secret: "a secret/with+signs" };
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

/** A real OpenID provider on loopback, which demands PKCE. Its sign-in screen answers at once, for `visitor`. */
export async function identityProvider(host = "127.0.0.1") {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close().closeAllConnections());
  const issuer = `http://${host}:${(server.address() as AddressInfo).port}`;
  const control = {
    env: {
      COTERIE_OIDC_ISSUER: issuer,
      COTERIE_OIDC_CLIENT_ID: CLIENT.client_id,
      COTERIE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    /** The claims of whoever signs in next; nobody declines. */
    visitor: undefined as ({ sub: string } & Record<string, unknown>) | undefined,
    down: false,
    /** Registers the Coterie servers at these addresses. Call it once, before the first sign-in. */
    serve(...origins: string[]) {
      const provider = new Provider(issuer, {
        clients: [{ ...CLIENT, redirect_uris: origins.map((origin) => `${origin}/api/auth/oidc/callback`) }],
        jwks: { keys: [key] },
        cookies: { keys: ["test"] },
        pkce: { required: () => true },
        claims: { email: ["email", "email_verified"], profile: ["name"] },
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, accountId) => ({
          accountId,
          claims: () => ({ ...control.visitor, sub: accountId }),
        }),
      });
      const answer = provider.callback();
      server.on("request", async (request, response) => {
        if (control.down) return request.socket.destroy();
        if (!request.url?.startsWith("/interaction/")) return answer(request, response);
        const accountId = control.visitor?.sub;
        if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
        const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
        grant.addOIDCScope("openid email profile");
        const result = { login: { accountId }, consent: { grantId: await grant.save() } };
        return provider.interactionFinished(request, response, result);
      });
    },
  };
  return control;
}

/** A browser's part: it keeps cookies, and takes one redirect at a time. */
export function visitorBrowser() {
  const cookies = new Map<string, string>();
  async function step(url: string) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url, { redirect: "manual", headers: { cookie } });
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    const [location, body] = [response.headers.get("location"), await response.text()];
    if (!location) throw new Error(`${url} answered ${response.status}: ${body}`);
    return new URL(location, url).href;
  }
  /** Follows redirects through the provider, and gives the first address that is not its own. */
  async function leave(url: string) {
    let next = url;
    while (new URL(next).origin === new URL(url).origin) next = await step(next);
    return next;
  }
  return { cookies, step, leave };
}
