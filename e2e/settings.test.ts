import { expect, test } from "vitest";
import { caller, invite, PASSWORD } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, expectAccessible, heading, row, signIn } from "./support/shell.ts";

browserSuite("settings", (app) => {
  test("a member changes their name, theme and password", async () => {
    const member = await invite(app.owner, "Member");
    const page = await app.open(member, "/settings");
    await page.getByLabel("Name").fill("Renamed");
    await button(page, "Save name").click();
    await button(page, "Account: Renamed").waitFor();
    await page.getByLabel("Theme").selectOption("dark");
    await page.reload();
    await page.locator("html[data-theme=dark]").waitFor();

    await page.getByLabel("Current password").fill("not the password");
    await page.getByLabel("New password").fill("another long password");
    await button(page, "Change password").click();
    expect(await page.getByRole("alert").textContent()).toContain("not your current password");
    await expectAccessible(page);
    await page.getByLabel("Current password").fill(PASSWORD);
    await button(page, "Change password").click();
    await page.getByText("Password changed").waitFor();

    const elsewhere = await app.open(null, "/");
    await signIn(elsewhere, member.email, "another long password");
    await button(elsewhere, "Account: Renamed").waitFor();
  });

  test("an API key is shown once, keeps to its scopes, and can be revoked", async () => {
    const page = await app.open(app.owner, "/settings/keys", { permissions: ["clipboard-read"] });
    await button(page, "New key").click();
    await page.getByLabel("Name").fill("Reports");
    await expectAccessible(page);
    await button(page, "Create key").click();
    await button(page, "Copy").click();
    const key = await page.evaluate(() => navigator.clipboard.readText());
    const { api } = caller(app.server.url, { authorization: `Bearer ${key}` });
    expect((await api("GET /api/me")).user.id).toBe(app.owner.id);
    await expect(api("POST /api/drives", { name: "No" })).rejects.toMatchObject({ status: 403 });

    await button(page, "Done").click();
    await button(page, "Revoke").waitFor();
    expect(await page.content()).not.toContain(key);
    await button(page, "Revoke").click();
    await button(page, "Revoke key").click();
    await heading(page, "No keys yet").waitFor();
    await expect(api("GET /api/me")).rejects.toMatchObject({ status: 401 });
  });

  test("an admin invites someone, resets their password, promotes and removes them", async () => {
    const page = await app.open(app.owner, "/settings/members");
    await button(page, "Invite").click();
    await page.getByLabel("Email").fill("newcomer@example.com");
    await button(page, "Create link").click();
    const invitation = await page.getByRole("textbox", { name: "Invitation link" }).inputValue();
    await button(page, "Done").click();
    await heading(page, "Open invitations").waitFor();
    await expectAccessible(page);

    const newcomer = await app.open(null, invitation);
    await newcomer.getByLabel("Your name").fill("Newcomer");
    await newcomer.getByLabel("Password").fill(PASSWORD);
    await button(newcomer, "Join workspace").click();
    await row(newcomer, "Your Pages").waitFor();

    await button(page, "Actions for Newcomer").click();
    await choose(page, "Create password reset link");
    await newcomer.goto(await page.getByRole("textbox", { name: "Password reset link" }).inputValue());
    await button(page, "Done").click();
    await newcomer.getByLabel("New password").fill("another long password");
    await button(newcomer, "Set password").click();
    await row(newcomer, "Your Pages").waitFor();

    await newcomer.goto("/settings/members");
    await newcomer.getByText("An admin can invite").waitFor();
    await button(page, "Actions for Newcomer").click();
    await choose(page, "Make an admin");
    await button(newcomer, "Invite").waitFor();

    await button(page, "Actions for Newcomer").click();
    await choose(page, "Remove from workspace");
    await button(page, "Remove").click();
    await heading(newcomer, "Sign in to Coterie").waitFor();
  });
});
