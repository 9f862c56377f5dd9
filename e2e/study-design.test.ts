import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { invite, newDrive, textOf } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { expectStatus, openEditor } from "./support/editor.ts";
import { button, expectAccessible, rowMenu } from "./support/shell.ts";

const editorOf = (page: Page) => page.getByRole("textbox", { name: "Study YAML" });
const problemsOf = (page: Page) => page.getByRole("region", { name: "Problems" });
const expectStudy = (page: Page, status: string) =>
  expect.poll(() => page.getByRole("status", { name: "Study status" }).textContent()).toBe(status);

async function append(page: Page, text: string) {
  await editorOf(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}

browserSuite("designing a study", (app) => {
  test("a new study is published, mended, published again and closed", async () => {
    await newDrive(app.owner, "Lab");
    const page = await app.open(app.owner, "/");
    await rowMenu(page, "Lab", "New Study");
    await expectStudy(page, "Draft");
    await expectStatus(page, "Saved");
    await problemsOf(page).getByText("No problems").waitFor();
    const studyId = new URL(page.url()).pathname.split("/").at(-1) ?? "";
    const study = () => app.owner.api("GET /api/studies/{studyId}", { studyId });
    await button(page, "Publish").click();
    await expectStudy(page, "Open");
    await button(page, "Copy participant link").waitFor();
    await button(page, "Ask AI").waitFor();

    await append(page, "initialPageId: welcom");
    await expectStudy(page, "Open1 error to fix");
    expect(await button(page, "Publish").isDisabled()).toBe(true);
    await problemsOf(page).getByText("Did you mean “welcome”?").waitFor();
    await expect.poll(() => page.locator(".cm-lintRange-error").allTextContents()).toEqual(["welcom"]);
    await expectAccessible(page);

    await page.keyboard.press("Control+Space");
    await page.getByRole("option", { name: "welcome" }).click();
    await expectStudy(page, "OpenUnpublished changes");
    await button(page, "Publish").click();
    await expectStudy(page, "Open");
    expect(await study()).toMatchObject({ published: 2, source: expect.stringMatching(/Id: welcome$/) });

    await button(page, "Study settings").click();
    await page.getByLabel("Link name").fill("pilot");
    await page.getByLabel("Token cap").fill("5000");
    await page.getByLabel("OpenAI key").fill("own-key");
    await expectAccessible(page);
    await button(page, "Save").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await button(page, "Close").click();
    await button(page, "Close study").click();
    await expectStudy(page, "Closed");
    expect(await study()).toMatchObject({
      configId: "pilot",
      tokenCap: 5000,
      keys: ["openai"],
      status: "closed",
    });
  });

  test("a viewer sees typing, cursors and problems as they come, and cannot publish", async () => {
    const { owner } = app;
    const driveId = await newDrive(owner, "Shared lab");
    const viewer = await invite(owner, "Viewer");
    await owner.api("PUT /api/drives/{driveId}/members/{userId}", {
      driveId,
      userId: viewer.id,
      role: "viewer",
    });
    const source = "pages:\n  - id: only\n    end: true\n";
    const { id } = await owner.api("POST /api/studies", { driveId, source });
    const writing = await openEditor(app, owner, id);
    const reading = await app.open(viewer, `/p/${id}`);
    await expectStudy(reading, "Open");

    await append(writing, "allowRetak: true");
    await problemsOf(reading).getByText("Did you mean “allowRetake”?").waitFor();
    await reading.locator(".md-peer-caret", { hasText: "Owner" }).waitFor({ state: "attached" });
    expect(await textOf(owner, id)).toBe(`${source}allowRetak: true`);
    expect(await button(reading, "Publish").count()).toBe(0);

    await expect
      .poll(
        async () => {
          const shown = await reading.locator(".yaml-help").allTextContents();
          await editorOf(reading).getByText("end", { exact: true }).hover();
          return shown;
        },
        { interval: 600 },
      )
      .toEqual([expect.stringContaining("completes the study")]);
  });
});
