import { expect, test } from "vitest";
import { invite, newDrive } from "../test/support/people.ts";
import { browserSuite } from "./support/browser.ts";
import { button, choose, expectAccessible, rowMenu } from "./support/shell.ts";

browserSuite("task lists", (app) => {
  test("one person plans in the list while a viewer watches the board", async () => {
    const driveId = await newDrive(app.owner, "Launch");
    const viewer = await invite(app.owner, "Viewer", { driveId, role: "viewer" });
    const page = await app.open(app.owner, `/d/${driveId}`);
    await rowMenu(page, "Launch", "New Task List");
    for (const title of ["Book a room", "Order lunch", "Send the agenda"]) {
      await page.getByLabel("New task").fill(title);
      await page.keyboard.press("Enter");
    }
    const watching = await app.open(viewer, new URL(page.url()).pathname);
    await button(watching, "Board").click();
    const column = (name: string) =>
      watching
        .getByRole("region", { name })
        .getByRole("listitem")
        .evaluateAll((items) => items.map((item) => item.ariaLabel));
    await expect.poll(() => column("To do")).toEqual(["Book a room", "Order lunch", "Send the agenda"]);
    expect(await watching.getByLabel("New task").count()).toBe(0);

    const task = (name: string) => page.getByRole("listitem", { name });
    await button(task("Book a room"), "Status: To do").click();
    await choose(page, "In progress");
    await button(task("Book a room"), "Assignee: nobody").click();
    await choose(page, "Viewer");
    await button(task("Book a room"), "Due: no date").click();
    await page.getByLabel("Due on").fill("2020-03-01");
    await page.keyboard.press("Enter");
    await button(watching, "Due: Mar 1, 2020, overdue").waitFor();
    await button(watching, "Assignee: Viewer").waitFor();
    await expectAccessible(page);

    await button(task("Order lunch"), "Task actions").click();
    await choose(page, "Delete");
    await expect.poll(() => column("To do")).toEqual(["Send the agenda"]);
    await button(page, "Undo").click();
    await expect.poll(() => column("To do")).toEqual(["Order lunch", "Send the agenda"]);

    await button(page, "Board").click();
    await task("Send the agenda").dragTo(page.getByRole("region", { name: "Done" }), {
      sourcePosition: { x: 80, y: 18 },
    });
    await expect.poll(() => column("Done")).toEqual(["Send the agenda"]);
    expect(await column("In progress")).toEqual(["Book a room"]);
    await task("Order lunch").click({ position: { x: 80, y: 18 } });
    await page.keyboard.type(" for twelve\n");
    await expect.poll(() => column("To do")).toEqual(["Order lunch for twelve"]);
    await expectAccessible(watching);
  });
});
