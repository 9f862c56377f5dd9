import type { FrameLocator, Page } from "playwright-core";

/** A participant's page, by itself or in a preview's frame. */
type Screen = Page | FrameLocator;

export const press = (screen: Screen, name: string) =>
  screen.getByRole("button", { name, exact: true }).click();

export const answer = (screen: Screen, question: string, choice: string) =>
  screen.getByRole("group", { name: question }).getByLabel(choice, { exact: true }).check();

export async function say(screen: Screen, text: string) {
  const box = screen.getByRole("textbox", { name: "Message" });
  await box.fill(text);
  await box.press("Enter");
}
