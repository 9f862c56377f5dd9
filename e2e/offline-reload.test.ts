import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { invite, newDocument, newDrive, PASSWORD, textOf } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, heading, row, signIn } from "./support/shell.ts";

const kept = (page: Page) =>
  page.evaluate(async () => JSON.stringify([localStorage, await indexedDB.databases()]));

browserSuite("the copy on the device", (app) => {
  async function openDiary() {
    const member = await invite(app.owner, "Member");
    const { pageId } = await newDocument(member, await newDrive(member, "Private"), "First entry.", {
      title: "Diary",
    });
    const page = await app.open(member, `/p/${pageId}`);
    await page.getByText("First entry.").waitFor();
    await expect.poll(() => kept(page)).toContain("Diary");
    return { member, pageId, page };
  }

  test("a reload with the server down brings the document back, and edits reach the server later", async () => {
    const { member, pageId, page } = await openDiary();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await app.server.stop();
    try {
      await page.reload();
      await row(page, "Diary").waitFor();
      await page.getByText("No connection").waitFor();
      await page.getByText("First entry.").click();
      await page.keyboard.press("End");
      await page.keyboard.type(" Written offline.");
    } finally {
      await app.server.start();
    }
    await expect
      .poll(() => textOf(member, pageId), { timeout: 40_000 })
      .toBe("First entry. Written offline.");
    await page.getByText("No connection").waitFor({ state: "detached" });
  });

  test("an online load takes the app from the server, not from the copy", async () => {
    const { page } = await openDiary();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await page.evaluate(async () => {
      const [name = ""] = await caches.keys();
      await (await caches.open(name)).put("/", new Response("An older build"));
    });
    expect(await (await page.reload())?.text()).toContain("<title>Coterie</title>");
  });

  test("heavy parts of the app are kept only once they have been used", async () => {
    const { page } = await openDiary();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    const keptFiles = () =>
      page.evaluate(async () => {
        const [name = ""] = await caches.keys();
        return (await (await caches.open(name)).keys()).map(({ url }) => url).join("\n");
      });
    expect(await keptFiles()).toContain("/DocumentView-");
    expect(await keptFiles()).not.toMatch(/pdf|mermaid|\/Settings-/i);
    await page.goto("/settings");
    await expect.poll(keptFiles).toContain("/Settings-");
  });

  test("pages opened in different tabs are all kept", async () => {
    const { member, page } = await openDiary();
    const { pageId } = await newDocument(member, await newDrive(member), "Dear all", { title: "Letter" });
    const tab = await page.context().newPage();
    await tab.goto(`/p/${pageId}`);
    await tab.getByText("Dear all").waitFor();
    await expect.poll(() => kept(page)).toContain("/Letter");
    await tab.close();
    await page.reload();
    await page.getByText("First entry.").waitFor();
    await page.route("**/api/**", (route) => route.abort());
    await page.goto(`/p/${pageId}`);
    await page.getByText("Dear all").waitFor();
  });

  test("signing out wipes it, and signs out the other tabs", async () => {
    const { member, pageId, page } = await openDiary();
    const tab = await page.context().newPage();
    await tab.goto(`/p/${pageId}`);
    await tab.getByText("First entry.").waitFor();
    await button(page, "Account: Member").click();
    await choose(page, "Sign out");
    for (const each of [page, tab]) await heading(each, "Sign in to Coterie").waitFor();
    await expect.poll(() => kept(page)).not.toMatch(new RegExp(`Diary|Private|${pageId}|${member.id}`));
  });

  test("the next person at a browser whose session lapsed sees nothing of the last", async () => {
    const { pageId, page } = await openDiary();
    await page.context().clearCookies();
    await page.goto(`/sign-in?next=/p/${pageId}`);
    await signIn(page, app.owner.email, PASSWORD);
    await heading(page, "This page is not available").waitFor();
    await row(page, "Your Pages").waitFor();
    expect(await page.locator("body").textContent()).not.toMatch(/Diary|Private|First entry/);
    expect(await kept(page)).not.toMatch(/Diary|Private/);
  });
});
