import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Hono } from "hono";
import type { Registry } from "prom-client";
import { requireAdmin } from "../features/accounts/members.ts";
import { requireAllowed } from "../features/operation.ts";
import type { Services } from "../features/services.ts";
import { Refusal } from "../platform/errors.ts";
import { hashToken } from "../platform/secrets.ts";
import { bearerOf, identify } from "./caller.ts";
import type { Env } from "./routes.ts";

const TOKEN = /^\S{16,}$/;
const digest = (token: string): Buffer => Buffer.from(hashToken(token));

async function requireScraper(request: IncomingMessage, services: Services, token: string): Promise<void> {
  const bearer = bearerOf(request);
  if (!bearer)
    throw new Refusal(
      "unauthenticated",
      "Send an admin's API key, or COTERIE_METRICS_TOKEN, as a bearer token.",
    );
  if (token && timingSafeEqual(digest(bearer), digest(token))) return;
  const { actor } = await identify(request, services);
  requireAllowed(actor, "read", "read");
  await requireAdmin({ db: services.db, actor });
}

/** Serves Prometheus's text format at /metrics. Its library is loaded by the first scrape. */
export function addMetrics(app: Hono<Env>, services: Services): void {
  const token = services.settings.env.COTERIE_METRICS_TOKEN?.trim() ?? "";
  if (token && !TOKEN.test(token))
    throw new Error("COTERIE_METRICS_TOKEN must be at least 16 characters, without spaces.");
  let loading: Promise<Registry> | undefined;
  app.get("/metrics", async (c) => {
    await requireScraper(c.env.incoming, services, token);
    loading ??= import("./metrics-registry.ts").then(({ createRegistry }) => createRegistry(services));
    const registry = await loading;
    return c.body(await registry.metrics(), 200, {
      "content-type": registry.contentType,
      "cache-control": "no-store",
    });
  });
}
