import { expect, test } from "vitest";
import { catalogServer, GOOD_KEY } from "../test/support/catalog.ts";
import { invite, newDrive } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, expectAccessible, rowMenu } from "./support/shell.ts";

const catalog = await catalogServer();

browserSuite(
  "models",
  (app) => {
    test("an admin connects a provider after a wrong key, changes the default, and disconnects it", async () => {
      const page = await app.open(app.owner, "/connect");
      const anthropic = page.getByRole("listitem", { name: "Anthropic" });
      await button(anthropic, "Connect").click();
      await page.getByLabel("API key").fill("wrong-key-0123456789");
      await page.keyboard.press("Enter");
      expect(await page.getByRole("alert").textContent()).toBe("Anthropic: the key was refused.");
      await expectAccessible(page);
      await page.getByLabel("API key").fill(GOOD_KEY);
      await button(page, "Test and save").click();
      await anthropic.getByText("2 chat models found").waitFor();
      await button(page, "Model claude-sonnet").click();
      await page.getByRole("option", { name: "claude-opus" }).click();
      await expect
        .poll(async () => (await app.owner.api("GET /api/models")).serverDefault.aiModel)
        .toBe("claude-opus");
      await button(page, "Continue").click();

      await page.goto("/settings/models");
      await button(page, "Anthropic options").click();
      await choose(page, "Change key or address");
      expect(await page.getByLabel("API key").inputValue()).toBe("");
      await page.getByLabel("Base URL").fill(`${catalog.url}/v1`);
      await button(page, "Test and save").click();
      expect(await page.getByRole("alert").textContent()).toContain("Enter the key again");
      await button(page, "Cancel").click();
      await button(page, "Anthropic options").click();
      await choose(page, "Disconnect");
      await button(page, "Disconnect").click();
      await button(anthropic, "Connect").waitFor();
    });

    test("a member chooses their own model and their drive's, but changes no provider", async () => {
      await app.owner.api("PUT /api/providers/{provider}", { provider: "openai", apiKey: GOOD_KEY });
      await app.owner.api("PUT /api/providers/{provider}", { provider: "compatible", baseUrl: catalog.url });
      const member = await invite(app.owner, "Member");
      const driveId = await newDrive(member, "Team");
      const page = await app.open(member, "/settings/models");
      const own = page.getByRole("region", { name: "Your default" });
      await button(own, "Model Default: gpt-5").click();
      await page.getByPlaceholder("Find or type a model").fill("gpt-unlisted");
      await page.keyboard.press("Enter");
      await expect
        .poll(async () => (await member.api("GET /api/models")).userDefault)
        .toEqual({ aiProvider: "openai", aiModel: "gpt-unlisted" });
      expect(await button(page, "Connect").count()).toBe(0);
      expect(
        await page.getByRole("region", { name: "Workspace default" }).getByLabel("Provider").isDisabled(),
      ).toBe(true);

      await rowMenu(page, "Team", "Drive settings…");
      const dialog = page.getByRole("dialog", { name: "Drive settings" });
      await dialog.getByLabel("Provider").selectOption("compatible");
      await button(dialog, "Model Default: llama3:8b").click();
      await page.getByRole("option", { name: "qwen3:4b" }).click();
      await expect
        .poll(async () => (await member.api("GET /api/drives")).items.find(({ id }) => id === driveId))
        .toMatchObject({ aiProvider: "compatible", aiModel: "qwen3:4b" });
      await expectAccessible(page);
    });

    test("an admin chooses the library's models", async () => {
      await app.owner.api("PUT /api/providers/{provider}", { provider: "compatible", baseUrl: catalog.url });
      const page = await app.open(app.owner, "/settings/models");
      const embedding = page.getByRole("group", { name: "Searching by meaning" });
      await embedding.getByLabel("Provider").selectOption("compatible");
      await embedding.getByText("has no usual embedding model").waitFor();
      await button(embedding, "Model None").click();
      await page.getByPlaceholder("Type a model’s name").fill("nomic-embed-text");
      await page.getByRole("option", { name: "Use “nomic-embed-text”" }).click();
      await page
        .getByRole("group", { name: "Describing images" })
        .getByLabel("Provider")
        .selectOption("compatible");
      await expect
        .poll(async () => (await app.owner.api("GET /api/models")).library)
        .toMatchObject({
          embedding: { inEffect: "compatible/nomic-embed-text" },
          vision: { aiProvider: "compatible" },
        });
      await expectAccessible(page);
    });
  },
  { env: () => catalog.env },
);
