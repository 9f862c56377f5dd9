import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { indexed, picture, settled, upload } from "../test/support/indexing.ts";
import { scriptedModel } from "../test/support/model.ts";
import { newDrive } from "../test/support/people.ts";
import { docx, HEIC, paragraph, pdf } from "../test/support/samples.ts";
import { browserSuite } from "./support/browser.ts";
import { item, listed, pick } from "./support/library.ts";
import { button, expectAccessible, heading, rowMenu } from "./support/shell.ts";

/** One second of silence. */
function wave() {
  const header =
    "RIFF\x64\x1f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x40\x1f\0\0";
  return Buffer.concat([Buffer.from(header, "latin1"), Buffer.alloc(8000, 128)]);
}

const darkPixels = (canvas: Locator) =>
  canvas.evaluate((element: HTMLCanvasElement) => {
    const { data = [] } = element.getContext("2d")?.getImageData(0, 0, element.width, 300) ?? {};
    return data.filter((red, at) => at % 4 === 0 && red < 128 && data[at + 3] === 255).length;
  });

const model = await scriptedModel();

browserSuite(
  "a file in the library",
  (app) => {
    test("quick look walks through a preview of each kind", async () => {
      const driveId = await newDrive(app.owner, "Previews");
      const files = {
        "1.heic": HEIC,
        "2.pdf": pdf(["The first page", "The second page"]),
        "3.wav": wave(),
        "4.log": `<b>The start</b>\n${"A line of the log.\n".repeat(20_000)}The end`,
        "5.docx": await docx(paragraph("Words of a brief.")),
        "6.mp4": "This is no video.",
      };
      for (const [name, body] of Object.entries(files)) await indexed(app.owner, driveId, name, body);
      const page = await app.open(app.owner, `/d/${driveId}`);
      const look = page.getByRole("dialog");
      await button(page, "List").click();
      await pick(page, "1.heic");
      await page.keyboard.press("Space");
      const image = look.getByRole("img", { name: "1.heic" });
      await expect
        .poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth))
        .toBeGreaterThan(0);
      await expectAccessible(page);

      await page.keyboard.press("ArrowRight");
      await look.getByText("Page 1 of 2").waitFor();
      await look.getByText("The first page").waitFor({ state: "attached" });
      expect(await darkPixels(look.locator("canvas").first())).toBeGreaterThan(50);
      await expectAccessible(page);

      await page.keyboard.press("ArrowRight");
      await expect
        .poll(() => look.locator("audio").evaluate((audio: HTMLAudioElement) => audio.duration))
        .toBe(1);

      const answer = page.waitForResponse(
        (response) => response.request().headers().range === "bytes=0-131071",
      );
      await page.keyboard.press("ArrowRight");
      expect((await answer).status()).toBe(206);
      expect(await look.getByText("<b>The start</b>").textContent()).not.toContain("The end");
      await look.getByText("The first 128 KB of").waitFor();

      await page.keyboard.press("ArrowRight");
      await look.getByText("Words of a brief.").waitFor();
      await page.keyboard.press("ArrowRight");
      await heading(page, "No preview for this file").waitFor();
      await page.keyboard.press("Escape");
      await expect.poll(() => listed(page, true)).toEqual(["6.mp4"]);
    });

    test("the details panel edits a description and tags, and restores a version", async () => {
      const driveId = await newDrive(app.owner, "Details");
      const camera = { IFD0: { Make: "Acme", Model: "Pinhole" } };
      await upload(app.owner, driveId, "shot.jpg", await picture(1, 200, 100).jpeg().toBuffer());
      const fileId = await upload(
        app.owner,
        driveId,
        "shot.jpg",
        await picture(2).withExif(camera).jpeg().toBuffer(),
      );
      const page = await app.open(app.owner, `/d/${driveId}`);
      const panel = page.getByRole("complementary", { name: "Details" });
      await item(page, "shot.jpg").waitFor();
      await button(page, "Details").click();
      await pick(page, "shot.jpg");
      await panel.getByText("Acme Pinhole").waitFor();
      await panel.getByLabel("Description").fill("A misty morning.");
      await panel.getByLabel("Add a tag").fill("Mist, #dawn");
      await panel.getByLabel("Add a tag").press("Enter");
      const stored = expect.poll(async () => (await settled(app.owner, fileId)).file);
      await stored.toMatchObject({ description: "A misty morning.", tags: ["dawn", "mist"] });
      await button(panel, "Remove tag mist").click();
      await stored.toMatchObject({ tags: ["dawn"] });
      await expectAccessible(page);

      await panel.getByRole("link", { name: "shot.jpg" }).click();
      const image = page.getByRole("img", { name: "A misty morning." });
      const width = expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth));
      await width.toBe(320);
      await button(page, "Restore version 1").click();
      await page.getByText("Version 3", { exact: true }).waitFor();
      await width.toBe(200);
      await expectAccessible(page);
    });

    test("a drive shows its usage and its failed files, and its settings switch the models on", async () => {
      const driveId = await newDrive(app.owner, "Upkeep");
      await indexed(app.owner, driveId, "notes.txt", "Some notes.");
      const broken = await indexed(app.owner, driveId, "broken.pdf", "This is no PDF.");
      const page = await app.open(app.owner, `/d/${driveId}`);
      await page.getByRole("link", { name: "1 file not indexed" }).click();
      await page.getByText(broken.file.error ?? "An error").waitFor();
      await expectAccessible(page);
      const retried = page.waitForResponse("**/indexing/retry");
      await button(page, "Retry broken.pdf").click();
      expect(await (await retried).json()).toEqual({ queued: 1 });
      await upload(app.owner, driveId, "broken.pdf", pdf(["Mended"]));
      await heading(page, "2 of 2 files indexed").waitFor();

      await page.getByRole("link", { name: "Usage" }).click();
      const pdfs = page.getByRole("list", { name: "Usage by type" }).getByRole("link", { name: "PDFs" });
      await pdfs.waitFor();
      await expectAccessible(page);
      await pdfs.click();
      await expect.poll(() => listed(page)).toEqual(["broken.pdf"]);
    });

    test("the settings say what goes to which model, and a model's description is marked until it is replaced", async () => {
      const driveId = await newDrive(app.owner, "Intelligent");
      const fileId = await upload(app.owner, driveId, "sea.jpg", await picture(3).jpeg().toBuffer());
      model.script(JSON.stringify({ description: "A sunset at sea.", tags: ["sunset"] }));
      const page = await app.open(app.owner, `/p/${fileId}`);
      await rowMenu(page, "Intelligent", "Drive settings…");
      await page.getByRole("tab", { name: "Library" }).click();
      await page.getByText("each image in this drive to scripted").waitFor();
      await page.getByText(`/buckets/${driveId}/agent`).waitFor();
      await page.getByRole("switch", { name: "Intelligence" }).click();
      await page.getByRole("switch", { name: "Library agent" }).click();
      await expect
        .poll(() => app.owner.api("GET /api/drives/{driveId}", { driveId }))
        .toMatchObject({ intelligence: true, agentEnabled: true });
      await expectAccessible(page);
      await button(page, "Close").click();

      const mark = page.getByText("Written by a model.");
      const description = page.getByRole("textbox", { name: "Description" });
      await mark.waitFor();
      expect(await description.inputValue()).toBe("A sunset at sea.");
      await description.fill("The harbour at dusk.");
      await description.blur();
      await expect.poll(async () => (await settled(app.owner, fileId)).file.describedBy).toBe("person");
      await mark.waitFor({ state: "detached" });
    });
  },
  { env: () => model.env },
);
