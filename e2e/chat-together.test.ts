import { expect, test } from "vitest";
import { newAgent } from "../test/support/chat.ts";
import { call, gate, scriptedModel } from "../test/support/model.ts";
import { invite, newDocument } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { ask, composer, lastTurn, said, startChat, turnIs } from "./support/chat.ts";
import { button, expectAccessible, row } from "./support/shell.ts";

const model = await scriptedModel();

browserSuite(
  "a shared chat",
  (app) => {
    async function together() {
      const chat = await startChat(app);
      const [mine, theirs] = [await app.open(app.owner, chat.path), await app.open(chat.editor, chat.path)];
      await Promise.all([mine, theirs].map((page) => page.getByText("This agent knows").waitFor()));
      return { ...chat, mine, theirs };
    }

    test("both see typing, tools and tokens, and a message sent during a run is answered next", async () => {
      const { mine, theirs, pageId } = await together();
      const rest = gate();
      model.script(
        call("read_page", { pageId }),
        { text: "It ships on Thursday. ".repeat(10), holdMidway: rest.opened },
        "You too.",
      );
      await ask(mine, "When?");
      await theirs.getByText("Read Plan").waitFor();
      await theirs.getByText("It ships on Thursday.").waitFor();
      await composer(theirs).fill("Tha");
      await mine.getByText("Editor is typing").waitFor();
      await ask(theirs, "Thanks");
      await turnIs(mine, "queued");
      rest.open();
      for (const page of [mine, theirs]) {
        await lastTurn(page).getByText("You too.").waitFor();
        const names = await page
          .getByRole("article")
          .evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
        expect(names).toEqual(["Owner", "Assistant", "Editor", "Assistant"]);
        await page
          .getByRole("list", { name: "Pages used" })
          .first()
          .getByRole("link", { name: "Plan" })
          .waitFor();
        await page.getByText("220 tokens").waitFor();
      }
    });

    test("a confirm card is the asker's, names the page, and survives a reload and a restart", async () => {
      const { mine, theirs, pageId } = await together();
      model.script(call("trash", { pageId }), "Left alone.", call("trash", { pageId }), "Trashed.");
      const card = mine.getByRole("region", { name: "Allow this action?" });
      await ask(mine, "Trash the plan");
      await button(card, "Decline").click();
      await mine.getByText("Left alone.").waitFor();
      await ask(mine, "Really, trash it");
      await theirs.getByText("Waiting for Owner to confirm").waitFor();
      expect(await button(theirs, "Allow").count()).toBe(0);
      await app.server.stop();
      await app.server.start();
      await mine.reload();
      expect(await card.textContent()).toContain("Plan");
      await expectAccessible(mine);
      await button(card, "Allow").click();
      await theirs.getByText("Trashed.", { exact: true }).waitFor();
      await expect(app.owner.api("GET /api/pages/{pageId}", { pageId })).rejects.toMatchObject({
        status: 404,
      });
      await button(theirs, "Undo this turn").click();
      await mine.getByText("Undone by Editor").waitFor();
      // Other tests' drives have a Plan too.
      await row(mine, "Plan")
        .and(mine.locator(`[data-row="${pageId}"]`))
        .waitFor();
    });

    test("a restricted page needs the asker's approval, and a later reader gets a placeholder", async () => {
      const { mine, theirs, driveId, path } = await together();
      const { pageId } = await newDocument(app.owner, driveId, "The offer is 120.", { title: "Offer" });
      await app.owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true, grants: [] });
      model.script(call("search", { query: "offer" }), call("read_page", { pageId }), "It is 120.");
      await ask(mine, "How much?");
      await mine.getByText("Only you see this.").waitFor();
      await theirs.getByText("Waiting for Owner to confirm").waitFor();
      expect(await theirs.getByRole("log").textContent()).not.toMatch(/Offer|Only you/);
      await button(mine.getByRole("region", { name: "Share restricted content?" }), "Allow").click();
      await theirs.getByText("It is 120.").waitFor();
      const later = await app.open(await invite(app.owner, "Viewer", { driveId, role: "viewer" }), path);
      await later.getByText("This answer is hidden").waitFor();
      expect(await later.getByRole("log").textContent()).not.toContain("120.");
    });

    test("a consultation shows nested under its call", async () => {
      const { mine, theirs, driveId, pageId } = await together();
      const agentId = await newAgent(app.owner, driveId, { title: "Analyst" });
      model.script(
        call("ask_agent", { agentId, question: "Which day?" }),
        call("read_page", { pageId }),
        "Thursday, I read.",
        "The analyst knows.",
      );
      await ask(mine, "Ask the analyst");
      await theirs.getByText("The analyst knows.").waitFor();
      await theirs.getByText("Asked Analyst").waitFor();
      expect(await theirs.getByRole("blockquote").textContent()).toBe("Which day?Read PlanThursday, I read.");
    });

    test("the tasks that an agent adds are named as it works", async () => {
      const { mine, theirs, driveId } = await together();
      const list = await app.owner.api("POST /api/pages", { driveId, type: "TASK_LIST", title: "Launch" });
      model.script(call("update_task", { pageId: list.id, title: "Book a room" }), "Listed.");
      await ask(mine, "Note the room");
      await theirs.getByText("Added “Book a room” to Launch").waitFor();
    });

    test("a page is mentioned by keyboard, and a fresh thread keeps the old one", async () => {
      const { mine, theirs, driveId } = await together();
      const { pageId } = await newDocument(app.owner, driveId, "Three stops.", {
        title: "Itinerary [draft]",
      });
      model.otherwise("Seen.");
      await composer(mine).pressSequentially("Check @itin");
      await mine.getByRole("option", { name: "Itinerary" }).waitFor();
      await expectAccessible(mine);
      await mine.keyboard.press("Enter");
      await mine.keyboard.type("please");
      expect(await composer(mine).inputValue()).toBe("Check @Itinerary [draft] please");
      await mine.keyboard.press("Enter");
      expect(
        await said(theirs, "Owner").getByRole("link", { name: "@Itinerary [draft]" }).getAttribute("href"),
      ).toBe(`/p/${pageId}`);
      await turnIs(mine, "completed");
      expect(model.requests[0]?.raw).toContain("Three stops.");

      await button(mine, "New thread").click();
      await theirs.getByText("This agent knows").waitFor();
      await ask(theirs, "A new subject");
      await turnIs(theirs, "completed");
      expect(model.requests[1]?.raw).not.toContain("Seen.");
      await button(mine, "Threads").click();
      await mine.getByRole("button", { name: /^Check/ }).click();
      await said(mine, "Owner").getByText("please").waitFor();
      expect(await composer(mine).count()).toBe(0);
      await button(mine, "Go to the current thread").click();
      await said(mine, "Editor").getByText("A new subject").waitFor();
    });
  },
  { env: () => model.env },
);
