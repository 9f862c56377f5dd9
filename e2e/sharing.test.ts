import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { invite, newDocument, newDrive } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, expectAccessible, heading, outline, row, rowMenu } from "./support/shell.ts";

async function addPerson(page: Page, email: string) {
  await button(page, "Add a person").click();
  await page.getByRole("option", { name: email }).click();
}

browserSuite("sharing", (app) => {
  test("a drive is created, shared, left and deleted", async () => {
    const member = await invite(app.owner, "Member");
    const page = await app.open(app.owner, "/");
    const other = await app.open(member, "/");
    await button(page.getByRole("navigation"), "New drive").click();
    await page.getByLabel("Name").fill("Design");
    await button(page, "Create drive").click();
    await heading(page, "Design").waitFor();
    expect(await row(other, "Design").count()).toBe(0);

    await button(page, "Share").click();
    await addPerson(page, member.email);
    await row(other, "Design").click();
    await button(other, "New Document").waitFor();
    await page.getByLabel("Role of Member").selectOption("viewer");
    await button(other, "New Document").waitFor({ state: "detached" });
    await page.getByLabel("Name", { exact: true }).fill("Brand");
    await page.keyboard.press("Enter");
    await expectAccessible(page);

    await rowMenu(other, "Brand", "Drive settings…");
    await button(other, "Leave drive").click();
    await button(other, "Leave").click();
    await row(other, "Brand").waitFor({ state: "detached" });
    await page.getByLabel("Role of Member").waitFor({ state: "detached" });

    await page.getByLabel("Who can open it").selectOption("viewer");
    await row(other, "Brand").waitFor();
    await button(page, "Delete drive").click();
    await button(page, "Delete for good").click();
    await row(other, "Brand").waitFor({ state: "detached" });
    await heading(page, "Recently opened").waitFor();
  });

  test("restricting a page takes it and its subtree from everyone not chosen", async () => {
    const driveId = await newDrive(app.owner, "Company");
    const editor = await invite(app.owner, "Editor", { driveId, role: "editor" });
    const guest = await invite(app.owner, "Guest");
    const payroll = await newDocument(app.owner, driveId, "", { title: "Payroll" });
    const salaries = await newDocument(app.owner, driveId, "Confidential figures", {
      title: "Salaries",
      parentId: payroll.id,
    });
    const page = await app.open(app.owner, `/p/${payroll.id}`);
    const shutOut = await app.open(editor, `/p/${salaries.id}`);
    await shutOut.getByText("Confidential figures").waitFor();

    await button(page, "Share").click();
    await page.getByRole("switch").click();
    await addPerson(page, guest.email);
    await page.getByLabel("Role of Guest").selectOption("viewer");
    await expectAccessible(page);
    await button(page, "Save").click();

    await shutOut.getByRole("link", { name: "Go home" }).click();
    await expect.poll(() => outline(shutOut, "Company")).toEqual([]);
    expect(await shutOut.locator("body").textContent()).not.toMatch(/Salaries|Payroll|Confidential/);
    await expect
      .poll(() => shutOut.evaluate(() => JSON.stringify(localStorage)))
      .not.toMatch(/Salaries|Payroll/);

    const letIn = await app.open(guest, `/p/${salaries.id}`);
    await letIn.getByText("Confidential figures").waitFor();
    await expect.poll(() => outline(letIn, "Company")).toEqual(["Payroll", "-Salaries"]);
    expect(await letIn.getByLabel("Title").count()).toBe(0);

    // Someone who cannot add a chat next to the page gets one in their own drive.
    await button(letIn, "Ask AI").click();
    await expect.poll(() => outline(letIn, "Your Pages")).toEqual(["AI Chat"]);
  });
});
