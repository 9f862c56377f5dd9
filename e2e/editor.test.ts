import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { LIMITS } from "../src/shared/limits.ts";
import { newDocument, newDrive, textOf } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { caretAt, editorOf, expectStatus, startDocument } from "./support/editor.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const paste = (page: Page, types: Record<string, string>) =>
  editorOf(page).evaluate((editor, types) => {
    const clipboardData = new DataTransfer();
    for (const [type, value] of Object.entries(types)) {
      const bytes = () => Uint8Array.from(atob(value), (character) => character.charCodeAt(0));
      if (type.startsWith("image/")) clipboardData.items.add(new File([bytes()], "shot [1].png", { type }));
      else clipboardData.setData(type, value);
    }
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, types);

/** Types the steps; one in braces is a key to press. */
async function write(page: Page, ...steps: string[]) {
  for (const step of steps) {
    if (step.startsWith("{")) await page.keyboard.press(step.slice(1, -1).replace("Mod", "ControlOrMeta"));
    else await page.keyboard.type(step);
  }
}

browserSuite("writing in the editor", (app) => {
  test("lists continue, nest, renumber and end", async () => {
    const { page, expectText } = await startDocument(app);
    await caretAt(page, 0);
    await write(page, "# Plan\n1. one\ninner", "{Tab}", "\ntwo", "{Shift+Tab}", "\n\n- [ ] task\n\nAfter");
    await expectText("# Plan\n1. one\n   1. inner\n2. two\n\n- [ ] task\n\nAfter");
    await page.getByRole("checkbox", { name: "Done" }).click();
    await expectText("# Plan\n1. one\n   1. inner\n2. two\n\n- [x] task\n\nAfter");
  });

  test("a quote ends as a list does, on an empty line", async () => {
    const { page, expectText } = await startDocument(app);
    await caretAt(page, 0);
    await write(page, "> one\ntwo\n\nAfter");
    await expectText("> one\n> two\n\nAfter");
  });

  test("syntax is hidden, and showing it moves nothing", async () => {
    const { page } = await startDocument(
      app,
      "## Head **bold** `code` [link](https://example.com) *last*\n\nEnd",
    );
    expect(await editorOf(page).textContent()).toBe("Head bold code link lastEnd");
    const hints = () => page.locator('.md-hint:not([data-syntax=""])').count();
    const place = () => page.locator(".md-italic").boundingBox();
    const before = await place();
    expect(await hints()).toBe(0);
    await page.locator(".md-bold").click();
    await expect.poll(hints).toBe(3);
    expect(await place()).toEqual(before);
  });

  test("the toolbar and shortcuts format text, and Backspace deletes only what is seen", async () => {
    const { page, expectText } = await startDocument(app, "one two");
    await caretAt(page, "end");
    await write(page, "{Shift+ArrowLeft}", "{Shift+ArrowLeft}", "{Shift+ArrowLeft}");
    await page.getByRole("button", { name: "Bold" }).click();
    await expectText("one **two**");
    await write(page, "{Mod+b}", "{Mod+k}");
    await page.getByLabel("Link address").fill("example.com/a(b)");
    await write(page, "{Enter}", " ", "{Mod+i}", "in style ", "{Mod+i}", "x");
    await expectText("one [two](https://example.com/a\\(b\\)) *in style* x");
    await write(page, "{Backspace}", "{Backspace}", "{Backspace}");
    await expectText("one [two](https://example.com/a\\(b\\)) *in styl*");
  });

  test("the slash menu makes a table that Tab, Enter and the arrows move through", async () => {
    const { page, expectText } = await startDocument(app);
    await caretAt(page, 0);
    await write(page, "/tab");
    await page.getByRole("option", { name: "Table" }).click();
    await write(
      page,
      "A",
      "{Tab}",
      "B",
      "{Tab}",
      "c",
      "{Tab}",
      "d",
      "{ArrowUp}",
      "!",
      "{ArrowDown}",
      "\n\nOut",
    );
    await expectText("| A | B! |\n| --- | --- |\n| c | d |\n\nOut\n");
    await page.locator(".md-cell").first().click();
    await page.getByRole("button", { name: "Add column" }).click();
    await page.locator(".md-cell").nth(4).click();
    await write(page, "x|y z");
    await expectText("| A |  | B! |\n| --- | --- | --- |\n| c | x\\|y z | d |\n\nOut\n");
  });

  test("rich text is pasted as Markdown, and CRLF as LF", async () => {
    const { page, expectText } = await startDocument(app);
    await caretAt(page, 0);
    await paste(page, { "text/plain": "a\r\nb\r\n\r\n" });
    const html = "<h2>Hi</h2><ul><li><b>x</b></li></ul><script>1</script><pre>a\n  b</pre>";
    await paste(page, { "text/html": html, "text/plain": "Hi" });
    await expectText("a\nb\n\n## Hi\n\n- **x**\n\n```\na\n  b\n```");
  });

  test("a pasted image is uploaded and drawn", async () => {
    const { page, pageId } = await startDocument(app);
    await caretAt(page, 0);
    await paste(page, { "image/png": PIXEL });
    await expect
      .poll(() => textOf(app.owner, pageId))
      .toMatch(/^!\[shot \\\[1\\\]\.png\]\(\/api\/pages\/\w+\/file\)$/);
    const image = page.getByRole("img", { name: "shot [1].png" });
    await expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBe(1);
  });

  test("[[ links to a page, which opens inside the app", async () => {
    const { page, driveId, expectText } = await startDocument(app);
    const { pageId } = await newDocument(app.owner, driveId, "Arrived", { title: "Quarterly budget" });
    await caretAt(page, 0);
    await write(page, "See [[quarterly");
    await page.getByRole("option", { name: "Quarterly budget" }).click();
    await expectText(`See [Quarterly budget](/p/${pageId})`);
    await page.evaluate(() => Object.assign(window, { sameLoad: true }));
    await page.locator(".md-link").click();
    await page.getByText("Arrived").waitFor();
    expect(await page.evaluate(() => "sameLoad" in window)).toBe(true);
  });

  test("a link to a heading of another page scrolls to it, and an image keeps its Obsidian width", async () => {
    const image = `![Map|120](data:image/png;base64,${PIXEL})`;
    const far = await newDocument(
      app.owner,
      await newDrive(app.owner),
      `${"Filler\n\n".repeat(300)}## Far down\n\n${image}\n`,
    );
    const { page } = await startDocument(app, `Intro\n\n[There](/p/${far.id}#far-down)\n`);
    await page.locator(".md-link").click();
    await page.getByText("Far down").waitFor();
    expect((await page.getByRole("img", { name: "Map", exact: true }).boundingBox())?.width).toBe(120);
  });

  test("remote images wait for the reader, and only safe links open", async () => {
    const remote = `${app.server.url.replace("127.0.0.1", "localhost")}/healthz`;
    const { page } = await startDocument(
      app,
      `![Chart](${remote})\n\n[script](javascript:alert(1)) <img src="${remote}">`,
    );
    await page.evaluate(() => {
      const opened: unknown[] = [];
      Object.assign(window, { opened, open: (url: string) => opened.push(url) });
    });
    expect(await editorOf(page).locator("img[src]").count()).toBe(0);
    await page.locator(".md-link").click();
    await page.keyboard.press("ControlOrMeta+Enter");
    await page.getByRole("button", { name: `Chart · open from ${new URL(remote).host}` }).click();
    expect(await page.evaluate("opened")).toEqual([remote]);
  });

  test("an edit past the size limit is refused with a message", async () => {
    const { page, expectText } = await startDocument(app, "Kept");
    await caretAt(page, "end");
    await paste(page, { "text/plain": "x".repeat(LIMITS.documentChars) });
    await page.getByText("a document holds up to 4,000,000 characters").waitFor();
    await write(page, "!");
    await expectStatus(page, "Saved");
    await expectText("Kept!");
  });
});
