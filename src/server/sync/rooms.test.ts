import { expect, test } from "vitest";
import { invite, newDocument, newDrive, textOf } from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";
import { openDocument } from "../../../test/support/sync.ts";

const server = await testServer();
const { owner } = server;
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });

test("stock clients and the API see each other's edits", async () => {
  const { pageId, version } = await newDocument(owner, driveId, "Meet on Thursday\r\n");
  const [first, second] = await Promise.all([openDocument(owner, pageId), openDocument(editor, pageId)]);
  first.text.insert(16, " at noon");
  await expect.poll(second.read).toBe("Meet on Thursday at noon\n");
  await owner.api("PATCH /api/pages/{pageId}", { pageId, content: "Meet on Friday\n", baseVersion: version });
  await expect.poll(first.read).toBe("Meet on Friday at noon\n");
  expect(await textOf(editor, pageId)).toBe("Meet on Friday at noon\n");
});
