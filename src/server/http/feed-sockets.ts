import type { IncomingMessage } from "node:http";
import type { WebSocket } from "ws";
import { type HttpContext, invoke, type Operation } from "../features/operation.ts";
import { Events, Feed } from "../features/replies.ts";
import type { Services } from "../features/services.ts";
import { notFound } from "../platform/errors.ts";
import { addressOf, identify } from "./caller.ts";
import { runFeed } from "./events.ts";
import { shapeOf } from "./schemas.ts";
import { takeShare } from "./shares.ts";

/** A stream's address under this prefix is its socket's. */
export const FEED_PREFIX = "/sync";

function findFeed(operations: readonly Operation[], url: URL): { target: Operation; input: object } {
  for (const target of operations.filter(({ output }) => output === Events)) {
    const { method, path } = shapeOf(target);
    const match = new RegExp(`^${FEED_PREFIX}${path.replace(/\{(\w+)\}/g, "(?<$1>\\w+)")}$`).exec(
      url.pathname,
    );
    if (match && method === "GET")
      return { target, input: { ...Object.fromEntries(url.searchParams), ...match.groups } };
  }
  return notFound("socket");
}

/**
 * Opens any GET event stream for a WebSocket, and gives what serves it. A browser allows six HTTP/1.1 connections
 * to a host across all its windows, which a few streams would use up; sockets do not count.
 */
export async function openFeedSocket(
  services: Services,
  operations: readonly Operation[],
  request: IncomingMessage,
): Promise<(socket: WebSocket) => Promise<void>> {
  const url =
    URL.parse(request.url ?? "", services.settings.publicUrl ?? `http://${request.headers.host}`) ??
    notFound("socket");
  const { target, input } = findFeed(operations, url);
  const { credential, actor } = await identify(request, services);
  takeShare("perMember", actor.userId, request.socket);
  const http: HttpContext["http"] = {
    method: "GET",
    origin: url.origin,
    address: addressOf(request, services.settings),
    body: request,
    session: undefined,
    hasLeft: () => request.socket.destroyed,
    header: (name) => request.headers[name]?.toString(),
    cookie: () => undefined,
    setCookie() {},
    setSession() {},
    setHeaders() {},
  };
  const feed =
    target.group !== "public" &&
    target.group !== "participant" &&
    (await invoke<HttpContext>(target, { ...services, actor, http }, input));
  if (!(feed instanceof Feed)) notFound("socket");
  return (socket) =>
    runFeed(services, { credential, userId: actor.userId }, feed, {
      send: (name, data, id) => socket.send(JSON.stringify({ name, data, id: `${id ?? ""}` })),
      backlog: () => socket.bufferedAmount,
      end: () => socket.close(),
      drop: () => socket.terminate(),
      onClose: (listener) => void socket.on("close", listener),
    });
}
