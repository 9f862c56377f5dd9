import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { LIMITS } from "../shared/limits.ts";
import { operations } from "./api.ts";
import { issueSetupLink } from "./features/accounts/links.ts";
import { keepStorageTidy } from "./features/files/housekeeping.ts";
import { isTool } from "./features/operation.ts";
import { closeServices, openServices, type Services } from "./features/services.ts";
import { createApp } from "./http/app.ts";
import { createBoundedServer } from "./http/connections.ts";
import { drainable } from "./http/readiness.ts";
import { acceptSockets } from "./http/sockets.ts";
import { jobKinds } from "./job-kinds.ts";
import { checkClusterSettings } from "./platform/cluster/settings.ts";
import { lockDataFolder } from "./platform/data-folder.ts";
import type { Settings } from "./platform/settings.ts";
import { runKinds } from "./run-kinds.ts";

export interface RunningServer {
  url: string;
  /** The link that creates the first admin, while there is none. */
  setupUrl: string | undefined;
  services: Services;
  /** Requests and turns in progress get `drainMs` to finish. Edits that have arrived are always saved. */
  close(drainMs?: number): Promise<void>;
}

export async function startServer(
  settings: Settings,
  listen: { host: string; port: number },
): Promise<RunningServer> {
  checkClusterSettings(settings);
  const lock = lockDataFolder(settings);
  const services = await openServices(settings).catch((error: unknown) => {
    lock.release();
    throw error;
  });
  const server = createBoundedServer(getRequestListener(createApp(services, operations).fetch));
  // Node allows a request five minutes, which a large upload on a slow link outlasts.
  server.requestTimeout = LIMITS.uploadMinutes * 60_000;
  const stopTidying = keepStorageTidy(services);
  const closeSockets = acceptSockets(server, services, operations);
  const drainRequests = drainable(server);
  const close = async (drainMs = 0): Promise<void> => {
    const overdue = AbortSignal.timeout(drainMs);
    // A request may yet start a turn, such as a question over MCP that waits for its answer.
    const drained = drainRequests(overdue).then(() => services.runs.drain());
    await Promise.race([drained, once(overdue, "abort")]);
    // These tell their clients how things ended, so they come before the connections close.
    await services.runs.close();
    await services.rooms.flush();
    closeSockets();
    server.closeAllConnections();
    await stopTidying();
    await closeServices(services);
    lock.release();
  };
  try {
    await services.runs.start(operations.filter(isTool), runKinds);
    await services.jobs.start(jobKinds(services));
    await once(server.listen(listen), "listening");
    const host = ["0.0.0.0", "::"].includes(listen.host) ? "localhost" : listen.host;
    const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
    return { url, setupUrl: await issueSetupLink(services, settings.publicUrl ?? url), services, close };
  } catch (error) {
    await close();
    throw error;
  }
}
