import { expect, test } from "vitest";
import { ask, newAgent } from "../test/support/chat.ts";
import { scriptedModel } from "../test/support/model.ts";
import { invite, keyOf, newDrive } from "../test/support/people.ts";
import { runCli } from "../test/support/process.ts";
import { browserSuite } from "./support/browser.ts";
import { button, expectAccessible, heading } from "./support/shell.ts";

const model = await scriptedModel();

browserSuite(
  "usage",
  (app) => {
    test("an admin reads usage and caps a member, who is told so in a chat, in Settings and by the CLI", async () => {
      const ada = await invite(app.owner, "Ada");
      const page = await app.open(app.owner, "/settings/usage");
      await heading(page, "No tokens used in this period").waitFor();
      model.otherwise("Fine.");
      const agentId = await newAgent(ada, await newDrive(ada), { title: "Merger adviser" });
      await ask(ada, agentId);
      await page.reload();
      await button(page, "An agent that is deleted or closed to you").click();
      await button(page, "Only An agent that is deleted or closed to you").click();

      await button(page, "Set caps").click();
      await page.getByLabel("The whole workspace").fill("1,5");
      await button(page, "Save caps").click();
      await page.getByRole("alert").getByText("is not a whole number").waitFor();
      await expectAccessible(page);
      await page.getByLabel("The whole workspace").fill("1,000");
      await button(page, "Save caps").click();
      await page.getByText("of 1,000 tokens").waitFor();
      await button(page, "Cap for Ada: none").click();
      await page.getByLabel("Tokens a day").fill("0");
      await button(page, "Save cap").click();
      await button(page, "Cap for Ada: 0").waitFor();
      await expectAccessible(page);

      expect((await ask(ada, agentId)).done.error?.code).toBe("cap");
      const own = await app.open(ada, "/settings/usage");
      await own.getByText("The cap is reached").waitFor();
      await button(own, "Merger adviser").waitFor();
      expect(await button(own, "Set caps").count()).toBe(0);
      const env = { COTERIE_URL: app.server.url, COTERIE_KEY: (await keyOf(ada, ["read"])).key };
      const { stdout } = await runCli(["usage", "--by", "agent"], { env });
      expect(stdout).toMatch(/^Merger adviser +1 +100 +10 /m);
    });
  },
  { env: () => model.env },
);
