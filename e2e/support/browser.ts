import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { suiteNeeding } from "../../test/needs.ts";
import { join, type Person } from "../../test/support/people.ts";
import { serverProcess } from "../../test/support/process.ts";
import { executablePath, launchChromium } from "./chromium.ts";

export interface App {
  server: Awaited<ReturnType<typeof serverProcess>>;
  /** The admin, unless the suite was asked to leave set-up to the test. */
  owner: Person;
  /** A page in a browser profile of its own, signed in as `person`. An uncaught error in it fails the test. */
  open(
    person: Person | null,
    path: string,
    options?: BrowserContextOptions,
  ): Promise<import("playwright-core").Page>;
}

interface Options {
  /** The server's environment, made when the suite starts. */
  env?: () => Record<string, string> | Promise<Record<string, string>>;
  setUp?: boolean;
  /** Wraps the start of the server, as a small disk's `holding` does. */
  within?: <T>(start: () => Promise<T>) => Promise<T>;
}

/** A suite with Chromium and a built server of its own. `app` is filled in before its first test. */
export function browserSuite(
  name: string,
  body: (app: App) => void,
  { env, setUp = true, within = (start) => start() }: Options = {},
) {
  suiteNeeding(executablePath, "Chromium is not on PATH, and CHROMIUM_PATH is not set.", name, () => {
    let browser: Browser;
    const app = {
      async open(person, path, options) {
        const context = await browser.newContext({
          baseURL: app.server.url,
          viewport: { width: 1280, height: 800 },
          ...options,
        });
        const errors: Error[] = [];
        context.on("weberror", (failure) => errors.push(failure.error()));
        onTestFinished(async () => {
          await context.close();
          expect(errors).toEqual([]);
        });
        const [name = "", value = ""] = person?.headers.cookie?.split("=") ?? [];
        if (person) await context.addCookies([{ name, value, url: app.server.url }]);
        const page = await context.newPage();
        await page.goto(path);
        return page;
      },
    } as App;
    beforeAll(async () => {
      const more = await env?.();
      [browser, app.server] = await Promise.all([launchChromium(), within(() => serverProcess(more))]);
      if (setUp) app.owner = await join(app.server.setupUrl, "Owner");
    });
    afterAll(() => Promise.all([browser?.close(), app.server?.remove()]));
    body(app);
  });
}
