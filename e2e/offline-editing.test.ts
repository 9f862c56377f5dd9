import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { LIMITS } from "../src/shared/limits.ts";
import { invite, newDocument, newDrive, textOf } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import {
  caretAt,
  editorOf,
  expectStatus,
  openEditor,
  rewrite,
  saveStatus,
  startDocument,
} from "./support/editor.ts";

const WAITING = "Offline · kept on this device";

const copies = (page: Page) =>
  page.evaluate(async () =>
    [...(await indexedDB.databases()).map(({ name }) => name), ...Object.keys(localStorage)].filter((name) =>
      name?.startsWith("coterie-copy"),
    ),
  );

browserSuite("editing offline", (app) => {
  /** A member's browser whose sync socket can be cut, or made deaf, while the server stays up for others. */
  async function start(content: string) {
    const driveId = await newDrive(app.owner);
    const { pageId } = await newDocument(app.owner, driveId, content);
    const member = await invite(app.owner, "Editor", { driveId, role: "editor" });
    const page = await app.open(member, "/healthz");
    const link = { up: true, deaf: false, close: async () => {} };
    await page.routeWebSocket(/\/sync\//, (socket) => {
      if (!link.up) return socket.close({ code: 4000 });
      link.close = () => socket.close({ code: 4000 });
      socket.connectToServer().onMessage((message) => link.deaf || socket.send(message));
    });
    await page.goto(`/p/${pageId}`);
    await expectStatus(page, "Saved");
    const typeOffline = async (at: number | "end", text: string) => {
      link.up = false;
      await link.close();
      await expectStatus(page, "Offline");
      await caretAt(page, at);
      await page.keyboard.type(text);
      await expectStatus(page, WAITING);
    };
    const expectText = (text: string) => expect.poll(() => textOf(app.owner, pageId)).toBe(text);
    return { page, pageId, link, typeOffline, expectText, membership: { driveId, userId: member.id } };
  }

  test("a lost network shows as offline, and edits are saved when it returns", async () => {
    const { page, expectText } = await startDocument(app, "Start");
    await page.context().setOffline(true);
    await page.getByText("No connection").waitFor();
    await caretAt(page, "end");
    await page.keyboard.type(" on the train");
    await expectStatus(page, WAITING);
    await page.context().setOffline(false);
    await expectStatus(page, "Saved");
    await expectText("Start on the train");
  });

  test("edits survive a reload while the server is down, and are saved when it returns", async () => {
    const { pageId } = await newDocument(app.owner, await newDrive(app.owner), "Start");
    const page = await openEditor(app, app.owner, pageId);
    await page.evaluate(() => navigator.serviceWorker.ready);
    await app.server.stop("SIGKILL");
    try {
      await caretAt(page, "end");
      await page.keyboard.type(" offline");
      await expectStatus(page, WAITING);
      await page.reload();
      await expectStatus(page, WAITING);
      expect(await editorOf(page).textContent()).toBe("Start offline");
    } finally {
      await app.server.start();
    }
    await expectStatus(page, "Saved");
    expect(await textOf(app.owner, pageId)).toBe("Start offline");
  });

  test("keystrokes that the browser's database has not written yet survive a reload", async () => {
    const { page, link, typeOffline, expectText } = await start("Start");
    // A transaction that never ends stands for a slow disk: every later write queues behind it.
    await page.evaluate(
      async (name = "") => {
        const opening = indexedDB.open(name);
        await new Promise((resolve) => opening.addEventListener("success", resolve));
        const store = opening.result.transaction("updates", "readwrite").objectStore("updates");
        const spin = () => store.count().addEventListener("success", spin);
        spin();
      },
      (await copies(page))[0],
    );
    await typeOffline("end", " last words");
    for (const _ of ["from the tail", "from the database"]) {
      await page.reload();
      await expectStatus(page, WAITING);
      await expect.poll(() => editorOf(page).textContent()).toBe("Start last words");
    }
    link.up = true;
    await expectText("Start last words");
  });

  test("Saved waits for the server's answer", async () => {
    const { page, link, expectText } = await start("Start");
    link.deaf = true;
    await caretAt(page, "end");
    await page.keyboard.type("!");
    await expectText("Start!");
    expect(await saveStatus(page)).toBe("Saving");
    link.deaf = false;
    await link.close();
    await expectStatus(page, "Saved");
  });

  test("edits are sent without their page being opened again", async () => {
    const { page, link, typeOffline, expectText, membership } = await start("Start");
    await typeOffline("end", " more");
    await page.goto(`/d/${membership.driveId}`);
    link.up = true;
    await expectText("Start more");
  });

  test.each([
    ["Keep mine", "We ship on a very good day.\n\nEnd"],
    ["Keep theirs", "Launch is postponed.\n\nEnd"],
    ["Keep both", "Launch is postponed.\n\nWe ship on a very good day.\n\nEnd"],
  ])("a clash after a reload saves both passages, and then: %s", async (choice, kept) => {
    const { page, pageId, link, typeOffline, expectText } = await start("We ship on a good day.\n\nEnd");
    await typeOffline(13, "very ");
    await rewrite(app.owner, pageId, "Launch is postponed.\n\nEnd");
    await page.reload();
    await expectStatus(page, WAITING);
    link.up = true;
    await expectStatus(page, "Saved");
    await expectText("Launch is postponed.\n\nWe ship on a very good day.\n\nEnd");
    await page.reload();
    await page.getByRole("button", { name: choice }).click();
    await expectText(kept);
    await page.getByRole("button", { name: choice }).waitFor({ state: "detached" });
  });

  test("a word that both replaced is not run together, and typing goes on in my version", async () => {
    const { page, pageId, link, typeOffline, expectText } = await start("Meet on Thursday");
    await typeOffline("end", "?");
    for (const _ of "Thursday?") await page.keyboard.press("Backspace");
    await page.keyboard.type("Monday");
    await rewrite(app.owner, pageId, "Meet on Friday");
    link.up = true;
    await expectStatus(page, "Saved");
    await page.keyboard.type(" please");
    await expectText("Meet on Friday\n\nMeet on Monday please");
  });

  test.each(["removed", "made a viewer"])("someone %s while offline is offered their text", async (fate) => {
    const { page, link, typeOffline, expectText, membership } = await start("Start");
    await typeOffline("end", " unsaved");
    if (fate === "removed") await app.owner.api("DELETE /api/drives/{driveId}/members/{userId}", membership);
    else await app.owner.api("PUT /api/drives/{driveId}/members/{userId}", { ...membership, role: "viewer" });
    link.up = true;
    expect(await page.getByLabel("Unsaved text").inputValue()).toBe("Start unsaved");
    await page.getByRole("button", { name: "Discard", exact: true }).click();
    if (fate === "removed") await expect.poll(() => copies(page)).toEqual([]);
    else {
      await expectStatus(page, "Read-only");
      expect(await editorOf(page).textContent()).toBe("Start");
    }
    await expectText("Start");
  });

  test("signing out warns of unsaved edits, and leaves no copy", async () => {
    const { page, typeOffline } = await start("Secret");
    await typeOffline("end", "!");
    await page.keyboard.press("ControlOrMeta+k");
    await page.keyboard.type("Sign out");
    await page.getByRole("option", { name: "Sign out" }).click();
    await page
      .getByRole("dialog", { name: "Discard unsaved edits?" })
      .getByRole("button", { name: "Sign out" })
      .click();
    await page.getByLabel("Password").waitFor();
    expect(await copies(page)).toEqual([]);
  });

  test("edits that the server finds too long are kept until the text is shortened", async () => {
    const { page, pageId, link, typeOffline } = await start("Start\n");
    await typeOffline(0, "Mine ");
    const full = `Start\n${"A line of ordinary text\n\n".repeat(160_000)}`.slice(0, LIMITS.documentChars - 2);
    await rewrite(app.owner, pageId, full);
    link.up = true;
    await expectStatus(page, "Not saved");
    await page.getByText("this document would be too long").waitFor();
    for (const _ of "ne ") await page.keyboard.press("Backspace");
    await page.getByRole("button", { name: "Try again" }).click();
    await expectStatus(page, "Saved");
    expect((await textOf(app.owner, pageId))?.slice(0, 7)).toBe("MiStart");
  });

  test("the copy goes when access does", async () => {
    const { page, membership } = await start("Secret");
    expect(await copies(page)).toHaveLength(1);
    await app.owner.api("DELETE /api/drives/{driveId}/members/{userId}", membership);
    await page.getByText("Secret").waitFor({ state: "detached" });
    await expect.poll(() => copies(page)).toEqual([]);
  });
});
