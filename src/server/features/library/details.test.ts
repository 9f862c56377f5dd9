import { expect, it } from "vitest";
import { ask, newAgent } from "../../../../test/support/chat.ts";
import { upload } from "../../../../test/support/indexing.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();
const { owner } = await testServer(model.env);
const labels = async (fileIds: string[]) =>
  (await owner.api("POST /api/files/metadata", { fileIds })).items.map(({ file }) => [
    file.description,
    ...file.tags,
  ]);

it("tags several files, taking tags that look the same as one", async () => {
  const bucketId = await newDrive(owner);
  const fileIds = [await upload(owner, bucketId, "a.bin", "a"), await upload(owner, bucketId, "b.bin", "b")];
  await owner.api("PATCH /api/files", {
    fileIds,
    addTags: [" #Cafe\u0301 ", "CAFÉ", "to  do"],
    description: " Both ",
  });
  await owner.api("PATCH /api/files", { fileIds: fileIds.slice(1), removeTags: ["To do"], description: "" });
  expect(await labels(fileIds)).toEqual([
    ["Both", "café", "to do"],
    [null, "café"],
  ]);
  expect((await owner.api("GET /api/buckets/{bucketId}/tags", { bucketId })).items).toEqual([
    { tag: "café", count: 2 },
    { tag: "to do", count: 1 },
  ]);
});

it("changes none if one cannot be changed, and lists no tags of closed files", async () => {
  const bucketId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId: bucketId, role: "editor" });
  const [open, closed] = [
    await upload(owner, bucketId, "a.bin", "a"),
    await upload(owner, bucketId, "b.bin", "b"),
  ];
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: closed, restricted: true, grants: [] });
  await owner.api("PATCH /api/files", { fileIds: [closed], addTags: ["secret"] });
  const tag = (other: string) => editor.api("PATCH /api/files", { fileIds: [open, other], addTags: ["new"] });
  await expect(tag(closed)).rejects.toMatchObject({ status: 404 });
  await expect(tag((await newDocument(owner, bucketId)).id)).rejects.toThrow("not a FILE");
  expect((await editor.api("GET /api/buckets/{bucketId}/tags", { bucketId })).items).toEqual([]);
});

it("undoes an agent's labels, keeping what a person changed since", async () => {
  const driveId = await newDrive(owner);
  const fileIds = [await upload(owner, driveId, "a.bin", "a"), await upload(owner, driveId, "b.bin", "b")];
  await owner.api("PATCH /api/files", { fileIds, description: "Before", addTags: ["old"] });
  model.script(
    call("update_files", { fileIds, description: "Agent's", addTags: ["new"], removeTags: ["old"] }),
    "Done.",
  );
  const { runId } = await ask(owner, await newAgent(owner, driveId));
  expect(await labels(fileIds)).toEqual([
    ["Agent's", "new"],
    ["Agent's", "new"],
  ]);
  await owner.api("PATCH /api/files", { fileIds: fileIds.slice(1), description: "Mine", addTags: ["mine"] });
  expect((await owner.api("POST /api/runs/{runId}/undo", { runId })).skipped).toHaveLength(1);
  expect(await labels(fileIds)).toEqual([
    ["Before", "old"],
    ["Mine", "mine", "old"],
  ]);
});
