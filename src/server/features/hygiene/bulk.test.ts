import { expect, test } from "vitest";
import { newAgent, send } from "../../../../test/support/chat.ts";
import { upload } from "../../../../test/support/indexing.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import { invite, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();
const { owner } = await testServer(model.env);
const { api } = owner;
// Starts the search threads, so that no turn has to wait for them.
await api("GET /api/search", { q: "anything" });

const pageOf = (pageId: string) => api("GET /api/pages/{pageId}", { pageId });
const titlesIn = async (driveId: string, parentId?: string) =>
  (await api("GET /api/drives/{driveId}/pages", { driveId, parentId })).items.map(({ title }) => title);

async function library() {
  const driveId = await newDrive(owner);
  const a = await upload(owner, driveId, "a.txt", "a");
  const b = await upload(owner, driveId, "b.txt", "b");
  const inner = await upload(owner, driveId, "Box/inner.txt", "c");
  const box = (await pageOf(inner)).parentId ?? "";
  const shelf = (await api("POST /api/pages", { driveId, title: "Shelf", type: "FOLDER" })).id;
  return { driveId, a, b, inner, box, shelf };
}

test("trashes files and folders together, and brings them back where they were", async () => {
  const { driveId, a, inner, box } = await library();
  const result = await api("POST /api/files/trash", { fileIds: [inner, a, box, a] });
  expect(result).toEqual({ trashed: 2, fileIds: [a, box] });
  expect(await titlesIn(driveId)).toEqual(["b.txt", "Shelf"]);
  expect((await api("GET /api/drives/{driveId}/trash", { driveId })).items).toHaveLength(2);

  await api("POST /api/files/restore", { fileIds: [inner, a, box] });
  expect(await titlesIn(driveId)).toEqual(["a.txt", "b.txt", "Box", "Shelf"]);
  expect(await titlesIn(driveId, box)).toEqual(["inner.txt"]);
  expect(await api("POST /api/files/restore", { fileIds: [a] })).toEqual({ restored: 0 });
});

test("one file that is refused leaves all the others alone", async () => {
  const { driveId, a, inner, box, shelf } = await library();
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  await api("PUT /api/pages/{pageId}/access", { pageId: inner, restricted: true });
  const refusals = [
    [() => editor.api("POST /api/files/trash", { fileIds: [a, inner] }), 404],
    [() => editor.api("POST /api/files/trash", { fileIds: [a, shelf, box] }), 403],
    [() => api("POST /api/files/move", { fileIds: [a, shelf], parentId: shelf }), 400],
    [() => api("POST /api/files/move", { fileIds: [shelf], parentId: a }), 400],
  ] as const;
  for (const [attempt, status] of refusals) await expect(attempt()).rejects.toMatchObject({ status });
  await expect(refusals[0][0]()).rejects.toThrow("It is number 2 of the 2 given.");
  expect(await titlesIn(driveId)).toEqual(["a.txt", "b.txt", "Box", "Shelf"]);
});

test("moved files keep their order, and take on the access of their new place", async () => {
  const { driveId, a, b, inner, box, shelf } = await library();
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  await api("PUT /api/pages/{pageId}/access", { pageId: shelf, restricted: true });
  expect(await api("POST /api/files/move", { fileIds: [box, inner, b, a], parentId: shelf })).toEqual({
    moved: 3,
  });
  expect(await titlesIn(driveId, shelf)).toEqual(["Box", "b.txt", "a.txt"]);
  for (const pageId of [a, inner])
    await expect(viewer.api("GET /api/pages/{pageId}", { pageId })).rejects.toMatchObject({ status: 404 });

  const bucketId = await newDrive(owner);
  await api("POST /api/files/move", { fileIds: [box, a], parentId: null, bucketId });
  expect(await titlesIn(bucketId)).toEqual(["Box", "a.txt"]);
  expect((await pageOf(inner)).driveId).toBe(bucketId);
  await expect(api("POST /api/files/move", { fileIds: [a, b], parentId: null })).rejects.toThrow(
    "several buckets",
  );
});

test("an agent's card names what goes, and its turn is undone whole", async () => {
  const { driveId, a, b, box, shelf } = await library();
  const agent = await newAgent(owner, driveId);
  model.script(
    call("move_files", { fileIds: [a, b], parentId: shelf }),
    call("trash_files", { fileIds: [a, box] }),
    "Done.",
  );
  const turn = await send(owner, agent);
  expect((await turn.answer(true)).summary).toBe(
    "Move 3 items to the trash: “/Box” with the 1 inside it, “/Shelf/a.txt”?",
  );
  await turn.next("done");
  expect(await titlesIn(driveId)).toEqual(["Shelf", "Assistant"]);
  expect(await api("POST /api/runs/{runId}/undo", { runId: turn.runId })).toEqual({ undone: 4, skipped: [] });
  expect(await titlesIn(driveId)).toEqual(["a.txt", "b.txt", "Box", "Shelf", "Assistant"]);
});
