import type { Route } from "playwright-core";
import { expect, test } from "vitest";
import { invite, newDocument, newDrive } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import {
  button,
  choose,
  expectAccessible,
  expectInView,
  heading,
  outline,
  row,
  rowMenu,
} from "./support/shell.ts";

browserSuite("the page tree", (app) => {
  /** A new member with a drive "Team" of documents with these titles. */
  async function team(...titles: string[]) {
    const editor = await invite(app.owner, "Editor");
    const driveId = await newDrive(editor, "Team");
    const ids: Record<string, string> = {};
    for (const title of titles)
      ids[title] = (await newDocument(editor, driveId, `About ${title}.`, { title })).id;
    const stored = async (parentId?: string) =>
      (await editor.api("GET /api/drives/{driveId}/pages", { driveId, parentId })).items.map(
        ({ title }) => title,
      );
    return { editor, driveId, ids, stored };
  }

  test("pages are created, renamed, trashed and restored, live for everyone", async () => {
    const { editor, driveId } = await team();
    const viewer = await invite(app.owner, "Viewer");
    await editor.api("PUT /api/drives/{driveId}/members/{userId}", {
      driveId,
      userId: viewer.id,
      role: "viewer",
    });
    const page = await app.open(editor, "/");
    const other = await app.open(viewer, "/");

    await rowMenu(page, "Team", "New Folder");
    await page.locator("textarea:focus").waitFor();
    await page.keyboard.type("Plans\n");
    await rowMenu(page, "Plans", "New Document");
    await page.locator("textarea:focus").waitFor();
    await rowMenu(page, "Untitled", "Rename");
    await page.locator("input:focus").waitFor();
    await page.keyboard.type("Roadmap\n");
    await heading(page, "Roadmap").waitFor();
    await button(row(other, "Plans"), "Expand").click();
    await expect.poll(() => outline(other, "Team")).toEqual(["Plans", "-Roadmap"]);

    await row(other, "Plans").click({ button: "right" });
    await other.getByRole("menuitem", { name: "Copy link" }).waitFor();
    expect(await other.getByRole("menuitem", { name: /New|Rename|Move/ }).count()).toBe(0);
    await other.keyboard.press("Escape");

    await rowMenu(page, "Plans", "Move to trash");
    await heading(page, "“Roadmap” is in the trash").waitFor();
    await expect.poll(() => outline(other, "Team")).toEqual([]);
    await button(page, "Undo").click();
    await expect.poll(() => outline(other, "Team")).toEqual(["Plans", "-Roadmap"]);
    await page.locator(".cm-content").waitFor();
  });

  test("the trash restores one page and deletes another for good", async () => {
    const { editor, driveId, ids, stored } = await team("Keep", "Drop");
    for (const pageId of Object.values(ids)) await editor.api("DELETE /api/pages/{pageId}", { pageId });
    const page = await app.open(editor, "/");
    await rowMenu(page, "Team", "Open trash");
    const item = (title: string) => page.getByRole("listitem").filter({ hasText: title });
    await button(item("Keep"), "Restore").click();
    await button(item("Drop"), "Delete for good").click();
    await expectAccessible(page);
    await button(page.getByRole("dialog"), "Delete for good").click();
    await heading(page, "The trash is empty").waitFor();
    expect(await stored()).toEqual(["Keep"]);
    expect((await editor.api("GET /api/drives/{driveId}/trash", { driveId })).items).toEqual([]);
  });

  test("dragging reorders, nests and changes drive, but never into the page itself", async () => {
    const { editor, ids, stored } = await team("A", "B", "C");
    const page = await app.open(editor, "/");
    const drag = (from: string, to: string, y: number) =>
      row(page, from).dragTo(row(page, to), { targetPosition: { x: 100, y } });
    await drag("C", "A", 2);
    await expect.poll(() => stored()).toEqual(["C", "A", "B"]);
    await drag("C", "A", 26);
    await expect.poll(() => stored()).toEqual(["A", "C", "B"]);
    await drag("B", "A", 14);
    await expect.poll(() => stored(ids.A)).toEqual(["B"]);
    await drag("A", "B", 14);
    await drag("C", "Your Pages", 14);
    await expect.poll(() => outline(page, "Your Pages")).toEqual(["C"]);
    expect(await outline(page, "Team")).toEqual(["A", "-B"]);
  });

  test("the keyboard alone walks, reorders, renames, moves and trashes", async () => {
    const { editor, ids, stored } = await team("Alpha", "Beta", "Gamma");
    const page = await app.open(editor, "/");
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await row(page, "Gamma").waitFor();
    await row(page, "Team").focus();
    await press("ArrowDown", "Alt+ArrowDown");
    await expect.poll(() => stored()).toEqual(["Beta", "Alpha", "Gamma"]);
    await press("F2", "x", "Escape", "g", "F2", "Z", "Enter");
    await expect.poll(() => stored()).toEqual(["Beta", "Alpha", "Z"]);

    await press("Tab", "Enter");
    await page.getByRole("menuitem", { name: "Move to…" }).press("Enter");
    await page.getByRole("option", { name: "Beta" }).waitFor();
    await expectAccessible(page);
    await page.getByRole("option", { name: "Beta" }).click();
    // Unlike a click, a key press does not wait for its button to be enabled.
    await expect.poll(() => button(page, "Move here").isEnabled()).toBe(true);
    await button(page, "Move here").press("Enter");
    await expect.poll(() => stored(ids.Beta)).toEqual(["Z"]);

    await row(page, "Alpha").focus();
    await press("Delete", "ArrowLeft", "Enter");
    await heading(page, "Beta").waitFor();
    await expect.poll(() => stored()).toEqual(["Beta"]);
  });

  test("a change shows at once, and is taken back when it fails", async () => {
    const { editor } = await team("Notes");
    const page = await app.open(editor, "/");
    await row(page, "Notes").press("F2");
    const held: Route[] = [];
    await page.route("**/api/**", (route) =>
      route.request().method() === "PATCH" ? held.push(route) : route.abort(),
    );
    await page.keyboard.type("Renamed\n");
    await expect.poll(() => held.length).toBe(1);
    await expect.poll(() => outline(page, "Team")).toEqual(["Renamed"]);
    await held[0]?.abort();
    await page.getByText("The server cannot be reached").waitFor();
    expect(await outline(page, "Team")).toEqual(["Notes"]);
  });

  test("a long list draws only what is in view, and loads the rest on scrolling", async () => {
    const { editor, driveId } = await team();
    for (let n = 1; n <= 230; n++)
      await editor.api("POST /api/pages", { driveId, title: `Item ${n}`, type: "FOLDER" });
    const page = await app.open(editor, `/d/${driveId}`);
    await row(page, "Item 1").waitFor();
    expect(await page.getByRole("treeitem").count()).toBeLessThan(60);
    await row(page, "Item 1").hover();
    await expect
      .poll(async () => {
        await page.mouse.wheel(0, 20_000);
        return row(page, "Item 230").count();
      })
      .toBe(1);
    await editor.api("POST /api/pages", { driveId, title: "Last", type: "FOLDER" });
    await row(page, "Last").waitFor();
  });

  test("Ask AI opens one chat beside the document, and on a phone as a tab", async () => {
    const { editor, ids, stored } = await team("Notes");
    const page = await app.open(editor, `/p/${ids.Notes}`);
    const side = page.getByRole("region", { name: "Side pane" });
    await button(page, "Ask AI").click();
    await button(side, "Close side pane").click();
    await button(page, "Ask AI").click();
    await side.getByRole("textbox").or(side.getByRole("heading")).first().waitFor();
    expect(await stored()).toEqual(["Notes", "AI Chat"]);
    await expectAccessible(page);

    await button(page, "Choose a chat").click();
    await choose(page, "Choose another chat…");
    await page.getByRole("option", { name: "AI Chat" }).click();

    await page.setViewportSize({ width: 390, height: 780 });
    await button(page.getByRole("navigation", { name: "Open pages" }), "Notes").click();
    await page.getByText("About Notes.").waitFor();
    expect(await side.isVisible()).toBe(false);
    await page.getByRole("button", { name: "Show sidebar" }).click();
    await expectAccessible(page);
    await row(page, "Team").getByRole("link").click();
    await heading(page, "Team").waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("the palette finds a page by its text, and runs commands", async () => {
    const { editor, driveId } = await team("Budget");
    const filler = "A line of figures.\n\n".repeat(300);
    const text = `${filler}The <b>quarterly</b> forecast is due.\n\n${filler}`;
    await newDocument(editor, driveId, text, { title: "Finance" });
    const page = await app.open(editor, "/");
    await row(page, "Budget").waitFor();
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill("forecast");
    const hit = page.getByRole("option", { name: "Finance" });
    expect(await hit.locator("mark").textContent()).toBe("forecast");
    await expectAccessible(page);
    await page.keyboard.press("Enter");
    await heading(page, "Finance").waitFor();
    await expectInView(page.locator(".cm-searchMatch", { hasText: "forecast" }));

    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill("budget");
    await page.keyboard.press("Shift+Enter");
    await page.getByRole("region", { name: "Side pane" }).getByText("About Budget.").waitFor();

    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill("theme dark");
    await page.keyboard.press("Enter");
    await page.locator("html[data-theme=dark]").waitFor();
    await expectAccessible(page);
  });

  test("an image is previewed, and any other file is offered for download", async () => {
    const { editor, driveId } = await team();
    const upload = (path: string, body: string) =>
      editor.api("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body });
    const image = await upload(
      "square.svg",
      '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>',
    );
    await upload("figures.bin", "\0\x01\x02");
    const page = await app.open(editor, `/p/${image.id}`);
    const preview = page.getByRole("img", { name: "square.svg" });
    await expect.poll(() => preview.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBe(40);
    await row(page, "figures.bin").press("Enter");
    await heading(page, "No preview for this file").waitFor();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Download" }).click(),
    ]);
    expect(download.suggestedFilename()).toBe("figures.bin");
  });

  test("hidden tabs let go of their streams, and catch up when shown", async () => {
    const { editor, driveId } = await team("Notes");
    const first = await app.open(editor, "/");
    const setHidden = (tab: typeof first, hidden: boolean) =>
      tab.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, hidden);
    // A seventh open stream would leave no connection for anything else.
    for (let tab = first, n = 0; n < 7; n++) {
      await row(tab, "Notes").waitFor();
      await setHidden(tab, true);
      tab = await first.context().newPage();
      await tab.goto("/");
    }
    await newDocument(editor, driveId, "", { title: "Missed" });
    await setHidden(first, false);
    await expect.poll(() => outline(first, "Team")).toEqual(["Notes", "Missed"]);
  });
});
