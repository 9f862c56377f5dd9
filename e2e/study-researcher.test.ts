import { readFile } from "node:fs/promises";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { scriptedModel } from "../test/support/model.ts";
import { invite, newDrive } from "../test/support/people.ts";
import { exported, openWorkspace, participate, publishStudy } from "../test/support/study.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, expectAccessible } from "./support/shell.ts";
import { answer, press, say } from "./support/study.ts";

const model = await scriptedModel();

const SOURCE = `requireAuth: false
agents: [{ id: coach, model: small, system: Help. }]
pages:
  - id: ask
    onEnter: [{ type: randomize, stateKey: frame, conditions: [gain, loss], assignmentType: block }]
    survey: [{ id: drink, text: Drink, answer: radio, choices: [Tea, Café], required: false }]
    buttons: [{ text: Go, action: { type: next } }]
  - id: lobby
    components: [{ type: matchmaking, props: { timeoutSeconds: 600 } }]
  - id: write
    components:
      - { type: chat, id: c, props: { agents: [coach] } }
      - type: live-workspace
        props:
          mode: structured
          scope: group
          fields: [{ id: plan, label: Plan, type: textarea }, { id: price, label: Price, type: number }]
      - { type: timer, props: { duration: 600, action: { type: next } } }
  - { id: done, end: true, text: Thank you. }
`;

const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
const region = (scope: Page | Locator, name: string) => scope.getByRole("region", { name, exact: true });
const cells = (panel: Locator) => () =>
  panel
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));

async function downloaded(page: Page, name: string | RegExp) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name }).click(),
  ]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
}

async function copied(page: Page, control: Locator) {
  await control.click();
  return page.evaluate(() => navigator.clipboard.readText());
}

