import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { newDrive } from "../test/support/people.ts";
import { readDrive, unzip } from "../test/support/transfer.ts";
import { browserSuite } from "./support/browser.ts";

const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>document.documentElement.id = "ran"</script></svg>';

function sampleFolder() {
  const scratch = mkdtempSync(join(tmpdir(), "coterie-import-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const folder = join(scratch, "Manual");
  mkdirSync(join(folder, ".obsidian"), { recursive: true });
  writeFileSync(join(folder, ".obsidian", "app.json"), "{}");
  writeFileSync(join(folder, "Start.md"), "![[logo.svg]] [[Missing]]");
  writeFileSync(join(folder, "logo.svg"), SVG);
  return folder;
}

browserSuite("import and export", (app) => {
  async function openImport(driveId: string) {
    const page = await app.open(app.owner, `/d/${driveId}`);
    await page.getByRole("button", { name: "Drive actions", exact: true }).click();
    await page.getByRole("menuitem", { name: "Import…" }).click();
    return { page, dialog: page.getByRole("dialog", { name: "Import" }) };
  }

  test("a chosen folder is imported and summed up, and exports as a download", async () => {
    const driveId = await newDrive(app.owner);
    const { page, dialog } = await openImport(driveId);
    await dialog
      .getByLabel("Files", { exact: true })
      .setInputFiles({ name: "a.zip", mimeType: "application/zip", buffer: Buffer.from("no") });
    expect(await dialog.getByRole("alert").textContent()).toContain("not a zip file");
    await dialog.getByLabel("Folder", { exact: true }).setInputFiles(sampleFolder());
    expect(await dialog.getByRole("status").textContent()).toContain(
      "Imported 1 document, 1 folder and 1 file",
    );
    expect(await dialog.getByRole("listitem").textContent()).toContain("[[Missing]]");
    await dialog.getByRole("button", { name: "Done" }).click();

    await page.getByRole("button", { name: "Drive actions", exact: true }).click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: "Export" }).click(),
    ]);
    expect(download.suggestedFilename()).toBe("Drive.zip");
    const files = await unzip(readFileSync(await download.path()));
    expect(String(files["Manual/Start.md"])).toBe("![logo.svg](logo.svg) [[Missing]]");
  });

  test("a dropped folder is imported", async () => {
    const driveId = await newDrive(app.owner);
    const { page, dialog } = await openImport(driveId);
    const { x = 0, y = 0 } = (await dialog.getByText("Drop a folder").boundingBox()) ?? {};
    const devtools = await page.context().newCDPSession(page);
    const data = { items: [], files: [sampleFolder()], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const)
      await devtools.send("Input.dispatchDragEvent", { type, x, y, data });
    await dialog.getByRole("button", { name: "Open" }).click();
    await page.waitForURL(/\/p\//);
    const paths = (await readDrive(app.owner, driveId)).map(({ path }) => path);
    expect(paths).toEqual(["/Manual", "/Manual/logo.svg", "/Manual/Start"]);
  });

  test("an uploaded SVG shows as an image, and runs no script when opened", async () => {
    const input = { driveId: await newDrive(app.owner), path: "a.svg" };
    const { id } = await app.owner.api("PUT /api/drives/{driveId}/files/{path}", input, { body: SVG });
    const page = await app.open(app.owner, `/p/${id}`);
    const image = page.locator(`img[src*="${id}"]`);
    await expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBe(40);
    await page.goto(`/api/pages/${id}/file`);
    expect(await page.evaluate(() => [document.documentElement.id, window.origin])).toEqual(["", "null"]);
  });
});
