import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, gate, scriptedModel } from "../test/support/model.ts";
import { exported, publishStudy } from "../test/support/study.ts";
import { browserSuite } from "./support/browser.ts";
import { expectAccessible } from "./support/shell.ts";
import { answer, press, say } from "./support/study.ts";

const model = await scriptedModel();
const PHONE = { viewport: { width: 375, height: 700 } };

browserSuite(
  "the example studies, from link to exported file",
  (app) => {
    const publish = (name) =>
      publishStudy(app.owner, readFileSync(new URL(`../examples/${name}.yaml`, import.meta.url), "utf8"));
    async function join({ configId }, query = "", options = {}) {
      const page = await app.open(null, `/s/${configId}${query}`, options);
      await press(page, "I agree to take part");
      return page;
    }
    async function finish(page) {
      await press(page, "Finish");
      await page.getByRole("heading", { name: "Thank you" }).waitFor();
    }

    test("a negotiation, in which the agent's terms merge with typing", async () => {
      const study = await publish("negotiation");
      const thinking = gate();
      const terms = "Item: touring bicycle, three years old\nPrice: $350\nExtras: none\n";
      model.script(
        "It is yours for **$450**. ![](http://127.0.0.1:9/leak)",
        () => thinking.opened.then(() => call("write_workspace", { content: terms })),
        { text: "Deal.", ...call("end_chat", { deal_reached: true, agreed_price: 350 }) },
        "Goodbye.",
      );
      const page = await join(study, "?PROLIFIC_PID=p1&STUDY_ID=s1&SESSION_ID=x1");
      await page.getByRole("log").getByText("$450").waitFor();
      expect(await page.getByRole("log").locator("img").count()).toBe(0);
      await say(page, "I offer 350");
      await expect.poll(() => model.requests).toHaveLength(2);
      const workspace = page.getByRole("textbox", { name: "Workspace" });
      await workspace.click();
      await page.keyboard.press("ControlOrMeta+End");
      await page.keyboard.type("Pickup: Friday");
      thinking.open();
      await page.getByText("Goodbye.").waitFor();
      await page.getByText("This chat has ended.").waitFor();
      await workspace.getByText("Price: $350").waitFor();
      await expectAccessible(page);
      await page.keyboard.type(" at 5");
      await press(page, "Continue");

      await answer(page, "I am satisfied", "Somewhat agree");
      await page.getByRole("textbox", { name: /lowest price/ }).fill("1,000");
      await press(page, "Finish");
      await page.getByText("Enter a number without commas").waitFor();
      await expectAccessible(page);
      await page.reload();
      await page.getByRole("textbox", { name: /lowest price/ }).fill("320");
      await page.getByRole("textbox", { name: /go about it/ }).fill("=1+1");
      await finish(page);

      const style = /manner is (\w+)/.exec(model.requests[0].system)?.[1];
      const answers = { satisfied: "5", lowest_price: 320, strategy: "=1+1" };
      const [session] = await exported(app.owner, study.id, "sessions");
      expect(session).toMatchObject({
        status: "completed",
        prolific: { prolificPid: "p1" },
        session_state: { ...answers, style, deal_reached: true, agreed_price: 350 },
      });
      expect(await exported(app.owner, study.id, "survey-responses")).toMatchObject([{ data: answers }]);
      expect(await exported(app.owner, study.id, "workspace-documents")).toMatchObject([
        {
          groupId: `${session.sessionId}:negotiate`,
          content: `${terms}Pickup: Friday at 5`,
          updatedBy: session.sessionId,
        },
      ]);
      expect(
        (await exported(app.owner, study.id, "chat-messages")).slice(1).map((row) => row.content),
      ).toEqual(["I offer 350", "Deal.\n\nGoodbye."]);
    });

    test("a structured evaluation on a phone, where a bad number shows as bad", async () => {
      const study = await publish("evaluation");
      model.script(call("write_workspace", { fields: { recommendation: "Fund it" } }), "Done.");
      const page = await join(study, "", { ...PHONE, colorScheme: "dark" });
      const score = page.getByRole("textbox", { name: "Score from 1 to 10" });
      await score.fill("seven");
      await page.getByText("Enter a number.").waitFor();
      await page.getByRole("textbox", { name: "Strengths and weaknesses" }).click();
      await page.keyboard.type("Cheap.\nThin poll.");
      await say(page, "Recommend something");
      await page.getByRole("textbox", { name: "Recommendation" }).getByText("Fund it").waitFor();
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
      await score.fill("7.5");
      await press(page, "Submit review");
      await answer(page, "I am confident", "Strongly agree");
      await answer(page, "Who decided", "Mostly me");
      await finish(page);
      expect(await exported(app.owner, study.id, "workspace-documents")).toMatchObject([
        {
          mode: "structured",
          fields: { score: 7.5, reasoning: "Cheap.\nThin poll.", recommendation: "Fund it" },
        },
      ]);
      expect((await exported(app.owner, study.id, "sessions"))[0].session_state).toMatchObject({
        confident: "5",
        decided_by: "self",
      });
    });

    test("group writing, through a reload and a server's restart", async () => {
      const study = await publish("group-writing");
      const first = await join(study);
      await first.getByText("Waiting for a partner").waitFor();
      await expectAccessible(first);
      await first.reload();
      const pages = [first, await join(study)];
      const notice = (page) => page.getByRole("textbox", { name: "Shared workspace" });
      for (const [index, page] of pages.entries()) {
        await notice(page).click();
        await page.keyboard.press(["ControlOrMeta+Home", "ControlOrMeta+End"][index]);
      }
      await Promise.all(
        pages.map((page, index) => page.keyboard.type(["Come along! ", "Bring gloves."][index])),
      );
      await first.locator(".md-peer-caret", { hasText: "Participant 2" }).waitFor();
      await say(pages[1], "Done?");
      await first.getByRole("log").getByText("Done?").waitFor();
      await expectAccessible(first);

      await app.server.stop("SIGKILL");
      await notice(pages[1]).click();
      await pages[1].keyboard.press("ControlOrMeta+End");
      await pages[1].keyboard.type(" Thanks.");
      await press(pages[1], "We have finished");
      await app.server.start();
      await notice(first).getByText("Thanks.").waitFor();
      await press(first, "We have finished");
      for (const page of pages) {
        await answer(page, "worked well", "Neutral");
        await page.getByRole("textbox", { name: /percentage/ }).fill("50");
        await finish(page);
      }
      const members = await exported(app.owner, study.id, "groups");
      const { groupId } = members[0];
      expect(members).toMatchObject([1, 2].map(() => ({ groupId, poolId: "pairs", treatment: "families" })));
      expect(await exported(app.owner, study.id, "workspace-documents")).toMatchObject([
        { groupId, content: "Come along! Park clean-up, Saturday at 10\n\nBring gloves. Thanks." },
      ]);
      const edits = await exported(app.owner, study.id, "workspace-edits");
      const typedBy = ({ sessionId }) =>
        edits
          .filter(({ author }) => author === sessionId)
          .map(({ inserted }) => inserted)
          .join("");
      expect(members.map(typedBy)).toEqual(["Come along! ", "Bring gloves. Thanks."]);
    });

    test("notes that only the agent writes", async () => {
      const study = await publish("agent-workspace");
      const content = "Notes on your commute\n\n- By **bus**\n";
      model.script("How do you travel?", call("write_workspace", { content }), "How long?");
      const page = await join(study);
      await page.getByRole("log").getByText("How do you travel?").waitFor();
      await say(page, "By bus");
      const notes = page.getByRole("region", { name: "Workspace" });
      await notes.getByRole("listitem").getByText("bus").waitFor();
      expect(await notes.getByRole("textbox").count()).toBe(0);
      await press(page, "Continue");
      await answer(page, "what I meant", "Strongly disagree");
      await finish(page);
      expect(await exported(app.owner, study.id, "workspace-documents")).toMatchObject([
        { content, updatedBy: "agent:interviewer" },
      ]);
      expect((await exported(app.owner, study.id, "survey-responses"))[0].data).toEqual({
        accurate: "1",
        missed: "",
      });
    });
  },
  { env: () => model.env },
);
