import { expect, test } from "vitest";
import { upload } from "../../../../test/support/indexing.ts";
import { CHAT, exchange, newChat, switchOn } from "../../../../test/support/panel.ts";
import { newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const { owner } = await testServer();

test("with no model a search answers, and the first words name the conversation", async () => {
  const bucketId = await switchOn(owner, await newDrive(owner));
  const id = await upload(owner, bucketId, "*invoice*.txt", "Due in May.");
  await upload(owner, bucketId, "menu.txt", "Soup.");
  const chat = await newChat(owner, bucketId);
  const turn = await exchange(owner, chat, "Find the invoice");
  expect(turn.all("files")).toMatchObject([{ files: [{ id }], query: "Find the invoice" }]);
  expect([turn.text(), turn.done.status]).toEqual(["Found 1 file: \\*invoice\\*.txt.", "completed"]);
  expect((await owner.api(`GET ${CHAT}`, chat)).title).toBe("Find the invoice");
  expect((await exchange(owner, chat, "walrus ".repeat(5000))).done.status).toBe("completed");
});
