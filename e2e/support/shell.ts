import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

export const button = (scope: Page | Locator, name: string) =>
  scope.getByRole("button", { name, exact: true });
export const heading = (page: Page, name: string) => page.getByRole("heading", { name, exact: true });
export const row = (page: Page, name: string) => page.getByRole("treeitem", { name, exact: true });
export const choose = (page: Page, name: string) => page.getByRole("menuitem", { name, exact: true }).click();

/** Picks from a sidebar row's right-click menu. */
export async function rowMenu(page: Page, name: string, item: string) {
  await row(page, name).click({ button: "right" });
  await choose(page, item);
}

/** The sidebar's rows in one drive, each with a dash for every page above it. */
export const outline = (page: Page, drive: string) =>
  page.locator("[data-row]").evaluateAll((rows, name) => {
    const all = rows.map((each) => ({ title: each.ariaLabel, level: Number(each.ariaLevel) }));
    const below = all.slice(all.findIndex(({ title, level }) => level === 1 && title === name) + 1);
    const end = below.findIndex(({ level }) => level === 1);
    return below.slice(0, end < 0 ? undefined : end).map(({ title, level }) => "-".repeat(level - 2) + title);
  }, drive);

export async function signIn(page: Page, email: string, password: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** Waits until nothing covers the middle of an element, and no scrolling is needed to see it. */
export const expectInView = (element: Locator) =>
  expect
    .poll(() =>
      element.evaluate((shown) => {
        const { x, y, width, height } = shown.getBoundingClientRect();
        return shown.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      }),
    )
    .toBe(true);

/** Fails on any serious or critical finding of axe on the screen as it is now. */
export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  const findings = await page.evaluate(async () => {
    // Contrast is measured wrongly halfway through a fade.
    const fades = document.getAnimations().filter(({ effect }) => effect?.getTiming().iterations === 1);
    await Promise.allSettled(fades.map(({ finished }) => finished));
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run();
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
      );
  });
  expect(findings).toEqual([]);
}
