import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { gate } from "../test/support/model.ts";
import { invite, newDocument, newDrive, textOf } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { caretAt, editorOf, openEditor, rewrite, startDocument } from "./support/editor.ts";
import { button, choose, expectAccessible } from "./support/shell.ts";

const fence = (body: string) => `\`\`\`block\n${body}\n\`\`\``;
const block = (page: Page, name: string) => editorOf(page).getByRole("group", { name, exact: true });
const names = (page: Page, name: string) =>
  block(page, name)
    .locator("a [title]")
    .allTextContents()
    .then((all) => all.sort());

async function slash(page: Page, name: string) {
  await caretAt(page, "end");
  await page.keyboard.type(`/${name}`);
  await page.getByRole("option", { name, exact: true }).click();
  const form = page.getByRole("dialog", { name });
  await form.waitFor();
  return form;
}

const BROWSER = `type: ui
title: Browser
queries: {all: ""}
components:
  - {type: search, label: Find, source: all}
  - {type: select, label: Kind, source: all, options: [spreadsheets]}
  - type: tabs
    tabs:
      - {label: Files, components: [{type: table, source: all}]}
      - {label: Numbers, components: [{type: stat, label: Counted, source: all}]}`;

browserSuite("blocks", (app) => {
  const upload = (driveId: string, path: string) =>
    app.owner.api("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body: "a,b" });

  test("a search is added from the slash menu, previewed in its form, and follows the files", async () => {
    const { page, pageId, driveId } = await startDocument(app);
    for (const path of ["apple.txt", "pear.txt"]) await upload(driveId, path);
    const form = await slash(page, "File search");
    await form.getByLabel("Title").pressSequentially("Our fruit");
    await form.getByLabel("Search", { exact: true }).fill("apple");
    await form.getByLabel("Show as").selectOption("Table");
    await form.getByRole("table").waitFor();
    await form.getByText("1 file", { exact: true }).waitFor();
    await expectAccessible(page);
    await button(form, "Done").click();
    await expect
      .poll(() => textOf(app.owner, pageId))
      .toContain(`bucketId: ${driveId}\ntitle: Our fruit\nquery: apple\nview: table\n\`\`\``);
    await upload(driveId, "apple pie.txt");
    await expect.poll(() => names(page, "Our fruit")).toEqual(["apple pie.txt", "apple.txt"]);
  });

  test("a Custom UI is built without any YAML", async () => {
    const { page, pageId } = await startDocument(app);
    const form = await slash(page, "Custom UI");
    await form.getByLabel("Name of search 1").fill("recipes");
    await form.getByLabel("Name of search 1").blur();
    await form.getByRole("textbox", { name: "Search “recipes”" }).fill("soup");
    await button(form, "Remove Layout").click();
    await button(form, "Add component").click();
    await choose(page, "Heading");
    await form.getByLabel("Text", { exact: true }).fill("Soups");
    await button(form, "Move Heading up").click();
    await form.getByRole("heading", { name: "Soups" }).waitFor();
    await expectAccessible(page);
    await expect
      .poll(async () => (await app.owner.api("GET /api/pages/{pageId}/blocks", { pageId })).blocks[0]?.block)
      .toMatchObject({
        queries: { recipes: "soup" },
        components: [{ type: "search" }, { text: "Soups" }, { type: "gallery", source: "recipes" }],
      });
  });

  test("a viewer uses tabs and inputs with their own rights, around a broken block", async () => {
    const driveId = await newDrive(app.owner);
    const viewer = await invite(app.owner, "Viewer", { driveId, role: "viewer" });
    for (const path of ["plum.txt", "plum.csv", "fig.csv"]) await upload(driveId, path);
    const closed = await upload(driveId, "plum closed.csv");
    await app.owner.api("PUT /api/pages/{pageId}/access", { pageId: closed.id, restricted: true });
    const bodies = ["type: ui\ncomponents: [{type: script}]", `type: media\nfileId: ${closed.id}`, BROWSER];
    const { pageId } = await newDocument(app.owner, driveId, bodies.map(fence).join("\n\n"));
    const page = await app.open(viewer, `/p/${pageId}`, { viewport: { width: 1280, height: 1200 } });
    await block(page, "Broken block").getByText('components[0].type: "script" is not one of').waitFor();
    await block(page, "Media").getByText("you do not have access").waitFor();
    await page.getByRole("searchbox", { name: "Find" }).pressSequentially("plum");
    await expect.poll(() => names(page, "Browser")).toEqual(["plum.csv", "plum.txt"]);
    await page.getByRole("combobox", { name: "Kind" }).selectOption("spreadsheets");
    await expect.poll(() => names(page, "Browser")).toEqual(["plum.csv"]);
    await page.getByRole("tab", { name: "Numbers" }).click();
    await expect.poll(() => page.getByRole("tabpanel").textContent()).toBe("Counted1");
    expect(await button(page, "Edit block").count()).toBe(0);
    await expectAccessible(page);
  });

  test("only blocks in view load, equal ones once, and typing disturbs none", async () => {
    const { page, pageId } = await startDocument(app);
    const asked: (string | null)[] = [];
    const held = gate();
    await page.route("**/api/buckets/*/files?*", async (route) => {
      asked.push(new URL(route.request().url()).searchParams.get("query"));
      await held.opened;
      await route.continue();
    });
    const same = fence("type: query\nquery: near\nlimit: 1");
    const far = fence("type: query\nquery: far");
    await rewrite(app.owner, pageId, `Top\n\n${same}\n\n${same}\n\n${"Line\n\n".repeat(15)}${far}`);
    await expect.poll(() => editorOf(page).getByRole("status").count()).toBeGreaterThanOrEqual(2);
    await expect.poll(() => asked).toEqual(["near"]);
    held.open();
    const empty = page.getByText("No files match");
    await expect.poll(() => empty.count()).toBe(2);
    expect(asked).not.toContain("far");
    const drawn = await empty.elementHandles();
    await caretAt(page, 3);
    await page.keyboard.type(" and more\n");
    await expect.poll(() => textOf(app.owner, pageId)).toContain("Top and more\n\n\n");
    for (const element of drawn) expect(await element.evaluate((node) => node.isConnected)).toBe(true);
    await caretAt(page, "end");
    await expect.poll(() => asked).toContain("far");
  });

  test("the keyboard steps over a block, cannot spoil its fence, and reaches its form and source", async () => {
    const note = fence("id: a\ntype: note\ntext: Hello");
    const { page, expectText } = await startDocument(app, `Above\n${note}\nBelow`);
    await block(page, "Note").getByText("Hello").waitFor();
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await caretAt(page, 0);
    await press("ArrowDown", "ArrowDown", "1", "ArrowUp", "2");
    await expectText(`Above\n${note}\n2\n1Below`);
    await press("Home", "Backspace", "Backspace");
    await expectText("Above\n\n2\n1Below");
    await rewrite(app.owner, new URL(page.url()).pathname.slice(3), note);
    await block(page, "Note").waitFor();
    await caretAt(page, 0);
    await press("ArrowUp", "3", "ArrowRight", "ControlOrMeta+Enter");
    await button(page.getByRole("dialog"), "Edit source").click();
    await editorOf(page).getByText("Hello", { exact: false }).nth(1).waitFor();
    await page.keyboard.type("colour: red\n");
    await block(page, "Broken block").getByText("colour: no such field").waitFor();
    await expectText(`3\n${note.replace("id:", "colour: red\nid:")}`);
  });

  test("two people's edits to one block merge, and a copied block gets an id of its own", async () => {
    const note = fence("id: a\ntype: note\ntitle: Plan\ntext: First # ours");
    const { page, pageId, expectText } = await startDocument(
      app,
      `${note}\n\n${note.replace("Plan", "Copy")}`,
    );
    const other = await openEditor(app, app.owner, pageId);
    const formOf = async (where: Page) => {
      await expect.poll(() => button(where, "Edit block").count()).toBe(2);
      await button(where, "Edit block").first().click();
      return where.getByRole("dialog");
    };
    const [mine, theirs] = [await formOf(page), await formOf(other)];
    await Promise.all([
      mine.getByLabel("Title").fill("Plan B"),
      theirs.getByLabel("Text").fill("First things"),
    ]);
    const merged = note.replace("Plan", "Plan B").replace("First", "First things");
    await expectText(`${merged}\n\n${note.replace("Plan", "Copy")}`);
    await expect.poll(() => mine.getByLabel("Text").inputValue()).toBe("First things");
    await button(mine, "Done").click();
    await button(page, "Edit block").last().click();
    await expect.poll(() => mine.getByLabel("Title").inputValue()).toBe("Copy");
    await expect.poll(() => textOf(app.owner, pageId)).toMatch(/id: \w{8}\ntype: note\ntitle: Copy/);
  });

  test("an embed is live, and a cycle ends", async () => {
    const { page, pageId, driveId } = await startDocument(app);
    const back = fence(`type: embed\npageId: ${pageId}`);
    const inner = await newDocument(app.owner, driveId, `Before\n\n${back}`, { title: "Handbook" });
    const form = await slash(page, "Embedded page");
    await button(form, "Choose a page").click();
    await page.getByPlaceholder("Find a page").fill("Handbook");
    await page.getByRole("option", { name: "Handbook" }).click();
    await form.getByText("Before").waitFor();
    await button(form, "Done").click();
    await editorOf(page).getByText("“Notes” is already shown").waitFor();
    await rewrite(app.owner, inner.id, `After\n\n${back}`);
    await editorOf(page).getByText("After").waitFor();
    await app.owner.api("DELETE /api/pages/{pageId}", { pageId: inner.id });
    await editorOf(page).getByText("“Handbook” is in the trash").waitFor();
  });

  test("someone who reads an embed is not present in the embedded document", async () => {
    const { page, pageId, driveId } = await startDocument(app, "Inner words");
    const reader = await invite(app.owner, "Reader", { driveId, role: "editor" });
    const editor = await invite(app.owner, "Editor", { driveId, role: "editor" });
    const outer = await newDocument(app.owner, driveId, fence(`type: embed\npageId: ${pageId}`));
    const reading = await openEditor(app, reader, outer.pageId);
    await editorOf(reading).getByText("Inner words").waitFor();
    // Presence arrives in order, so once the editor shows, the reader would have.
    await openEditor(app, editor, pageId);
    const here = page.getByRole("list", { name: "Also here" }).getByRole("img");
    const people = expect.poll(() => here.evaluateAll((all) => all.map((each) => each.ariaLabel).sort()));
    await people.toEqual(["Editor"]);
    await editorOf(reading).getByRole("link", { name: "Notes" }).click();
    await people.toEqual(["Editor", "Reader"]);
    await reading.goBack();
    await people.toEqual(["Editor"]);
  });

  test("a new block searches the drive that the page's other blocks do", async () => {
    const bucketId = await newDrive(app.owner, "Elsewhere");
    await upload(bucketId, "quince.txt");
    const { page } = await startDocument(app, `${fence(`type: graph\nbucketId: ${bucketId}`)}\n\n`);
    const form = await slash(page, "File search");
    await form.getByRole("link", { name: "quince.txt" }).waitFor();
  });

  test.each(["light", "dark"] as const)(
    "charts say their values in words, in the %s theme",
    async (colorScheme) => {
      const driveId = await newDrive(app.owner);
      for (const path of ["a.txt", "b.txt", "c.csv"]) await upload(driveId, path);
      const charts = ["bar", "pie", "line", "timeline"].map(
        (chart) =>
          `type: graph\ntitle: ${chart}\nchart: ${chart}\nby: ${chart === "timeline" ? "year" : "type"}`,
      );
      const { pageId } = await newDocument(app.owner, driveId, charts.map(fence).join("\n\n"));
      const page = await app.open(app.owner, `/p/${pageId}`, {
        colorScheme,
        viewport: { width: 1280, height: 1600 },
      });
      await block(page, "bar").getByRole("row", { name: "Text 2" }).waitFor();
      await block(page, "pie").getByRole("row", { name: "Spreadsheets 1 33%" }).waitFor();
      await block(page, "timeline").getByRole("slider").waitFor();
      const line = block(page, "line").getByRole("slider");
      await line.press("Home");
      await expect.poll(() => line.getAttribute("aria-valuetext")).toBe("Text: 2");
      await expectAccessible(page);
    },
  );
});
