import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { picture, upload } from "../test/support/indexing.ts";
import { call, gate, scriptedModel } from "../test/support/model.ts";
import { CHATS, exchange, newChat, panelScript } from "../test/support/panel.ts";
import { invite, newDocument, newDrive } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { ask, composer, lastTurn, turnIs } from "./support/chat.ts";
import { pick } from "./support/library.ts";
import { openPanel, panel, pill, startLibrary } from "./support/panel.ts";
import { button, choose, expectAccessible } from "./support/shell.ts";

const model = await scriptedModel();
const agent = panelScript(model);

browserSuite(
  "the agent panel",
  (app) => {
    test("a folder is uploaded, asked about and saved as a page, which shows a file that comes later", async () => {
      const { member, bucketId } = await startLibrary(app);
      const root = mkdtempSync(join(tmpdir(), "coterie-panel-"));
      onTestFinished(() => rmSync(root, { recursive: true }));
      const folder = join(root, "Trip");
      mkdirSync(folder);
      await picture(1).toFile(join(folder, "sunset-beach.png"));
      await picture(2).toFile(join(folder, "sunset-hills.png"));
      writeFileSync(join(folder, "tickets.txt"), "Two seats.");
      const page = await app.open(member, `/d/${bucketId}`);
      await button(page, "Upload").click();
      const [chooser] = await Promise.all([
        page.waitForEvent("filechooser"),
        page.getByRole("menuitem", { name: /folder/i }).click(),
      ]);
      await chooser.setFiles(folder);
      await expect
        .poll(async () => (await member.api("GET /api/buckets/{bucketId}/files", { bucketId })).total)
        .toBe(3);

      await openPanel(page);
      agent.script(call("list_files", { query: "sunset" }), "There are two.", "The beach is.");
      await ask(page, "Find the sunsets");
      await turnIs(page, "completed");
      const strip = page.getByRole("region", { name: "Results for sunset" });
      expect(await strip.getByRole("link").count()).toBe(2);
      await panel(page).getByRole("heading", { name: "A good name" }).waitFor();
      await ask(page, "Which of those is best for print?");
      await lastTurn(page).getByText("The beach is.").waitFor();
      expect(agent.requests().at(-1)?.question).toContain("/Trip/sunset-hills.png");
      await expectAccessible(page);

      await button(strip, "Save as page").click();
      const main = page.locator("[data-pane=main]");
      await main.getByRole("link", { name: "sunset-beach.png" }).waitFor();
      await page.getByRole("navigation", { name: "Location" }).getByText("Your Pages").waitFor();
      await upload(member, bucketId, "Trip/sunset-city.png", await picture(3).png().toBuffer());
      await main.getByRole("link", { name: "sunset-city.png" }).waitFor();
    });

    test("on a phone, neither the uploads nor a toast cover the composer or each other", async () => {
      const { member, bucketId } = await startLibrary(app);
      const page = await app.open(member, `/d/${bucketId}`, { viewport: { width: 390, height: 780 } });
      const [chooser] = await Promise.all([
        page.waitForEvent("filechooser"),
        button(page, "Upload files").click(),
      ]);
      await chooser.setFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("One") });
      await page.getByRole("heading", { name: "Uploaded 1 file" }).waitFor();
      await pick(page, "a.txt");
      // On a slow machine the toast would go before it is measured.
      await page.evaluate(() => {
        const later = window.setTimeout;
        Object.assign(window, {
          setTimeout: (act: () => void, ms = 0) => later(act, ms >= 10_000 ? 600_000 : ms),
        });
      });
      await button(page, "Move to trash").click();
      const toast = page.getByRole("status").filter({ hasText: "to the trash" });
      await toast.waitFor();
      await openPanel(page);
      const downwards = [toast, composer(page), page.getByRole("region", { name: "Uploads" })];
      const edges = async () =>
        (await Promise.all(downwards.map((each) => each.boundingBox()))).flatMap((box) =>
          box ? [box.y, box.y + box.height] : [Number.NaN],
        );
      await expect
        .poll(async () => (await edges()).every((y, at, all) => y >= (all[at - 1] ?? 0)))
        .toBe(true);
    });

    test("trashing waits for a card, which a pill tells of on another device too", async () => {
      const { member, bucketId } = await startLibrary(app);
      const fileId = await upload(member, bucketId, "old.txt", "Old.");
      const left = async () => (await member.api("GET /api/buckets/{bucketId}/files", { bucketId })).total;
      const page = await app.open(member, `/d/${bucketId}`);
      await openPanel(page);
      const trash = call("trash_files", { fileIds: [fileId] });
      agent.script(trash, "It stays.");
      await ask(page, "Trash the old file");
      await page.getByRole("region", { name: "Allow this action?" }).getByText("old.txt").waitFor();
      await expectAccessible(page);
      await button(page, "Decline").click();
      await turnIs(page, "completed");
      expect(await left()).toBe(1);

      const [thinking, answering] = [gate(), gate()];
      agent.script(
        () => thinking.opened.then(() => trash),
        () => answering.opened.then(() => "It is gone."),
      );
      await ask(page, "Do trash it");
      await composer(page).press("Escape");
      await pill(page, "A good name").getByRole("img", { name: "Working" }).waitFor();
      thinking.open();
      await pill(page, "A good name").getByRole("img", { name: "Needs confirmation" }).waitFor();

      const phone = await app.open(member, "/", {
        viewport: { width: 390, height: 780 },
        colorScheme: "dark",
      });
      await pill(phone, "A good name").getByRole("img", { name: "Needs confirmation" }).click();
      await button(phone, "Allow").waitFor();
      await expectAccessible(phone);
      await button(phone, "Allow").click();
      await button(phone, "Minimize").click();
      await expect.poll(left).toBe(0);
      await pill(page, "A good name").getByRole("img", { name: "Working" }).waitFor();
      answering.open();
      await pill(page, "A good name").getByRole("img", { name: "Done" }).click();
      await page.getByText("It is gone.").waitFor();
      await pill(phone, "A good name").getByRole("img").waitFor({ state: "detached" });
    });

    test("mentions, the selection and a pasted image go with a message", async () => {
      const { member, bucketId } = await startLibrary(app);
      await upload(member, bucketId, "budget.txt", "Ten.");
      const { pageId } = await newDocument(member, bucketId, "Ship on Friday.");
      const page = await app.open(member, `/p/${pageId}`);
      await page
        .getByRole("textbox", { name: "Document" })
        .and(page.locator("[contenteditable=true]"))
        .click();
      await page.keyboard.press("ControlOrMeta+a");
      await openPanel(page);
      await button(page, "Include Selection").waitFor();
      for (const [typed, name] of [
        ["@budg", "budget.txt"],
        ["@own", "Owner"],
      ] as const) {
        await composer(page).pressSequentially(typed);
        await page.getByRole("option", { name, selected: true }).waitFor();
        await expect.poll(() => page.getByRole("option").count()).toBe(1);
        await page.keyboard.press("Enter");
      }
      await composer(page).evaluate(
        (field, bytes) => {
          const clipboardData = new DataTransfer();
          clipboardData.items.add(new File([new Uint8Array(bytes)], "sketch.png", { type: "image/png" }));
          field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        },
        [...(await picture().png().toBuffer())],
      );
      await button(page, "Remove sketch.png").waitFor();
      await expectAccessible(page);
      await button(page, "Send").click();
      await turnIs(page, "completed");
      await lastTurn(page).getByRole("img", { name: "sketch.png" }).waitFor();
      for (const text of [
        "/budget.txt",
        '"name":"Owner"',
        '"selection":"Ship on Friday."',
        '[Image "sketch.png"]',
      ])
        expect(agent.requests()[0]?.question).toContain(text);

      await button(page, "Include Notes").click();
      await ask(page, "And without?");
      await turnIs(page, "completed");
      expect(agent.requests()[1]?.question).not.toContain("has open");
    });

    test("history is searched, opened, renamed and deleted by keyboard, and many tabs stay live", async () => {
      const { member, bucketId } = await startLibrary(app);
      const { workspaceId } = member;
      for (const title of ["Invoices", "Holidays"])
        await exchange(member, await newChat(member, bucketId, title), `About ${title} in Lisbon`);
      const page = await app.open(member, `/d/${bucketId}`);
      await button(page, "Agent history").press("Enter");
      await expect
        .poll(() => page.getByRole("list", { name: "Conversations" }).getByRole("listitem").count())
        .toBe(2);
      await expectAccessible(page);
      await page.getByRole("searchbox", { name: "Search conversations" }).fill("lisbon invoice");
      await page.getByRole("dialog").getByText("Holidays").waitFor({ state: "detached" });
      await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Enter");
      await composer(page).and(page.locator(":focus")).waitFor();
      await expect
        .poll(async () => (await member.api(`GET ${CHATS}`, { workspaceId, docked: true })).items)
        .toHaveLength(1);

      // Each tab has two streams, and a browser only six connections to a host.
      for (let tabs = 1; tabs < 4; tabs++) {
        const tab = await page.context().newPage();
        await tab.goto("/settings");
        await tab.getByText("About Invoices in Lisbon").waitFor();
      }
      await page.bringToFront();
      await ask(page, "Still there?");
      // Tabs share a draft, so until it is stored the message is in each one's composer too.
      for (const tab of page.context().pages()) {
        await lastTurn(tab).getByRole("article").first().getByText("Still there?").waitFor();
        await expect.poll(() => composer(tab).inputValue()).toBe("");
      }

      await button(page, "Conversation actions").press("Enter");
      await choose(page, "Rename");
      await page.getByRole("dialog").getByLabel("Name").fill("Bills");
      await page.keyboard.press("Enter");
      await pill(page, "Bills").waitFor();
      await button(page, "Close conversation").press("Enter");
      await pill(page, "Bills").waitFor({ state: "detached" });
      await button(page, "Agent history").press("Enter");
      await button(page, "Actions for Bills").press("Enter");
      await choose(page, "Delete");
      await button(page, "Delete").press("Enter");
      await expect
        .poll(async () => (await member.api(`GET ${CHATS}`, { workspaceId })).items)
        .toMatchObject([{ title: "Holidays" }]);
    });

    test("a drive's admin turns the agent on from the panel, and a workspace admin limits who has it", async () => {
      const member = await invite(app.owner, "Limited");
      const page = await app.open(member, `/d/${await newDrive(member, "Archive")}`);
      await button(page, "Agent").waitFor();
      await page.keyboard.press("ControlOrMeta+j");
      await panel(page).getByText("Intelligence and the agent are off in Archive.").waitFor();
      await button(panel(page), "Turn on").click();
      await ask(page, "Hello");
      await turnIs(page, "completed");

      const settings = await app.open(app.owner, "/settings/members");
      await settings.getByRole("switch", { name: "Only chosen members" }).click();
      await page.getByRole("region", { name: "Agent bar" }).waitFor({ state: "detached" });
      await expectAccessible(settings);
      await settings.getByRole("checkbox", { name: "Limited" }).click();
      await button(page, "Agent").waitFor();
      await app.owner.api("PUT /api/workspace/{workspaceId}/agent/access", {
        workspaceId: member.workspaceId,
        memberIds: null,
      });
    });
  },
  { env: () => model.env },
);
