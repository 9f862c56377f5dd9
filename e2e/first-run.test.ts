import { expect, test } from "vitest";
import { PASSWORD } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, expectAccessible, heading, row, signIn } from "./support/shell.ts";

browserSuite(
  "first run",
  (app) => {
    test("the printed link leads to a workspace, once, and its admin can sign out and in", async () => {
      const page = await app.open(null, "/");
      await page.getByText("set-up link").waitFor();
      await expectAccessible(page);

      await page.goto(app.server.setupUrl);
      await page.getByLabel("Workspace name").fill("Research");
      await page.getByLabel("Your name").fill("Owner");
      await page.getByLabel("Email").fill("Owner@Example.com");
      await page.getByLabel("Password").fill(PASSWORD);
      await expectAccessible(page);
      await button(page, "Create workspace").click();

      await button(page, "Skip for now").waitFor();
      await expectAccessible(page);
      await button(page, "Skip for now").click();
      await page.locator(".cm-content").waitFor();
      await row(page, "Your Pages").waitFor();
      await expectAccessible(page);
      const welcome = page.url();

      await button(page, "Account: Owner").click();
      await choose(page, "Sign out");
      await heading(page, "Sign in to Coterie").waitFor();
      await page.goto(app.server.setupUrl);
      await page.getByText("has been used").waitFor();

      await page.goto(welcome);
      await signIn(page, "owner@example.com", "not the password");
      expect(await page.getByRole("alert").textContent()).toContain("do not match");
      await expectAccessible(page);
      await signIn(page, "owner@example.com", PASSWORD);
      await page.waitForURL(welcome);
    });
  },
  { setUp: false },
);
