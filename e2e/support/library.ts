import type { Page } from "playwright-core";
import { newDrive, type Person } from "../../test/support/people.ts";
import { type Files, importZip, zipOf } from "../../test/support/transfer.ts";

/** A tile or row of the listing. */
export const item = (page: Page, name: string) => page.getByRole("row", { name, exact: true });

/** Clicks beside an item's name and check box. */
export const pick = (page: Page, name: string, ...modifiers: ("Shift" | "Control")[]) =>
  item(page, name).click({ position: { x: 46, y: 20 }, modifiers });

export const listed = (page: Page, selected?: true) =>
  page.getByRole("row", { selected }).evaluateAll((rows) => rows.map((each) => each.ariaLabel));

/** A new drive that holds these files, and a way to find their ids. */
export async function driveWith(person: Person, name: string, files: Files) {
  const driveId = await newDrive(person, name);
  await importZip(person, driveId, await zipOf(files));
  const { items } = await person.api("GET /api/buckets/{bucketId}/files", { bucketId: driveId, limit: 1000 });
  return { driveId, idOf: (title: string) => items.find((each) => each.title === title)?.id ?? "" };
}

export const textFiles = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, `Text of ${name}`]));
