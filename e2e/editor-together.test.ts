import { expect, test } from "vitest";
import * as Y from "yjs";
import { presenceOf } from "../src/shared/sync.ts";
import { invite } from "../test/support/people.ts";
import { openDocument } from "../test/support/sync.ts";
import { browserSuite } from "./support/browser.ts";
import { caretAt, editorOf, expectStatus, openEditor, startDocument } from "./support/editor.ts";

browserSuite("editing together", (app) => {
  test("each sees the other's text, cursor and avatar, and undoes only their own", async () => {
    const { page, pageId, driveId, expectText } = await startDocument(app, "Top\n\nBottom");
    const other = await openEditor(
      app,
      await invite(app.owner, "Editor", { driveId, role: "editor" }),
      pageId,
    );
    await Promise.all([caretAt(page, 3), caretAt(other, "end")]);
    await Promise.all([page.keyboard.insertText(" mine"), other.keyboard.type(" theirs")]);
    await expectText("Top mine\n\nBottom theirs");
    await page.locator(".md-peer-caret", { hasText: "Editor" }).waitFor();
    await page.getByRole("list", { name: "Also here" }).getByRole("img", { name: "Editor" }).waitFor();
    await page.keyboard.press("ControlOrMeta+z");
    await page.keyboard.press("ControlOrMeta+z");
    await expectText("Top\n\nBottom theirs");
  });

  test("a viewer follows along but cannot edit, until their role changes", async () => {
    const { page, pageId, driveId, expectText } = await startDocument(app, "- [ ] task");
    const viewer = await invite(app.owner, "Viewer", { driveId, role: "viewer" });
    const theirs = await openEditor(app, viewer, pageId, "Read-only");
    await theirs.getByRole("checkbox", { name: "Done" }).click();
    await editorOf(theirs).press("Enter");
    await caretAt(page, "end");
    await page.keyboard.type(" one");
    await theirs.getByText("task one").waitFor();
    await app.owner.api("PUT /api/drives/{driveId}/members/{userId}", {
      driveId,
      userId: viewer.id,
      role: "editor",
    });
    await expectStatus(theirs, "Saved");
    await caretAt(theirs, "end");
    await theirs.keyboard.type(" two");
    await expectText("- [ ] task one two");
  });

  test.each([
    ["before", 0, "Rhello你好! world"],
    ["after", 11, "hello你好! worldR"],
  ])("a composition survives a remote edit %s it on its line", async (_, at, expected) => {
    const { page, pageId, expectText } = await startDocument(app, "hello world");
    const other = await openDocument(app.owner, pageId);
    const ime = await page.context().newCDPSession(page);
    const compose = (text: string) =>
      ime.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await caretAt(page, 5);
    await compose("ni");
    await expect.poll(other.read).toBe("helloni world");
    other.text.insert(at && at + 2, "R");
    // The server sends presence after the edits that came before it, so the edit has reached the browser.
    other.provider.awareness.setLocalStateField(
      "user",
      presenceOf({ id: "a", name: "Agent", kind: "agent" }),
    );
    await page.getByRole("img", { name: "Agent" }).waitFor();
    await compose("nihao");
    await ime.send("Input.insertText", { text: "你好" });
    await page.keyboard.type("!");
    await expectText(expected);
    await expect.poll(() => editorOf(page).textContent()).toBe(expected);
  });

  test("the Enter that confirms a candidate adds no list item", async () => {
    const { page, expectText } = await startDocument(app, "- a");
    const ime = await page.context().newCDPSession(page);
    await caretAt(page, "end");
    await ime.send("Input.imeSetComposition", { text: "か", selectionStart: 1, selectionEnd: 1 });
    await ime.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key: "Enter",
      code: "Enter",
      windowsVirtualKeyCode: 229,
    });
    await ime.send("Input.insertText", { text: "蚊" });
    await expectText("- a蚊");
  });

  test("a reader keeps their place while others write above it", async () => {
    const content = Array.from({ length: 300 }, (_, index) => `Paragraph ${index}.`).join("\n\n");
    const { page, pageId } = await startDocument(app, content);
    const other = await openDocument(app.owner, pageId);
    await page.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTo(0, 3000));
    const line = page.getByText("Paragraph 60.");
    await line.scrollIntoViewIfNeeded();
    const top = async () => (await line.boundingBox())?.y ?? 0;
    const before = await top();
    other.text.insert(0, "Above\n\n".repeat(5));
    other.text.insert(other.read().indexOf("Paragraph 61."), "Arrived. ");
    await page.getByText("Arrived.").waitFor();
    await expect.poll(async () => Math.abs((await top()) - before)).toBeLessThan(3);
  });

  test("a CR from another client keeps the offsets in step", async () => {
    const { page, pageId } = await startDocument(app, "end");
    const other = await openDocument(app.owner, pageId);
    other.text.insert(0, "first\r\nsecond\r\n");
    await page.getByText("second").waitFor();
    await caretAt(page, "end");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.type("!");
    await expect.poll(other.read).toMatch(/second\r?\nen!d$/);
  });

  test("a 1 MB document with 20 cursors draws only what is in view", async () => {
    const content =
      "## Section\n\nSome **bold** text and a [link](https://example.com).\n\n- item\n\n".repeat(14_000);
    const { page, pageId, expectText } = await startDocument(app, content);
    // Each y-websocket client listens for the process's exit.
    process.setMaxListeners(40);
    for (let index = 0; index < 20; index++) {
      const { provider, text } = await openDocument(app.owner, pageId);
      const head = Y.createRelativePositionFromTypeIndex(text, content.length - 3 - index * 10);
      const user = presenceOf({ id: `${index}`, name: `Editor ${index}`, kind: "person" });
      provider.awareness.setLocalState({ user, cursor: { anchor: head, head } });
    }
    await caretAt(page, "end");
    await expect.poll(() => page.locator(".md-peer-caret").count()).toBe(20);
    await page.keyboard.type("The end");
    await expectText(`${content}The end`);
    expect(await page.locator(".cm-line").count()).toBeLessThan(300);
  });
});
