import type { IncomingMessage } from "node:http";
import { parse } from "hono/utils/cookie";
import type { Actor } from "../access/actor.ts";
import { authenticate, type Credential } from "../access/credentials.ts";
import type { Services } from "../features/services.ts";
import { Refusal } from "../platform/errors.ts";
import type { Settings } from "../platform/settings.ts";

export const SESSION_COOKIE = "coterie_session";

/** Browsers send cookies with other sites' requests too, and always say which site is asking. */
export function requireOwnOrigin({ headers }: IncomingMessage, settings: Settings): void {
  const { origin, host } = headers;
  if (!origin || origin === settings.publicUrl || URL.parse(origin)?.host === host) return;
  throw new Refusal(
    "forbidden",
    `Requests from ${origin} are not allowed. Behind a proxy, set COTERIE_PUBLIC_URL.`,
  );
}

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
  if (actor) return { credential, actor };
  throw new Refusal(
    "unauthenticated",
    credential?.kind === "key"
      ? "That API key is not valid."
      : "Sign in, or send an API key as a bearer token.",
  );
}
