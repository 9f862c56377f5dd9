import type { Page } from "playwright-core";
import { switchOn } from "../../test/support/panel.ts";
import { invite, newDrive } from "../../test/support/people.ts";
import type { App } from "./browser.ts";
import { composer } from "./chat.ts";
import { button } from "./shell.ts";

export const panel = (page: Page) => page.getByRole("complementary", { name: "Agent", exact: true });
export const pill = (page: Page, title: string) =>
  page.getByRole("list", { name: "Open conversations" }).getByRole("listitem").filter({ hasText: title });

/** A member of their own, so that no other test's conversations are in their bar, with one bucket. */
export async function startLibrary(app: App) {
  const member = await invite(app.owner, "Member");
  return { member, bucketId: await switchOn(member, await newDrive(member, "Archive")) };
}

/** Starts a conversation, and waits until it can be written in. */
export async function openPanel(page: Page) {
  await button(page, "Agent").click();
  await panel(page).getByRole("heading", { name: "Ask about Archive" }).waitFor();
  await composer(page).waitFor();
}
