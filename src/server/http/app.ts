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
import { asRefusal } from "./failures.ts";
import { addMcp } from "./mcp.ts";
import { openApi } from "./openapi.ts";
import { referencePage } from "./reference.ts";
import { addRoute, type Env } from "./routes.ts";

const WEB_ROOT = fileURLToPath(new URL("../../../dist/web", import.meta.url));

/** Nothing loads from another host, so text that a model was tricked into writing cannot carry data out. */
const policy = (mediaHosts: string[], framedBy: string): string =>
  [
    "default-src 'self'",
    ["img-src 'self' data: blob:", ...mediaHosts].join(" "),
    ["media-src 'self'", ...mediaHosts].join(" "),
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'",
    `frame-ancestors ${framedBy}`,
  ].join("; ");

const SECURITY_HEADERS = {
  "content-security-policy": policy([], "'none'"),
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
};

export function createApp(services: Services, operations: readonly Operation[]): Hono<Env> {
  const app = new Hono<Env>();
  app.use((c, next) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) c.env.outgoing.setHeader(name, value);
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
    return response ?? next();
  });
  return app;
}
