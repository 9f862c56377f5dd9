import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { newDrive, textOf } from "../test/support/people.ts";
import { downloadedHash, writeNoise } from "../test/support/resumed-upload.ts";
import { temporaryFolders, writeFiles } from "../test/support/uploads.ts";
import { browserSuite } from "./support/browser.ts";
import { caretAt, editorOf, startDocument } from "./support/editor.ts";
import { button, choose, expectAccessible, heading } from "./support/shell.ts";

const newFolder = temporaryFolders();
const trayOf = (page: Page) => page.getByRole("region", { name: "Uploads" });

async function pick(page: Page, item: string, paths: string | string[]) {
  await button(page, "Upload").first().click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose(page, item)]);
  await chooser.setFiles(paths);
}

/** Drags real files and folders in from outside the browser. */
async function drop(page: Page, target: ReturnType<Page["locator"]>, files: string[]) {
  await target.waitFor();
  const { x = 0, y = 0, width = 0, height = 0 } = (await target.boundingBox()) ?? {};
  const session = await page.context().newCDPSession(page);
  const drag = {
    x: x + width / 2,
    y: y + Math.min(height / 2, 200),
    data: { items: [], files, dragOperationsMask: 1 },
  };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await session.send("Input.dispatchDragEvent", { type, ...drag });
}

browserSuite("uploads and sources", (app) => {
  const lookUp = async (driveId: string, ...paths: string[]) =>
    (await app.owner.api("POST /api/drives/{driveId}/file-lookups", { driveId, paths })).files;

  test("a dropped folder arrives without its hidden files, and a failed file can be retried", async () => {
    const driveId = await newDrive(app.owner);
    const page = await app.open(app.owner, `/d/${driveId}`);
    const refusal = { status: 403, json: { error: { code: "forbidden", message: "Refused by a proxy." } } };
    await page.route("**/files/Shared/a.txt?*", (route) => route.fulfill(refusal), { times: 1 });
    await button(page, "Upload").first().waitFor();
    await drop(page, page.locator("[data-drop-zone]"), [
      newFolder({ "a.txt": "one", "In/b.txt": "three", ".env": "x" }),
    ]);
    await page.getByText("Left out 1 hidden item").waitFor();
    await heading(page, "1 upload failed").waitFor();
    await trayOf(page).getByText("Refused by a proxy.").waitFor();
    await expectAccessible(page);
    await button(trayOf(page), "Retry").click();
    await heading(page, "Uploaded 2 files").waitFor();
    expect(await lookUp(driveId, "Shared/a.txt", "Shared/In/b.txt", "Shared/.env")).toMatchObject([
      { size: 3 },
      { size: 5 },
      null,
    ]);
  });

  test("a large file is paused, resumed on another screen, and arrives intact; another is cancelled", async () => {
    const driveId = await newDrive(app.owner);
    const folder = newFolder();
    const sha256 = await writeNoise(join(folder, "kept.bin"), 33);
    await writeNoise(join(folder, "cancelled.bin"), 33);
    const page = await app.open(app.owner, `/d/${driveId}`);
    let holding = true;
    const offsets: string[] = [];
    await page.route("**/api/uploads/*", (route) => {
      const offset = route.request().headers()["upload-offset"];
      if (offset) offsets.push(offset);
      if (!holding || offset === "0") return route.continue();
    });
    await pick(page, "Upload files", [join(folder, "kept.bin"), join(folder, "cancelled.bin")]);
    await expect.poll(() => offsets.length, { timeout: 60_000 }).toBe(4);
    await button(page, "Pause all").click();
    await heading(page, "Uploads paused").waitFor();
    await button(page, "Show the list").click();
    holding = false;
    await page.getByRole("treeitem", { name: "Your Pages", exact: true }).click();
    await page.waitForURL((url) => !url.pathname.includes(driveId));
    await button(trayOf(page).getByRole("listitem").filter({ hasText: "cancelled.bin" }), "Cancel").click();
    await button(trayOf(page), "Resume").click();
    await heading(page, "Uploaded 1 file").waitFor();
    expect(offsets.slice(4)).toEqual([String(32 * 1024 ** 2)]);
    const [kept, cancelled] = await lookUp(driveId, "kept.bin", "cancelled.bin");
    expect([await downloadedHash(app.owner, kept?.id ?? ""), cancelled]).toEqual([sha256, null]);
    await expect.poll(async () => (await app.owner.api("GET /api/uploads")).items).toEqual([]);
  });

  test("a large file dropped in a document becomes its attachment", async () => {
    const { page, pageId } = await startDocument(app);
    const path = join(newFolder(), "talk.bin");
    const sha256 = await writeNoise(path, 9);
    await caretAt(page, 0);
    await drop(page, editorOf(page), [path]);
    await expect
      .poll(() => textOf(app.owner, pageId), { timeout: 60_000 })
      .toMatch(/^\[talk\.bin\]\(\/p\/\w+\)$/);
    const fileId = (await textOf(app.owner, pageId))?.slice("[talk.bin](/p/".length, -1) ?? "";
    expect(await downloadedHash(app.owner, fileId)).toBe(sha256);
  });

  test("an admin attaches a folder, scans it again and detaches it", async () => {
    const driveId = await newDrive(app.owner);
    const folder = newFolder({ "a.txt": "one" });
    const page = await app.open(app.owner, `/d/${driveId}`);
    await button(page, "Drive actions").click();
    await page.getByRole("menuitem", { name: /settings/i }).click();
    await page.getByRole("tab", { name: "Library" }).click();
    const section = page.getByRole("region", { name: "Attached sources" });
    await button(section, "Attach").click();
    const dialog = page.getByRole("dialog", { name: "Attach a source" });
    await dialog.getByLabel("Path").fill(join(folder, "none"));
    await button(dialog, "Attach").click();
    await dialog.getByText("It does not exist.").waitFor();
    await dialog.getByLabel("Path").fill(folder);
    await button(dialog, "Attach").click();
    await section.getByText("1 file · Scanned").waitFor();
    await expectAccessible(page);
    writeFiles(folder, { "b.txt": "two" });
    await button(section, "Scan now").click();
    await section.getByText("2 files · Scanned").waitFor();
    await button(section, "More actions").click();
    await choose(page, "Detach");
    await button(page, "Detach").click();
    await section.getByText("Nothing is attached.").waitFor();
  });
});
