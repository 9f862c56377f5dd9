import { expect, test } from "vitest";
import { indexed, picture, upload } from "../test/support/indexing.ts";
import { newDrive } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, expectAccessible, heading } from "./support/shell.ts";

browserSuite("hygiene", (app) => {
  test("a suggestion is applied in one click and undone, dismissed, or applied with all of its kind", async () => {
    const { owner } = app;
    const driveId = await newDrive(owner, "Photos");
    const bytes = await picture().png().toBuffer();
    for (const path of ["beach.png", "Trip/beach.png"]) await indexed(owner, driveId, path, bytes);
    for (const title of ["Drafts", "Old", "Spare"])
      await owner.api("POST /api/pages", { driveId, title, type: "FOLDER" });
    const trashed = async () =>
      (await owner.api("GET /api/drives/{driveId}/trash", { driveId })).items.length;
    const page = await app.open(owner, `/d/${driveId}`);
    await page.getByRole("link", { name: "Suggestions" }).click();
    const card = (name: string) =>
      page.getByRole("region", { name: "Suggestions" }).getByRole("listitem", { name, exact: true });
    await card("beach.png").locator("img").nth(1).waitFor();
    await expectAccessible(page);

    await button(card("beach.png"), "Trash 1 copy").click();
    await card("beach.png").waitFor({ state: "detached" });
    expect(await trashed()).toBe(1);
    await button(page, "Undo").click();
    await card("beach.png").waitFor();
    expect(await trashed()).toBe(0);

    await button(card("Drafts"), "Dismiss").click();
    await card("Drafts").waitFor({ state: "detached" });
    await button(page, "Trash all empty folders").click();
    await card("Old").waitFor({ state: "detached" });
    expect(await trashed()).toBe(2);

    await upload(owner, driveId, "beach.png", "replaced");
    await button(card("beach.png"), "Trash 1 copy").click();
    await page.getByText("These files have changed").waitFor();
    await heading(page, "Nothing to tidy").waitFor();
  });

  test("an automation is previewed, runs on a new file, and is turned off and deleted", async () => {
    const { owner } = app;
    const driveId = await newDrive(owner, "Accounts");
    await indexed(owner, driveId, "Bills/march.txt", "An invoice.");
    await indexed(owner, driveId, "poem.txt", "A poem.");
    const page = await app.open(owner, `/d/${driveId}?tab=automations`);
    await button(page, "New automation").click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Name").fill("File invoices");
    await dialog.getByText("2 files match now").waitFor();
    await dialog.getByLabel("When a new file matches").fill("invoice");
    await dialog.getByText("1 file matches now").waitFor();
    await dialog.getByLabel("Then").selectOption("Move it");
    await dialog.getByLabel("Folder", { exact: true }).selectOption("Bills");
    await expectAccessible(page);
    await button(dialog, "Create automation").click();

    await button(page, "0 runs").click();
    await heading(page, "No runs yet").waitFor();
    const pageId = await upload(owner, driveId, "april.txt", "Another invoice.");
    await page.getByRole("list", { name: "Runs" }).getByText("april.txt").waitFor();
    expect((await owner.api("GET /api/pages/{pageId}", { pageId })).path).toBe("/Bills/april.txt");
    await expectAccessible(page);

    await page.getByRole("switch", { name: "File invoices" }).click();
    const stored = async () =>
      (await owner.api("GET /api/buckets/{bucketId}/automations", { bucketId: driveId })).items;
    await expect.poll(stored).toMatchObject([{ enabled: false }]);
    await button(page, "Actions for File invoices").click();
    await choose(page, "Delete");
    await button(page.getByRole("dialog"), "Delete").click();
    await heading(page, "No automations yet").waitFor();
  });

  test("settings give an MCP configuration that works as it is pasted", async () => {
    const page = await app.open(app.owner, "/settings/mcp");
    await button(page, "Create key").click();
    await page.getByText("shown only this once").waitFor();
    await expectAccessible(page);
    const configuration = async (name: string) =>
      JSON.parse(await page.getByRole("region", { name, exact: true }).locator("pre").innerText()).mcpServers
        .coterie;
    const { url, headers } = await configuration("HTTP");
    const response = await fetch(url, {
      method: "POST",
      headers: {
        ...headers,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    });
    expect((await response.json()).result.tools).toContainEqual(
      expect.objectContaining({ name: "move_files" }),
    );
    const { env } = await configuration("stdio");
    expect(env).toEqual({
      COTERIE_URL: app.server.url,
      COTERIE_KEY: headers.Authorization.replace("Bearer ", ""),
    });
  });
});
