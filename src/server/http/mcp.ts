import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Hono } from "hono";
import { LIMITS } from "../../shared/limits.ts";
import type { Tool } from "../features/operation.ts";
import type { Services } from "../features/services.ts";
import { Refusal } from "../platform/errors.ts";
import { limited } from "../platform/limited.ts";
import type { Settings } from "../platform/settings.ts";
import { identify } from "./caller.ts";
import type { Env } from "./routes.ts";
import { takeShare } from "./shares.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Matching the Host header is not enough here: a site that points its own name at this server matches it too. */
function requireKnownOrigin({ headers: { origin, host } }: IncomingMessage, { publicUrl }: Settings): void {
  if (!origin || origin === publicUrl) return;
  const url = URL.parse(origin);
  if (url && url.host === host && LOOPBACK.includes(url.hostname)) return;
  throw new Refusal(
    "forbidden",
    `MCP requests from ${origin} are not allowed. Only pages at COTERIE_PUBLIC_URL may send them.`,
  );
}

/** Serves MCP over Streamable HTTP. Nothing is kept between requests, so any node can answer any of them. */
export function addMcp(app: Hono<Env>, services: Services, tools: readonly Tool[]): void {
  app.all("/mcp", async (c) => {
    requireKnownOrigin(c.env.incoming, services.settings);
    const caller = await identify(c.env.incoming, services).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (caller?.credential.kind !== "key") {
      c.header("www-authenticate", 'Bearer realm="Coterie"');
      throw new Refusal(
        "unauthenticated",
        "Send a valid API key as a bearer token. Settings, MCP makes one.",
      );
    }
    if (c.req.method !== "POST") return c.body(null, 405, { allow: "POST" });
    takeShare("perMember", caller.actor.userId, c.env.outgoing);
    const body = await text(limited(c.env.incoming, LIMITS.messageBytes, "This request's body"));
    const { answerMcp } = await import("../mcp/server.ts");
    return answerMcp(
      { ...services, actor: { ...caller.actor, via: { kind: "mcp" } } },
      tools,
      c.req.raw,
      body,
    );
  });
  // A client that has been refused looks here for OAuth, and must not get the web app instead.
  app.get("/.well-known/*", (c) => c.notFound());
}
