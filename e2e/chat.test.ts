import { expect, test } from "vitest";
import { catalogServer } from "../test/support/catalog.ts";
import { call, gate, scriptedModel } from "../test/support/model.ts";
import { invite, textOf } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { ask, composer, lastTurn, said, startChat, turnIs } from "./support/chat.ts";
import { rewrite } from "./support/editor.ts";
import { button, expectAccessible } from "./support/shell.ts";

const model = await scriptedModel();
const catalog = await catalogServer();
const LONG = Array.from({ length: 60 }, (_, n) => `Paragraph ${n + 1} of the answer.`);

browserSuite(
  "chat",
  (app) => {
    test("an answer is Markdown that runs no HTML and loads nothing remote", async () => {
      const { path, pageId } = await startChat(app);
      const page = await app.open(app.owner, path);
      model.script(
        `## Found\n\n| Day | Work |\n|---|---|\n| Thursday | **Ship** |\n\n<img src="${catalog.url}/html"> ![Chart](${catalog.url}/pixel)\n\n[Run](javascript:alert(1)) [The plan](/p/${pageId})`,
      );
      await ask(page, "When is *it* <b>due</b>?");
      await turnIs(page, "completed");
      const answer = said(page, "Assistant");
      expect(await answer.getByRole("cell").allTextContents()).toEqual(["Thursday", "Ship"]);
      expect(await answer.locator("img, a[href^=javascript]").count()).toBe(0);
      expect(await answer.textContent()).toContain("<img src=");
      expect(catalog.requests).toEqual([]);
      await expectAccessible(page);
      await page.evaluate(() => Object.assign(window, { sameDocument: true }));
      await answer.getByRole("link", { name: "The plan" }).click();
      await page.waitForURL(`/p/${pageId}`);
      expect(await page.evaluate(() => "sameDocument" in window)).toBe(true);
    });

    test("a reload rejoins the stream, which is followed until the reader scrolls up", async () => {
      const page = await app.open(app.owner, (await startChat(app)).path, {
        viewport: { width: 900, height: 500 },
      });
      const rest = gate();
      model.script({ text: LONG.join("\n\n"), holdMidway: rest.opened });
      await ask(page, "Tell me all");
      await page.getByText("Paragraph 20 of").waitFor();
      await page.reload();
      await button(page, "Stop").waitFor();
      const top = async () => (await said(page, "Owner").boundingBox())?.y ?? 0;
      await expect.poll(top).toBeLessThan(0);
      await page.mouse.move(600, 200);
      await page.mouse.wheel(0, -5000);
      await expect.poll(top).toBeGreaterThan(0);
      await button(page, "Go to the latest").waitFor();
      rest.open();
      await turnIs(page, "completed");
      expect(await page.locator(".answer p").allTextContents()).toEqual(LONG);
      expect(await top()).toBeGreaterThan(0);
      await button(page, "Go to the latest").click();
      await expect.poll(top).toBeLessThan(-1000);
      expect(model.requests).toHaveLength(1);
    });

    test("Stop keeps what was said, and a failed turn can be retried", async () => {
      const page = await app.open(app.owner, (await startChat(app)).path);
      model.script(
        { text: LONG.join("\n\n"), holdMidway: gate().opened },
        { error: { status: 400, message: "No credit" } },
        "Here now.",
      );
      await ask(page, "Tell me all");
      await page.getByText("Paragraph 20 of").waitFor();
      await button(page, "Stop").click();
      await turnIs(page, "stopped");
      expect(await lastTurn(page).textContent()).toContain("Paragraph 20 of");
      await ask(page, "Try this");
      await lastTurn(page).getByText("No credit").waitFor();
      await button(lastTurn(page), "Retry").click();
      await lastTurn(page).getByText("Here now.").waitFor();
    });

    test("a draft outlasts a failed send and a reload, and a lost reply starts no second turn", async () => {
      const page = await app.open(app.owner, (await startChat(app)).path, { serviceWorkers: "block" });
      model.otherwise("Got it.");
      await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
      await composer(page).fill("First line");
      await page.keyboard.press("Shift+Enter");
      await page.keyboard.type("second");
      await page.keyboard.press("Enter");
      await page.getByRole("alert").getByText("Not sent").waitFor();
      await page.reload();
      expect(await composer(page).inputValue()).toBe("First line\nsecond");
      await button(page, "Send").click();
      await expect.poll(() => composer(page).inputValue()).toBe("");
      await ask(page, "Next");
      await turnIs(page, "completed");
      expect(await said(page, "Owner").count()).toBe(2);
    });

    test("the Enter that confirms an input method's candidate sends nothing", async () => {
      const page = await app.open(app.owner, (await startChat(app)).path);
      model.otherwise("好");
      await composer(page).focus();
      const ime = await page.context().newCDPSession(page);
      await ime.send("Input.imeSetComposition", { text: "nihao", selectionStart: 5, selectionEnd: 5 });
      await ime.send("Input.dispatchKeyEvent", {
        type: "rawKeyDown",
        key: "Enter",
        windowsVirtualKeyCode: 13,
      });
      await ime.send("Input.insertText", { text: "你好" });
      await page.keyboard.press("Enter");
      await turnIs(page, "completed");
      expect(await said(page, "Owner").locator("p").allTextContents()).toEqual(["你好"]);
    });

    test("the open page goes along until it is taken off, and undo says what it skipped", async () => {
      const { pageId, chatId } = await startChat(app, "We ship on Thursday.\n\nThe cost is low.\n");
      const page = await app.open(app.owner, `/p/${pageId}?beside=${chatId}`);
      const sent = async (text: string) => {
        const [request] = await Promise.all([page.waitForRequest("**/messages"), ask(page, text)]);
        await turnIs(page, "completed");
        return request.postDataJSON().pageContext;
      };
      const content = "We ship on Friday.\n\nThe cost is high.\n";
      model.script(
        call("read_page", { pageId }),
        call("update_page", { pageId, content }),
        "Changed.",
        "Hello.",
      );
      await button(page, "Include Plan").waitFor();
      expect(await sent("Update it")).toEqual({ pageId });
      await button(page, "Review changes to Plan").click();
      await expect
        .poll(() => page.getByRole("dialog").locator("ins").allTextContents())
        .toEqual([expect.stringContaining("Friday"), expect.stringContaining("high")]);
      await page.keyboard.press("Escape");

      await rewrite(app.owner, pageId, content.replace("Friday", "Monday"));
      await button(page, "Undo this turn").click();
      await page.getByText("Not everything was undone").waitFor();
      expect(await textOf(app.owner, pageId)).toBe("We ship on Monday.\n\nThe cost is low.\n");
      await button(page, "Include Plan").click();
      expect(await sent("Something else")).toBeUndefined();
    });

    test("a viewer reads, also far back, but cannot send", async () => {
      const { driveId, chatId, path } = await startChat(app);
      model.otherwise("Noted.");
      for (let n = 1; n <= 60; n++)
        await (
          await app.owner.api.fetch("POST /api/pages/{pageId}/messages", {
            pageId: chatId,
            content: `Question ${n}.`,
          })
        ).text();
      const page = await app.open(await invite(app.owner, "Viewer", { driveId, role: "viewer" }), path);
      await page.getByText("Question 60.").waitFor();
      expect(await composer(page).or(button(page, "Retry")).count()).toBe(0);
      const earlier = button(page, "Show earlier messages");
      do {
        await earlier.scrollIntoViewIfNeeded();
        const oldest = page.getByText((await said(page, "Owner").first().locator("p").textContent()) ?? "");
        const [shown, before] = [await said(page, "Owner").count(), await oldest.boundingBox()];
        await earlier.click();
        await expect.poll(() => said(page, "Owner").count()).toBeGreaterThan(shown);
        expect((await oldest.boundingBox())?.y).toBeCloseTo(before?.y ?? 0, -1);
      } while (await earlier.count());
      expect(await said(page, "Owner").count()).toBe(60);
    });
  },
  { env: () => model.env },
);

browserSuite("chat without a model", (app) => {
  test("a member is told whom to ask, and an admin connects one on the spot", async () => {
    const { editor, path } = await startChat(app);
    await (await app.open(editor, path)).getByText("Ask a workspace admin").waitFor();
    const page = await app.open(app.owner, path);
    await button(page, "Connect a model").click();
    await button(page.getByRole("listitem", { name: "Compatible server" }), "Connect").click();
    await page.getByLabel("Base URL").fill(model.url);
    await page.keyboard.press("Enter");
    await button(page, "Continue").click();
    model.script("Connected.");
    await ask(page, "Are you there?");
    await said(page, "Assistant").getByText("Connected.").waitFor();
  });
});
