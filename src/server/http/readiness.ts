import type { Server, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Hono } from "hono";
import type { Services } from "../features/services.ts";
import type { Env } from "./routes.ts";

const DATABASE_MS = 2000;

/** Tells a load balancer whether to send requests here. A node whose bus is down still serves, a little later. */
export function addReadiness(app: Hono<Env>, { db, node }: Services): void {
  app.get("/readyz", async (c) => {
    const asked = db.selectFrom("migrations").select("name").limit(1).execute();
    const database = await Promise.race([
      asked.then(() => "up").catch(() => "down"),
      sleep(DATABASE_MS, "down", { ref: false }),
    ]);
    const body = { status: database === "up" ? "ready" : "unavailable", database, ...node.cluster() };
    return c.json(body, database === "up" ? 200 : 503, { "cache-control": "no-store" });
  });
}

/**
 * Gives the function that stops a server listening, and resolves once the requests that it has are answered.
 * Event streams do not count, since they never end by themselves.
 */
export function drainable(server: Server): (signal: AbortSignal) => Promise<void> {
  const open = new Set<ServerResponse>();
  server.prependListener("request", (_, response) => {
    if (!server.listening) response.setHeader("connection", "close");
    open.add(response.on("close", () => open.delete(response)));
  });
  const isBusy = (): boolean =>
    [...open].some((response) => response.getHeader("content-type") !== "text/event-stream");
  return async (signal) => {
    server.close();
    while (!signal.aborted && isBusy()) await sleep(20);
  };
}
