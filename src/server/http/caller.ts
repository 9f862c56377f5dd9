import type { IncomingMessage } from "node:http";
import { parse } from "hono/utils/cookie";
import type { Actor } from "../access/actor.ts";
import { authenticate, type Credential } from "../access/credentials.ts";
import type { Services } from "../features/services.ts";
import { Refusal } from "../platform/errors.ts";
import { callerAddress, isOwnHost } from "../platform/network.ts";
import type { Settings } from "../platform/settings.ts";

export const SESSION_COOKIE = "coterie_session";

/** Refuses DNS rebinding. A request without a Host comes from no browser. */
export function requireOwnHost({ headers: { host } }: IncomingMessage, { network }: Settings): void {
  if (host === undefined || isOwnHost(network, host)) return;
  throw new Refusal(
    "forbidden",
    `This server does not answer to the name ${host}. Set COTERIE_PUBLIC_URL to its address, or add the name to COTERIE_ALLOWED_HOSTS.`,
  );
}

/** Browsers send cookies with other sites' requests too, and say which site is asking unless it only links here. */
export function requireOwnOrigin({ headers, method }: IncomingMessage, { publicUrl }: Settings): void {
  const { origin, host } = headers;
  if (!origin) {
    if (method === "GET" || method === "HEAD" || !headers["sec-fetch-site"]?.endsWith("-site")) return;
  } else if (origin === publicUrl) return;
  // Whoever is on the network can forge the plain-HTTP twin of an HTTPS address.
  else if (URL.parse(origin)?.host === host && origin.replace("http:", "https:") !== publicUrl) return;
  throw new Refusal(
    "forbidden",
    `Requests from ${origin ?? "another site"} are not allowed. Behind a proxy, set COTERIE_PUBLIC_URL.`,
  );
}

/** The caller's address, as far as the trusted proxies vouch for it. */
export const addressOf = ({ socket, headers }: IncomingMessage, { network }: Settings): string =>
  callerAddress(network, socket.remoteAddress ?? "", headers["x-forwarded-for"]?.toString());

const identified = new WeakMap<IncomingMessage, string>();

/** The member that `identify` found behind a request, for its line in the log. */
export const userOf = (request: IncomingMessage): string | undefined => identified.get(request);

export const bearerOf = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer\s+(\S+)$/i.exec(headers.authorization ?? "")?.[1];

export const sessionOf = ({ headers }: IncomingMessage): string | undefined =>
  parse(headers.cookie ?? "", SESSION_COOKIE)[SESSION_COOKIE];

function credentialOf(request: IncomingMessage): Credential | undefined {
  const key = bearerOf(request);
  if (key) return { kind: "key", token: key };
  const session = sessionOf(request);
  return session ? { kind: "session", token: session } : undefined;
}

/** Who sent a request or opened a socket. */
export async function identify(
  request: IncomingMessage,
  { db, settings }: Services,
): Promise<{ credential: Credential; actor: Actor }> {
  const credential = credentialOf(request);
  if (credential?.kind === "session") requireOwnOrigin(request, settings);
  const actor = credential && (await authenticate(db, credential));
  if (actor) {
    identified.set(request, actor.userId);
    return { credential, actor };
  }
  throw new Refusal(
    "unauthenticated",
    credential?.kind === "key"
      ? "That API key is not valid."
      : "Sign in, or send an API key as a bearer token.",
  );
}
