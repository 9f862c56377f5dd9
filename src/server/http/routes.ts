import { text } from "node:stream/consumers";
import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { LIMITS } from "../../shared/limits.ts";
import { SESSION_SECONDS } from "../access/credentials.ts";
import { type Http, type HttpContext, invoke, type Operation, parseInput } from "../features/operation.ts";
import { Download, Feed } from "../features/replies.ts";
import type { Services } from "../features/services.ts";
import { identifyParticipant } from "../features/studies/flow/tokens.ts";
import { Refusal } from "../platform/errors.ts";
import { limited } from "../platform/limited.ts";
import { addressOf, bearerOf, identify, requireOwnOrigin, SESSION_COOKIE, sessionOf } from "./caller.ts";
import { passesThrough } from "./connections.ts";
import { streamFeed } from "./events.ts";
import { type JsonSchema, jsonSchema, shapeOf } from "./schemas.ts";
import { takeShare } from "./shares.ts";

export type Env = { Bindings: HttpBindings };

const PUBLIC_BODY_BYTES = 16 * 1024;

function httpOf(c: Context<Env>, { settings }: Services, session?: string): Http {
  const origin = settings.publicUrl ?? new URL(c.req.url).origin;
  const cookie = { path: "/", httpOnly: true, sameSite: "Lax", secure: origin.startsWith("https:") } as const;
  return {
    origin,
    session,
    address: addressOf(c.env.incoming, settings),
    method: c.env.incoming.method ?? "",
    body: c.env.incoming,
    hasLeft: () => c.env.outgoing.destroyed,
    header: (name) => c.req.header(name),
    setHeaders(headers) {
      for (const [name, value] of Object.entries(headers)) c.env.outgoing.setHeader(name, value);
    },
    cookie: (name) => getCookie(c, name),
    setCookie: (name, value, maxAge) => setCookie(c, name, value, { ...cookie, maxAge }),
    setSession(token) {
      if (token) setCookie(c, SESSION_COOKIE, token, { ...cookie, maxAge: SESSION_SECONDS });
      else deleteCookie(c, SESSION_COOKIE, cookie);
    },
  };
}

/** A URL holds only text: read it as the type that its field declares, and leave the rest to validation. */
function fromUrl(text: string, schema: JsonSchema | boolean | undefined): unknown {
  const type = typeof schema === "object" ? schema.type : undefined;
  if (type === "boolean" && /^(true|false|1|0)$/i.test(text)) return /^(true|1)$/i.test(text);
  return (type === "integer" || type === "number") && text.trim() ? Number(text) : text;
}

async function readJson(c: Context<Env>, maxBytes: number): Promise<object> {
  const json = await text(limited(c.env.incoming, maxBytes, "This request's body"));
  let body: unknown;
  try {
    body = JSON.parse(json || "{}");
  } catch {
    throw new Refusal("invalid", "The body is not valid JSON.");
  }
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new Refusal("invalid", "The body must be a JSON object.");
}

/** A body that goes on to storage costs a buffer, and an export its plan, for as long as the client takes. */
function countTransfer(
  { env: { incoming, outgoing } }: Context<Env>,
  target: Operation,
  userId: string,
): void {
  const uploads = target.body === "bytes" && target.group === "files" && target.output !== Download;
  const exports = /\/(export|download)$/.test(target.route);
  if (uploads) passesThrough(incoming.socket);
  const { "content-length": length = 0, "transfer-encoding": chunked } = incoming.headers;
  if (exports || (uploads && (chunked || Number(length) > LIMITS.connections.largeBytes)))
    takeShare("transfers", userId, outgoing);
}

/** Serves one operation at its route, or else `at` another path. */
export function addRoute(app: Hono<Env>, services: Services, target: Operation, at?: string): void {
  const { method, path: own, json } = shapeOf(target);
  const path = at ?? own;
  let fields: JsonSchema["properties"];

  const readInput = async (c: Context<Env>, maxBytes: number): Promise<object> => {
    fields ??= jsonSchema(target.input, "input").properties;
    // An empty value, as a form or a template leaves for a field that was not filled in, is no value.
    const inUrl = Object.entries<string>({ ...(json ? {} : c.req.query()), ...c.req.param() }).filter(
      ([, text]) => text,
    );
    return {
      ...(json && (await readJson(c, maxBytes))),
      ...Object.fromEntries(inUrl.map(([name, text]) => [name, fromUrl(text, fields?.[name])])),
    };
  };
  const reply = (c: Context<Env>, output: unknown): Response => {
    if (output instanceof Response) return output;
    if (target.status === 204) return c.body(null, 204);
    return c.body(JSON.stringify(output), target.status ?? 200, {
      "content-type": "application/json",
      "cache-control": "no-store",
    });
  };

  app.on(method, path.replace("{path}", ":path{.+}").replace(/\{(\w+)\}/g, ":$1"), async (c) => {
    if (target.group === "public") {
      requireOwnOrigin(c.env.incoming, services.settings);
      const input = parseInput(target.input, await readInput(c, PUBLIC_BODY_BYTES));
      return reply(
        c,
        await target.handler({ ...services, http: httpOf(c, services, sessionOf(c.env.incoming)) }, input),
      );
    }
    if (target.group === "participant") {
      const participant = await identifyParticipant(services, bearerOf(c.env.incoming));
      takeShare("perParticipant", participant.id, c.env.outgoing);
      const input = parseInput(target.input, await readInput(c, LIMITS.study.requestBytes));
      return reply(c, await target.handler({ ...services, participant, http: httpOf(c, services) }, input));
    }
    const { credential, actor } = await identify(c.env.incoming, services);
    takeShare("perMember", actor.userId, c.env.outgoing);
    countTransfer(c, target, actor.userId);
    const http = httpOf(c, services, credential.kind === "session" ? credential.token : undefined);
    const output = await invoke<HttpContext>(
      target,
      { ...services, actor, http },
      await readInput(c, LIMITS.messageBytes),
    );
    return output instanceof Feed
      ? streamFeed(c.env.outgoing, services, { credential, userId: actor.userId }, output)
      : reply(c, output);
  });
}
