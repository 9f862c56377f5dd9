import { expect, test } from "vitest";
import { invite } from "../test/support/people.ts";
import { openDocument } from "../test/support/sync.ts";
import { browserSuite } from "./support/browser.ts";
import { caretAt, rewrite, startDocument } from "./support/editor.ts";

const FILLER = Array.from({ length: 30 }, (_, index) => `Line ${index}`).join("\n");

browserSuite("authors and history", (app) => {
  test("authors' colours follow the text as people type", async () => {
    const { page, pageId, driveId } = await startDocument(app, "First words.");
    const spans = () =>
      page
        .locator(".md-authored")
        .evaluateAll((all) => all.map((span) => `${span.getAttribute("title")}: ${span.textContent}`));
    await page.getByRole("button", { name: "Show authors" }).click();
    await expect.poll(spans).toEqual(["Owner: First words."]);

    const other = await openDocument(await invite(app.owner, "Editor", { driveId, role: "editor" }), pageId);
    other.text.insert(6, "new ");
    await caretAt(page, 0);
    await page.keyboard.type("My ");
    await expect.poll(spans).toEqual(["Owner: My First ", "Editor: new ", "Owner: words."]);
    await page.getByRole("list", { name: "Authors" }).getByText("Editor").waitFor();
    await page.getByRole("button", { name: "Show authors" }).click();
    await expect.poll(spans).toEqual([]);
  });

  test("history shows who changed which words, and restores an earlier text", async () => {
    const { page, pageId, driveId, expectText } = await startDocument(app, `Meet on Thursday.\n${FILLER}`);
    await rewrite(
      await invite(app.owner, "Editor", { driveId, role: "editor" }),
      pageId,
      `Meet on Friday.\n${FILLER}`,
    );
    await page.getByRole("button", { name: "History", exact: true }).click();
    const changes = page.getByRole("region", { name: "Changes" });
    expect(await changes.locator("del").textContent()).toBe("Thursday");
    expect(await changes.locator("ins").textContent()).toBe("Friday");
    expect(await changes.textContent()).not.toContain("Line 20");
    await changes.getByRole("button", { name: /unchanged lines/ }).click();
    expect(await changes.textContent()).toContain("Line 20");

    const versions = page.getByRole("list", { name: "Versions" }).getByRole("button");
    expect(await versions.first().textContent()).toContain("Editor");
    await versions.last().click();
    await page.getByRole("button", { name: "Restore this version" }).click();
    await expectText(`Meet on Thursday.\n${FILLER}`);
    await page.getByRole("dialog").waitFor({ state: "detached" });
  });

  test("a restore leaves, and lists, a passage that someone changed meanwhile", async () => {
    const { page, pageId, expectText } = await startDocument(app, `Thursday\n${FILLER}\nold`);
    await rewrite(app.owner, pageId, `Friday\n${FILLER}\nnew`);
    await page.getByRole("button", { name: "History", exact: true }).click();
    await page.getByRole("list", { name: "Versions" }).getByRole("button").last().click();
    const restore = page.getByRole("button", { name: "Restore this version" });
    await expect.poll(() => restore.isEnabled()).toBe(true);
    await rewrite(app.owner, pageId, `Sunday\n${FILLER}\nnew`);
    await restore.click();
    await expectText(`Sunday\n${FILLER}\nold`);
    const report = page.getByRole("dialog", { name: /Restored, except/ });
    expect(await report.locator("del").textContent()).toBe("Sunday");
  });
});