browserSuite(
  "a researcher's screens",
  (app) => {
    test("a draft is previewed by a pair, who outlast a change of tab and stay out of the data", async () => {
      model.otherwise("Noted.");
      const driveId = await newDrive(app.owner, "Previews");
      const { id } = await app.owner.api("POST /api/pages", {
        driveId,
        title: "Draft",
        type: "STUDY",
        content: SOURCE,
      });
      const page = await app.open(app.owner, `/p/${id}`);
      await tab(page, "Preview");
      const seats = [region(page, "Window 1"), region(page, "Window 2")];
      const [one, two] = seats.map((seat) => seat.frameLocator("iframe"));
      await answer(one, "Drink", "Tea");
      await press(one, "Go");
      await seats[0].getByText("lobby", { exact: true }).waitFor();
      await press(two, "Go");
      await button(seats[0], "Show state").click();
      await region(page, "State of Window 1").getByText("Tea").waitFor();
      await say(one, "Shall we?");
      await two.getByText("Noted.").waitFor();
      await two.getByRole("textbox", { name: "Message" }).fill("Not sent yet");
      await expectAccessible(page);

      await tab(page, "Monitor");
      await page.getByText("Nobody has started yet").waitFor();
      await page.getByRole("switch", { name: "Include test runs" }).click();
      await expect.poll(cells(region(page, "Pages"))).toContainEqual(["write", "2", "0", "0"]);
      await tab(page, "Preview");
      expect(await two.getByRole("textbox", { name: "Message" }).inputValue()).toBe("Not sent yet");
      await button(seats[0], "Skip wait").click();
      await one.getByText("Thank you.").waitFor();
      await seats[0].getByText("Completed").waitFor();
      expect(await exported(app.owner, id, "sessions")).toEqual([]);

      const append = async (text: string) => {
        await tab(page, "Design");
        await page.getByRole("textbox", { name: "Study YAML" }).focus();
        await page.keyboard.press("ControlOrMeta+End");
        await page.keyboard.insertText(text);
        await tab(page, "Preview");
      };
      await append("initialPageId: don");
      await page.getByRole("heading", { name: "Fix 1 error to preview" }).waitFor();
      await seats[0].waitFor({ state: "hidden" });
      await append("e");
      await page.getByText("The study has changed.").waitFor();
      await page.getByRole("combobox", { name: "Participants" }).selectOption("3");
      await region(page, "Window 3").frameLocator("iframe").getByText("Thank you.").waitFor();
    });

    test("the monitor follows a group as it forms, chats and writes, and replays the writing", async () => {
      const { id, configId } = await publishStudy(app.owner, SOURCE);
      const page = await app.open(app.owner, `/p/${id}`);
      await tab(page, "Monitor");
      await page.getByText("Nobody has started yet").waitFor();
      const first = await participate(app.server.url, configId);
      await first.click("Go");
      await expect.poll(cells(region(page, "Queues"))).toEqual([["default", "1", "1", expect.any(String)]]);
      await expect.poll(cells(region(page, "Conditions"))).toEqual([
        ["gain", "", "1"],
        ["loss", "", "0"],
      ]);
      const second = await participate(app.server.url, configId);
      await second.click("Go");
      await expect.poll(() => first.chats.has("c") && second.chats.has("c")).toBe(true);
      model.otherwise({ error: { status: 400, message: "No such model." } });
      await first.say("c", "Anyone there?").saved;
      await region(page, "Agents' errors").getByText("coach:").waitFor();
      await expect.poll(cells(region(page, "Pages"))).toContainEqual(["write", "2", "0", "0"]);
      await expectAccessible(page);

      await region(page, "Groups")
        .getByRole("button", { name: /^Group / })
        .click();
      const [chat, contents] = [region(page, "Chat"), region(page, "Contents")];
      await chat.getByText("Anyone there?").waitFor();
      model.otherwise("Start **small**.");
      await second.say("c", "<b>Here</b>").saved;
      await chat.getByText("<b>Here</b>").waitFor();
      await chat.getByText("Start small.").waitFor();
      const [mine, theirs] = [await openWorkspace(first), await openWorkspace(second)];
      const shows = (...values: string[]) =>
        expect.poll(() => contents.locator("dd").allTextContents()).toEqual(values);
      mine.doc.getText("field:plan").insert(0, "Sell tea");
      await shows("Sell tea", "Empty");
      await expect.poll(() => theirs.doc.getText("field:plan").length).toBe(8);
      theirs.doc.getText("field:plan").insert(5, "green ");
      await shows("Sell green tea", "Empty");
      theirs.doc.getMap("numbers").set("price", "12");
      await shows("Sell green tea", "12");

      await button(page, "Replay").click();
      const by = (name: string) => () => contents.getByTitle(name).allTextContents();
      await expect.poll(by("Participant 2")).toEqual(["green ", "12"]);
      await expect.poll(by("Participant 1")).toEqual(["Sell ", "tea"]);
      await expectAccessible(page);
      await page.getByRole("slider", { name: "Edits" }).fill("1");
      await shows("Sell tea", "Empty");
      await button(page, "Play").click();
      await shows("Sell green tea", "12");

      await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
      second.close();
      await expect.poll(cells(region(page, "Pages"))).toContainEqual(["write", "1", "1", "0"]);
      await page.getByRole("combobox", { name: "Status" }).selectOption("Away");
      await expect
        .poll(async () => (await cells(region(page, "Participants"))()).map(([name]) => name?.trim()))
        .toEqual([`Session ${second.id.slice(0, 6)}`]);
    });

    test("an editor downloads the data and deletes a participant, and a viewer has the YAML alone", async () => {
      const driveId = await newDrive(app.owner, "Results");
      const { id, configId } = await publishStudy(app.owner, SOURCE, { driveId });
      const person = await participate(app.server.url, configId, {
        PROLIFIC_PID: "P7",
        STUDY_ID: "S",
        SESSION_ID: "X",
      });
      person.draft("ask_survey", { drink: "Café" });
      await person.click("Go");
      await app.owner.api("POST /api/studies/{studyId}/test-runs", {
        studyId: id,
        kind: "preview",
        participants: 1,
      });
      const page = await app.open(app.owner, `/p/${id}`);
      await tab(page, "Data");
      expect((await downloaded(page, "Download all")).name).toBe(`${configId}-data.zip`);
      await page.getByLabel("Format").selectOption("CSV for Excel");
      expect((await downloaded(page, /^survey-responses/)).text).toMatch(/^\ufeff.*Café/s);
      await page.getByLabel("Format").selectOption("JSON");
      expect(JSON.parse((await downloaded(page, /^sessions/)).text)).toHaveLength(1);
      await page.getByLabel("Include test runs").check();
      expect(JSON.parse((await downloaded(page, /^sessions/)).text)).toHaveLength(2);

      await page.getByLabel("Session id or Prolific id").fill("P");
      await button(page, "Delete…").click();
      await page.getByText("Nobody in this study has that id.").waitFor();
      await expectAccessible(page);
      await page.getByLabel("Session id or Prolific id").fill(" P7 ");
      await button(page, "Delete…").click();
      await page
        .getByRole("dialog", { name: "Delete the data of P7?" })
        .getByText("This deletes 1 session")
        .waitFor();
      await button(page, "Delete for good").click();
      await page.getByText("Deleted 1 session").waitFor();
      expect(await exported(app.owner, id, "sessions")).toEqual([]);

      const reading = await app.open(
        await invite(app.owner, "Viewer", { driveId, role: "viewer" }),
        `/p/${id}`,
      );
      await expect.poll(() => reading.getByRole("tab").allTextContents()).toEqual(["Design"]);
    });

    test("uploaded media shows to a participant through its copied YAML, until it is made private", async () => {
      const { id } = await publishStudy(app.owner, SOURCE);
      const page = await app.open(app.owner, `/p/${id}`, { permissions: ["clipboard-read"] });
      await tab(page, "Media");
      const [chooser] = await Promise.all([
        page.waitForEvent("filechooser"),
        button(page, "Upload media").click(),
      ]);
      const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><circle cx="15" cy="15" r="12" fill="teal"/><script>document.documentElement.id = "ran"</script></svg>`;
      await chooser.setFiles({ name: "dot, teal.svg", mimeType: "image/svg+xml", buffer: Buffer.from(svg) });
      const url = await copied(page, button(page, "Copy address"));
      const yaml = await copied(page, button(page, "Copy YAML"));
      await expectAccessible(page);

      const { configId } = await publishStudy(
        app.owner,
        `requireAuth: false\npages:\n  - id: look\n    components:\n      ${yaml}\n`,
      );
      const stranger = await app.open(null, `/s/${configId}`);
      const image = stranger.getByRole("img", { name: "dot, teal" });
      await expect.poll(() => image.evaluate((each: HTMLImageElement) => each.naturalWidth)).toBe(30);
      await stranger.goto(url);
      expect(await stranger.locator("svg").getAttribute("id")).toBe(null);

      await button(page, "More for dot, teal.svg").click();
      await choose(page, "Make private");
      await button(page, "Make public").waitFor();
      expect((await fetch(url)).status).toBe(404);
    });
  },
  { env: () => model.env },
);
