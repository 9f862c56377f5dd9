import type { Page } from "playwright-core";
import { newAgent } from "../../test/support/chat.ts";
import { invite, newDocument, newDrive } from "../../test/support/people.ts";
import type { App } from "./browser.ts";

export const composer = (page: Page) => page.getByRole("textbox", { name: "Message" });
export const said = (page: Page, name: string) => page.getByRole("article", { name, exact: true });
export const lastTurn = (page: Page) => page.locator("[data-turn]").last();

/** Waits until the newest turn is in this state. */
export const turnIs = (page: Page, state: string) =>
  lastTurn(page)
    .and(page.locator(`[data-turn=${state}]`))
    .waitFor();

/** Sends a message, and waits for its turn to show. */
export async function ask(page: Page, text: string) {
  await composer(page).fill(text);
  await page.keyboard.press("Enter");
  await lastTurn(page).getByRole("article").first().getByText(text).waitFor();
}

/** A new drive with an agent, a document called Plan, and an editor besides the owner. */
export async function startChat(app: App, content = "We ship on Thursday.\n") {
  const driveId = await newDrive(app.owner);
  const editor = await invite(app.owner, "Editor", { driveId, role: "editor" });
  const { pageId } = await newDocument(app.owner, driveId, content, { title: "Plan" });
  const chatId = await newAgent(app.owner, driveId);
  return { driveId, editor, pageId, chatId, path: `/p/${chatId}` };
}
