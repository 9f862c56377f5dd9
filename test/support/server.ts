import { afterAll, vi } from "vitest";
import { startServer } from "../../src/server/main.ts";
import { readSettings } from "../../src/server/platform/settings.ts";
import { join } from "./people.ts";
import { freshStorage } from "./storage.ts";

/**
 * A real server in this process, on empty storage, set up by `owner`. Await it at the top of a test file;
 * it stops when the file's tests are done. Nothing is read from the machine's own environment.
 */
export async function testServer(env: Record<string, string> = {}) {
  const storage = await freshStorage();
  const settings = readSettings(storage.dataDir, { ...storage.env, ...env });
  let running = await startServer(settings, { host: "127.0.0.1", port: 0 });
  afterAll(async () => {
    await running.close();
    await storage.remove();
  });
  const { url } = running;
  return {
    url,
    owner: await join(running.setupUrl ?? "", "Owner"),
    get services() {
      return running.services;
    },
    async restart() {
      await running.close();
      running = await startServer(settings, { host: "127.0.0.1", port: Number(new URL(url).port) });
      // Until fetch has noticed that its kept-alive connections are gone, it may pick one.
      await vi.waitFor(() => Promise.all([1, 2, 3].map(async () => (await fetch(`${url}/healthz`)).text())));
    },
  };
}
