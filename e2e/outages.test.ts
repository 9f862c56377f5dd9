import { afterAll, afterEach, expect, test } from "vitest";
import { OUTAGES } from "../src/shared/outages.ts";
import { suiteNeeding } from "../test/needs.ts";
import { NO_DISK, smallDisk } from "../test/support/disk.ts";
import { scriptedModel } from "../test/support/model.ts";
import { newDocument } from "../test/support/people.ts";
import { relayTo } from "../test/support/relay.ts";
import { freshStorage } from "../test/support/storage.ts";
import { type App, browserSuite } from "./support/browser.ts";
import { composer, startChat, turnIs } from "./support/chat.ts";
import { caretAt, expectStatus, startDocument } from "./support/editor.ts";
import { item } from "./support/library.ts";
import { button, choose } from "./support/shell.ts";

const model = await scriptedModel();
const env = { ...model.env, COTERIE_LOG_LEVEL: "silent" };
const disk = smallDisk();

/** Typing, a message and an upload each say what is wrong, and none is lost. */
async function rideOut(app: App, message: string, fault: { begin(): void; end(): void }) {
  const { page: editor, driveId, expectText } = await startDocument(app, "Before.");
  const chat = await app.open(app.owner, (await startChat(app)).path);
  await composer(chat).fill("Still there?");
  const library = await app.open(app.owner, `/d/${driveId}`);
  await button(library, "Upload").first().click();
  const [picker] = await Promise.all([library.waitForEvent("filechooser"), choose(library, "Upload files")]);

  fault.begin();
  await caretAt(editor, "end");
  await editor.keyboard.type(" Meanwhile.");
  await editor.getByRole("alert").getByText(message).waitFor();
  await expectStatus(editor, "Not saved yet");
  await composer(chat).press("Enter");
  await chat.getByRole("alert").getByText(`Not sent. ${message}`).waitFor();
  await picker.setFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
  const tray = library.getByRole("region", { name: "Uploads" });
  await tray.getByText(message).waitFor();

  fault.end();
  await expectStatus(editor, "Saved");
  await expectText("Before. Meanwhile.");
  expect(await editor.getByText(message).count()).toBe(0);
  await tray.getByText("Uploaded 1 file").waitFor();
  model.script("Yes.");
  await expect.poll(() => composer(chat).inputValue()).toBe("Still there?");
  await composer(chat).press("Enter");
  await turnIs(chat, "completed");
}

suiteNeeding(disk, NO_DISK, "on a small disk", () => {
  afterEach(disk.free);
  browserSuite(
    "a full disk",
    (app) =>
      test("is explained, and ridden out", () =>
        rideOut(app, OUTAGES.disk_full, { begin: disk.fill, end: disk.free })),
    { env: () => env, within: disk.holding },
  );
});

suiteNeeding(process.env.TEST_POSTGRES_URL, "Set TEST_POSTGRES_URL.", "on PostgreSQL", async () => {
  const storage = await freshStorage("postgres");
  const relay = await relayTo(storage.env.DATABASE_URL);
  afterAll(() => relay.close().then(storage.remove));
  afterEach(relay.restore);
  browserSuite(
    "a database outage",
    (app) => {
      test("signs nobody out, and what failed to load comes by itself", async () => {
        const { page, driveId } = await startDocument(app, "Before.");
        await newDocument(app.owner, driveId, "", { title: "Agenda" });
        await page.goto(`/d/${driveId}/trash`);
        await page.getByRole("navigation", { name: "Workspace" }).waitFor();
        relay.cut();
        await page.goto(`/d/${driveId}`);
        await page.getByText(OUTAGES.database_down).first().waitFor();
        relay.restore();
        await item(page, "Agenda").waitFor();
        await expect.poll(() => page.getByText(OUTAGES.database_down).count()).toBe(0);
      });
    },
    { env: () => ({ ...env, DATABASE_URL: relay.url }) },
  );
});
