import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { invite, newDocument } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { caretAt, editorOf, startDocument } from "./support/editor.ts";
import { row } from "./support/shell.ts";

const LONG = Array.from({ length: 400 }, (_, n) => `Paragraph ${n + 1}.`).join("\n\n");
const scrolled = (page: Page) => page.locator(".cm-scroller").evaluate(({ scrollTop }) => scrollTop);

browserSuite("reading a document", (app) => {
  test("a page that was only opened scrolls by keyboard, and is searched to its end", async () => {
    const { page, expectText } = await startDocument(app, LONG);
    await page.keyboard.press("PageDown");
    await expect.poll(() => scrolled(page)).toBeGreaterThan(400);
    await page.keyboard.press("ControlOrMeta+f");
    await page.keyboard.type("Paragraph 390");
    await page.keyboard.press("Enter");
    await page.locator(".cm-searchMatch-selected").waitFor();
    await expectText(LONG);
  });

  test("going back returns to the place that was left", async () => {
    const { page, driveId } = await startDocument(app, LONG);
    await newDocument(app.owner, driveId, "Elsewhere", { title: "Other" });
    await page.mouse.move(700, 400);
    await page.mouse.wheel(0, 6000);
    await expect.poll(() => scrolled(page)).toBeGreaterThan(5000);
    await row(page, "Other").click();
    await editorOf(page).getByText("Elsewhere").waitFor();
    await page.goBack();
    await expect.poll(() => scrolled(page)).toBeGreaterThan(5000);
  });

  test("a table's column of prose is wider than one of phrases", async () => {
    const table = `| Phrase | Prose |\n|---|---|\n| ${"word ".repeat(12)}| ${"word ".repeat(80)}|`;
    const { page } = await startDocument(app, table);
    const width = async (name: string) =>
      (await page.locator(".md-cell", { hasText: name }).boundingBox())?.width ?? Number.NaN;
    expect(await width("Prose")).toBeGreaterThan(2 * (await width("Phrase")));
  });

  test("a cursor's name stays on a phone's screen, at either end of a line", async () => {
    const { page, pageId, driveId } = await startDocument(app, "| Left | Right |\n|---|--:|\n| a | b |");
    const viewer = await invite(app.owner, "Viewer", { driveId, role: "viewer" });
    const phone = await app.open(viewer, `/p/${pageId}`, { viewport: { width: 360, height: 700 } });
    const label = async () => {
      const { x = 0, width = 0 } = (await phone.locator(".md-peer-caret span").boundingBox()) ?? {};
      return { left: x, right: x + width };
    };
    await caretAt(page, 0);
    expect((await label()).left).toBeGreaterThan(0);
    await page.locator(".md-cell", { hasText: "Right" }).click();
    await page.keyboard.press("End");
    await expect.poll(async () => (await label()).left).toBeGreaterThan(180);
    expect((await label()).right).toBeLessThan(350);
  });
});
