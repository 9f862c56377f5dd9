import type { Page } from "playwright-core";
import { expect } from "vitest";
import { type Caller, newDocument, newDrive, type Person, textOf } from "../../test/support/people.ts";
import type { App } from "./browser.ts";

export const editorOf = (page: Page) => page.getByRole("textbox", { name: "Document" });
export const saveStatus = (page: Page) => page.getByRole("status", { name: "Save status" }).textContent();
export const expectStatus = (page: Page, status: string) => expect.poll(() => saveStatus(page)).toBe(status);

export async function openEditor(app: App, person: Person, pageId: string, status = "Saved") {
  const page = await app.open(person, `/p/${pageId}`);
  await expectStatus(page, status);
  return page;
}

/** A new document in a new drive, open in the owner's browser. */
export async function startDocument(app: App, content = "") {
  const driveId = await newDrive(app.owner);
  const { pageId } = await newDocument(app.owner, driveId, content);
  const page = await openEditor(app, app.owner, pageId);
  const expectText = (text: string) => expect.poll(() => textOf(app.owner, pageId)).toBe(text);
  return { page, pageId, driveId, expectText };
}

/** Puts the caret so many characters into the text, by keyboard. */
export async function caretAt(page: Page, steps: number | "end") {
  await editorOf(page).focus();
  await page.keyboard.press(steps === "end" ? "ControlOrMeta+End" : "ControlOrMeta+Home");
  if (steps !== "end") for (let step = 0; step < steps; step++) await page.keyboard.press("ArrowRight");
}

/** Replaces a document's text through the API, as an agent or a script does. */
export async function rewrite(person: Caller, pageId: string, content: string) {
  const { version } = await person.api("GET /api/pages/{pageId}", { pageId });
  await person.api("PATCH /api/pages/{pageId}", { pageId, content, baseVersion: version });
}
