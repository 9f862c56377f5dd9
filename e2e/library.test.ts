import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { picture, settled, upload } from "../test/support/indexing.ts";
import { invite, newDocument, newDrive } from "../test/support/people.ts";
import { pdf } from "../test/support/samples.ts";
import { unzip } from "../test/support/transfer.ts";
import { browserSuite } from "./support/browser.ts";
import { driveWith, item, listed, pick, textFiles } from "./support/library.ts";
import { button, choose, expectAccessible, expectInView, heading, row } from "./support/shell.ts";

browserSuite("the library", (app) => {
  test("files are selected by mouse and keyboard, then tagged, downloaded and trashed with undo", async () => {
    const names = ["a.txt", "b.txt", "c.txt", "d.txt"];
    const { driveId, idOf } = await driveWith(app.owner, "Selection", textFiles(...names));
    await app.owner.api("PATCH /api/files", { fileIds: [idOf("a.txt")], addTags: ["approved"] });
    const page = await app.open(app.owner, `/d/${driveId}`);
    const selected = expect.poll(() => listed(page, true));
    await pick(page, "a.txt");
    await pick(page, "c.txt", "Shift");
    await selected.toEqual(["a.txt", "b.txt", "c.txt"]);
    await pick(page, "b.txt", "Control");
    await selected.toEqual(["a.txt", "c.txt"]);
    await page.keyboard.press("ArrowDown");
    await selected.toEqual(["c.txt"]);
    await page.keyboard.press("Shift+ArrowDown");
    await selected.toEqual(["c.txt", "d.txt"]);
    await expectAccessible(page);

    await button(page, "Tag…").click();
    await page.getByRole("combobox", { name: "Add a tag" }).fill("app");
    await page.getByRole("option", { name: "approved" }).click();
    await button(page, "Remove tag approved").waitFor();
    await button(page, "Done").click();
    await item(page, "d.txt").getByText("#approved").waitFor();

    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
    expect(download.suggestedFilename()).toBe("Selection.zip");
    expect(Object.keys(await unzip(await readFile(await download.path())))).toEqual(["c.txt", "d.txt"]);

    await page.getByRole("grid").press("Delete");
    await page.getByText("Moved 2 items to the trash").waitFor();
    await expect.poll(() => listed(page)).toEqual(["a.txt", "b.txt"]);
    await button(page, "Undo").click();
    await expect.poll(() => listed(page)).toEqual(names);
  });

  test("files are moved by dragging and from the menu, renamed, and dropped in", async () => {
    const files = textFiles("Archive/old.txt", "one.txt", "three.txt", "two.txt");
    const { driveId } = await driveWith(app.owner, "Moves", files);
    const page = await app.open(app.owner, `/d/${driveId}`);
    const shown = expect.poll(() => listed(page));
    await pick(page, "one.txt");
    await pick(page, "two.txt", "Control");
    await item(page, "two.txt").dragTo(item(page, "Archive"));
    await shown.toEqual(["Archive", "three.txt"]);
    await button(page, "Undo").click();
    await shown.toEqual(["Archive", "one.txt", "three.txt", "two.txt"]);
    await item(page, "one.txt").dragTo(row(page, "Archive"));
    await shown.toEqual(["Archive", "three.txt", "two.txt"]);

    await item(page, "two.txt").click({ button: "right" });
    await choose(page, "Move to…");
    await page.getByRole("option", { name: "Archive" }).click();
    await button(page, "Move here").click();
    await shown.toEqual(["Archive", "three.txt"]);
    await item(page, "Archive").dblclick({ position: { x: 46, y: 20 } });
    await shown.toEqual(["old.txt", "one.txt", "two.txt"]);

    await item(page, "old.txt").click({ button: "right" });
    await choose(page, "Rename…");
    await page.getByRole("textbox", { name: "Name" }).fill("zero.txt");
    await button(page, "Rename").click();
    await shown.toEqual(["one.txt", "two.txt", "zero.txt"]);
    const dataTransfer = await page.evaluateHandle(() => {
      const dropped = new DataTransfer();
      dropped.items.add(new File(["Dropped"], "dropped.txt"));
      return dropped;
    });
    await page.getByRole("grid").dispatchEvent("drop", { dataTransfer });
    await item(page, "dropped.txt").waitFor();
  });

  test("a search shows its filters and passages, lives in the address, and says when it finds nothing", async () => {
    const driveId = await newDrive(app.owner, "Searches");
    await newDocument(app.owner, driveId, "Our tariff changes in spring.", { title: "Memo" });
    const uploads = [
      await upload(app.owner, driveId, "Sales/Offer.pdf", pdf(["The new tariff"])),
      await upload(app.owner, driveId, "harbour.jpg", await picture().jpeg().toBuffer()),
    ];
    for (const id of uploads) await settled(app.owner, id);
    const page = await app.open(app.owner, `/d/${driveId}`);
    const box = page.getByRole("searchbox");
    await box.fill("PDFs about tariff");
    await expect.poll(() => listed(page)).toEqual(["Offer.pdf"]);
    await page.reload();
    await item(page, "Offer.pdf").locator("mark", { hasText: "tariff" }).waitFor();
    expect(await box.inputValue()).toBe("PDFs about tariff");
    await expectAccessible(page);
    await button(page, "Remove filter PDFs").click();
    await page.getByText("2 results").waitFor();
    await expect.poll(() => box.inputValue()).not.toContain("PDFs");

    await box.fill("videos of harbour");
    await heading(page, "Nothing found").waitFor();
    await button(page, "Without “Videos”").click();
    await item(page, "harbour.jpg").locator("img").waitFor();
    await button(page, "Clear search").click();
    await page.getByText("3 items").waitFor();

    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill("photos of harbour");
    await page.getByRole("option", { name: "harbour.jpg" }).locator("img").waitFor();
    await button(page, "Remove filter Images").press("Enter");
    await expect.poll(() => page.getByRole("combobox").inputValue()).not.toContain("photos");
  });

  test("a result opens at its match", async () => {
    const filler = "A line of figures.\n\n".repeat(300);
    const text = `${filler}The tariff rises.\n\n${filler}`;
    const { driveId, idOf } = await driveWith(app.owner, "Matches", { "Memo.md": text, "log.txt": text });
    await settled(app.owner, idOf("log.txt"));
    const page = await app.open(app.owner, `/d/${driveId}?q=tariff`);
    await item(page, "Memo").getByRole("link").click();
    await expectInView(page.locator(".cm-searchMatch", { hasText: "tariff" }));
    await page.goBack();
    await pick(page, "log.txt");
    await page.keyboard.press("Enter");
    await page.waitForURL(`**/p/${idOf("log.txt")}`);
    await expectInView(page.getByRole("region", { name: "Contents of log.txt" }).locator("mark"));
  });

  test("a long folder loads only what is in view, keeps its place, and is one row in the sidebar", async () => {
    const names = Array.from({ length: 450 }, (_, n) => `${1000 + n}.bin`);
    const { driveId } = await driveWith(app.owner, "Crowd", { ...textFiles(...names), "Notes.md": "Notes" });
    const page = await app.open(app.owner, `/d/${driveId}`);
    await page.getByText("451 items").waitFor();
    await pick(page, "1000.bin");
    expect(await page.getByRole("row").count()).toBeLessThan(60);
    await page.keyboard.press("End");
    await expect.poll(() => listed(page, true)).toEqual(["Notes"]);
    await page.keyboard.press("PageUp");
    await page.keyboard.press("PageUp");
    await page.keyboard.press("Escape");
    const place = expect.poll(async () => (await item(page, "1435.bin").boundingBox())?.y);
    await page.getByRole("grid").evaluate((grid) => grid.parentElement?.scrollTo(0, 17_200));
    const { y } = (await item(page, "1435.bin").boundingBox()) ?? {};

    for (const name of ["0001.bin", "0002.bin"]) await upload(app.owner, driveId, name, name);
    await page.getByText("453 items").waitFor();
    await expect.poll(() => item(page, "1435.bin").getAttribute("aria-rowindex")).toBe("438");
    await place.toBe(y);
    await item(page, "1435.bin").getByRole("link").click();
    await heading(page, "1435.bin").waitFor();
    await page.goBack();
    await place.toBe(y);

    await page.getByRole("grid").press("Control+a");
    await page.getByText("453 selected").waitFor();
    await row(page, "Notes").click();
    await heading(page, "Notes").waitFor();
    await row(page, "452 files").click();
    await heading(page, "Crowd").waitFor();
    expect(await row(page, "1000.bin").count()).toBe(0);
  });

  test("a selected file that someone else trashes leaves the selection of a long folder", async () => {
    const names = Array.from({ length: 120 }, (_, n) => `${1000 + n}.bin`);
    const { driveId, idOf } = await driveWith(app.owner, "Shifting", textFiles(...names));
    const page = await app.open(app.owner, `/d/${driveId}`);
    await pick(page, "1000.bin");
    await button(page, "Select all").click();
    await page.getByText("120 selected").waitFor();
    await upload(app.owner, driveId, "new.bin", "New");
    await app.owner.api("POST /api/files/trash", { fileIds: [idOf("1001.bin"), idOf("1119.bin")] });
    await page.getByText("118 selected").waitFor();
    await button(page, "Move to trash").click();
    await page.getByText("Moved 118 items to the trash").waitFor();
    await expect.poll(() => listed(page)).toEqual(["new.bin"]);
  });

  test("pictures start in a grid, the choice is remembered, and a viewer on a phone can only look", async () => {
    const driveId = await newDrive(app.owner, "Gallery");
    await upload(app.owner, driveId, "a small.png", await picture(1, 40, 30).png().toBuffer());
    await upload(app.owner, driveId, "b large.png", await picture(2).png().toBuffer());
    const viewer = await invite(app.owner, "Viewer", { driveId, role: "viewer" });
    const phone = { viewport: { width: 390, height: 780 }, hasTouch: true, colorScheme: "dark" } as const;
    const page = await app.open(viewer, `/d/${driveId}`, phone);
    const pressed = (name: string) => page.getByRole("button", { name, pressed: true }).waitFor();
    await pressed("Grid");
    await item(page, "b large.png").locator("img").waitFor();
    await page.getByRole("checkbox", { name: "Select a small.png" }).tap();
    await item(page, "b large.png").tap();
    await page.getByText("2 selected").waitFor();
    expect(await page.getByRole("button", { name: /^(Tag|Move|Upload|New$)/ }).count()).toBe(0);
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

    await button(page, "List").click();
    await button(page, "Sort by size").click();
    await page.reload();
    await pressed("List");
    await expect.poll(() => listed(page)).toEqual(["b large.png", "a small.png"]);
    await item(page, "b large.png").tap();
    await heading(page, "b large.png").waitFor();
    await page.getByText("Added by").waitFor();
    expect(await page.getByRole("textbox").count()).toBe(0);
  });
});
