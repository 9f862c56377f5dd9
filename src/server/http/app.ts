import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { EMBED_PATH } from "../../shared/studies/participation.ts";
import { loadMedia } from "../features/media/operations.ts";
import { isTool, type Operation } from "../features/operation.ts";
import type { Services } from "../features/services.ts";
import { EMBED_PAGE, EMBED_POLICY } from "../features/studies/embed-page.ts";
import { mediaHosts } from "../features/studies/media-hosts.ts";
import { Refusal } from "../platform/errors.ts";
import { requireOwnHost } from "./caller.ts";
import { asRefusal } from "./failures.ts";
import { policy, securityHeaders } from "./headers.ts";
import { addMcp } from "./mcp.ts";
import { addMetrics } from "./metrics.ts";
import { openApi } from "./openapi.ts";
import { addReadiness } from "./readiness.ts";
import { referencePage } from "./reference.ts";
import { PROBES, watchRequests } from "./request-log.ts";
import { addRoute, type Env } from "./routes.ts";

const WEB_ROOT = fileURLToPath(new URL("../../../dist/web", import.meta.url));

export function createApp(services: Services, operations: readonly Operation[]): Hono<Env> {
  const app = new Hono<Env>();
  const headersFor = securityHeaders(services.settings);
  app.use(watchRequests(services), (c, next) => {
    c.env.outgoing.setHeaders(headersFor(c.req.path));
    if (!PROBES.has(c.req.path)) requireOwnHost(c.env.incoming, services.settings);
    return next();
  });
  app.onError((error, c) => {
    const refusal = asRefusal(error, services.log);
    if (refusal.details.retryAfter) c.header("retry-after", String(refusal.details.retryAfter));
    return c.json(refusal.toJSON(), refusal.status);
  });
  app.notFound((c) =>
    c.json(
      new Refusal("not_found", `There is no ${c.req.method} ${c.req.path}. See /api/docs.`).toJSON(),
      404,
    ),
  );

  app.get("/healthz", (c) => c.json({ status: "ok" }));
  addMetrics(app, services);
  addReadiness(app, services);
  app.get("/api/openapi.json", (c) => c.json(openApi(operations)));
  app.get("/api/docs", (c) => c.html(referencePage(openApi(operations))));
  for (const operation of operations) addRoute(app, services, operation);
  addMcp(app, services, operations.filter(isTool));
  app.all("/api/*", (c) => c.notFound());
  addRoute(app, services, loadMedia, "/media/{token}/*");

  app.get(EMBED_PATH, (c) => c.html(EMBED_PAGE, 200, { "content-security-policy": EMBED_POLICY }));
  app.get(
    "/s/:configId{[\\w.-]+/?}",
    async (c, next) => {
      // The researcher's preview shows this page in frames.
      const hosts = await mediaHosts(services.db, c.req.param("configId").replace("/", ""));
      c.header("content-security-policy", policy(hosts, "'self'"));
      c.header("cache-control", "no-cache");
      return next();
    },
    serveStatic({ root: WEB_ROOT, path: "participant.html" }),
  );
  const files = serveStatic<Env>({ root: WEB_ROOT, precompressed: true });
  const page = serveStatic<Env>({ root: WEB_ROOT, path: "index.html" });
  app.get("*", async (c, next) => {
    // Built assets have their content's hash in their names. Every other path is a screen of the app.
    const isAsset = c.req.path.startsWith("/assets/");
    const response =
      (await files(c, async () => {})) ?? (isAsset ? undefined : await page(c, async () => {}));
    response?.headers.set("cache-control", isAsset ? "public, max-age=31536000, immutable" : "no-cache");
    // Not on every answer: a browser refuses to open a sandboxed file that has it.
    if (!isAsset) response?.headers.set("cross-origin-opener-policy", "same-origin");
    return response ?? next();
  });
  return app;
}
