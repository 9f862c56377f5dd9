import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import type { Services } from "../features/services.ts";
import { userOf } from "./caller.ts";
import type { Env } from "./routes.ts";

/** What machines ask every few seconds, by whatever name they know the node. */
export const PROBES = new Set(["/healthz", "/readyz", "/metrics"]);

/** nginx's number for a request whose caller left before it was answered. */
const CALLER_LEFT = 499;

const since = (start: number): number => Math.round((performance.now() - start) * 10) / 10;

/** Logs and counts each request once its answer has ended, a stream's too. */
export function watchRequests({ log, traffic, settings }: Services): MiddlewareHandler<Env> {
  let mayWarn = !settings.env.COTERIE_TRUSTED_PROXIES;
  return (c, next) => {
    const { incoming, outgoing } = c.env;
    if (mayWarn && incoming.headers["x-forwarded-for"]) {
      mayWarn = false;
      log.warn("Callers behind a proxy share its address in rate limits. Set COTERIE_TRUSTED_PROXIES.");
    }
    if (!traffic.onServed && !log.isLevelEnabled("info")) return next();
    const start = performance.now();
    outgoing.once("close", () => {
      const route = routePath(c).replace(/:(\w+)(\{.*\})?/g, "{$1}");
      const status = outgoing.headersSent ? outgoing.statusCode : CALLER_LEFT;
      const served = { method: incoming.method ?? "", route, status, ms: since(start) };
      traffic.onServed?.(served);
      log[PROBES.has(route) ? "debug" : "info"]({ ...served, userId: userOf(incoming) }, "request");
    });
    return next();
  };
}

/** Counts a socket while it is open, and logs it when it closes or is refused. */
export function watchSocket(
  { log, traffic }: Services,
  request: IncomingMessage,
  stream: Duplex,
): { status: number } {
  const start = performance.now();
  const outcome = { status: 101 };
  traffic.sockets++;
  stream.once("close", () => {
    traffic.sockets--;
    log.info({ ...outcome, ms: since(start), userId: userOf(request) }, "socket");
  });
  return outcome;
}
