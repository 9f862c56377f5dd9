import { expect, test } from "vitest";
import { scriptedModel } from "../test/support/model.ts";
import { invite } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { ask, composer, startChat, turnIs } from "./support/chat.ts";
import { button, expectAccessible } from "./support/shell.ts";

const model = await scriptedModel();

browserSuite(
  "an agent's settings",
  (app) => {
    test("the prompt, role, tools and model reach the model as the panel shows them", async () => {
      const { path, driveId } = await startChat(app);
      await app.owner.api("PATCH /api/drives/{driveId}", {
        driveId,
        aiProvider: "compatible",
        aiModel: "of-the-drive",
      });
      const page = await app.open(app.owner, path);
      await button(page, "Agent settings").click();
      await page.getByLabel("System prompt").fill("Answer in one sentence.");
      await page.getByRole("radio", { name: "Planner" }).check();
      const tool = (name: string) => page.getByRole("checkbox", { name, exact: true });
      expect([await tool("Trash").isDisabled(), await tool("Trash").isChecked()]).toEqual([true, false]);
      await tool("Regex search").uncheck();
      await button(page, "Model Default: of-the-drive").click();
      await page.getByPlaceholder("Find or type a model").fill("of-its-own");
      await page.keyboard.press("Enter");
      await button(page, "Model of-its-own").waitFor();
      await expectAccessible(page);
      await button(page, "Close").click();
      await button(page.getByRole("dialog", { name: "Discard your changes?" }), "Cancel").click();
      await button(page, "Save").click();

      await composer(page).fill("When do we ship?");
      await button(page, "Agent settings").click();
      await page.getByRole("tab", { name: "What this agent sees" }).click();
      await page.getByText("if you sent your draft now").waitFor();
      const shown = await page.getByRole("tabpanel").textContent();
      await button(page, "Close").click();
      model.script("Thursday.");
      await ask(page, "When do we ship?");
      await turnIs(page, "completed");
      const [request] = model.requests;
      expect(request?.model).toBe("of-its-own");
      expect(request?.system).toContain("Answer in one sentence.");
      expect(request?.tools).toContain("read_page");
      expect(request?.tools.filter((name) => ["regex_search", "update_page"].includes(name))).toEqual([]);
      for (const text of ["We ship on Thursday.", "Answer in one sentence.", ...(request?.tools ?? [])])
        expect(shown).toContain(text);
    });

    test("a viewer can read them, but not change them", async () => {
      const { path, driveId, chatId } = await startChat(app);
      await app.owner.api("PATCH /api/pages/{pageId}/agent-config", {
        pageId: chatId,
        systemPrompt: "Be brief.",
      });
      const page = await app.open(await invite(app.owner, "Viewer", { driveId, role: "viewer" }), path);
      await button(page, "Agent settings").click();
      expect(await page.getByLabel("System prompt").inputValue()).toBe("Be brief.");
      expect(await page.getByLabel("System prompt").isEditable()).toBe(false);
      expect(await page.getByRole("radio", { name: "Writer" }).isDisabled()).toBe(true);
      expect(await button(page, "Save").count()).toBe(0);
    });
  },
  { env: () => model.env },
);
