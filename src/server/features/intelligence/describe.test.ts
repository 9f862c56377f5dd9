import { beforeEach, expect, it, vi } from "vitest";
import { indexed, PATIENTLY, picture, settled, upload } from "../../../../test/support/indexing.ts";
import { gate, scriptedModel } from "../../../../test/support/model.ts";
import { newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { exportZip, importZip } from "../../../../test/support/transfer.ts";

// A process that reads files compiles its libraries first, when it is run from the sources.
vi.setConfig({ testTimeout: 120_000 });

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner } = server;

let seed = 0;
const photo = () =>
  picture(++seed)
    .withExif({ IFD0: { Model: "Pinhole" } })
    .jpeg()
    .toBuffer();
const answer = (description: string, tags: string[] = []) => JSON.stringify({ description, tags });
const fileOf = async (fileId: string) => (await owner.api("GET /api/files/{fileId}", { fileId })).file;
const until = (fileId: string, facts: object) =>
  vi.waitFor(async () => expect(await fileOf(fileId)).toMatchObject(facts), PATIENTLY);
const switchTo = (driveId: string, intelligence: boolean) =>
  owner.api("PATCH /api/drives/{driveId}", { driveId, intelligence });
const quiet = () =>
  expect
    .poll(
      () =>
        server.services.db
          .selectFrom("jobs")
          .selectAll()
          .where("kind", "in", ["extract", "describe", "review"])
          .execute(),
      PATIENTLY,
    )
    .toEqual([]);

let driveId = "";
beforeEach(async () => {
  driveId = await newDrive(owner);
  await switchTo(driveId, true);
  return async () => {
    await owner.api("DELETE /api/drives/{driveId}", { driveId });
    await owner.api("PUT /api/models/library/{use}", { use: "vision", aiProvider: null });
  };
});

it("sends nothing while intelligence is off, and what is there once it is on, but for the trash", async () => {
  await switchTo(driveId, false);
  const { id } = await indexed(owner, driveId, "a.jpg", await photo());
  const { id: pageId } = await indexed(owner, driveId, "trashed.jpg", await photo());
  await indexed(owner, driveId, "a.txt", "text");
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await quiet();
  expect(model.requests).toEqual([]);

  model.script(
    `Here:\n\`\`\`json\n${answer("A sunset at sea.", ["Sunset", "#sea", "sunset", ""])}\n\`\`\``,
    "Plain words.",
  );
  await switchTo(driveId, true);
  await until(id, {
    state: "done",
    description: "A sunset at sea.",
    describedBy: "model",
    tags: ["sea", "sunset"],
  });
  await quiet();
  expect(model.requests.map(({ raw }) => raw)).toEqual([expect.stringContaining("data:image/jpeg;base64,")]);
  expect((await owner.api("GET /api/search", { driveId, q: "sunset" })).items).toMatchObject([{ id }]);

  await owner.api("POST /api/pages/{pageId}/restore", { pageId });
  await until(pageId, { description: "Plain words." });
});

it("sends the same bytes once, across copies, renames, retries and restarts", async () => {
  model.otherwise(answer("A field."));
  const bytes = await photo();
  const copies = await Promise.all(
    ["a.jpg", "b.jpg", "c/d.jpg"].map((path) => indexed(owner, driveId, path, bytes)),
  );
  await owner.api("PATCH /api/pages/{pageId}", { pageId: copies[0]?.id ?? "", title: "new.jpg" });
  await owner.api("POST /api/buckets/{bucketId}/indexing/retry", {
    bucketId: driveId,
    fileIds: copies.map(({ id }) => id),
  });
  await quiet();
  await server.restart();
  copies.push(await indexed(owner, driveId, "b.jpg", bytes));
  await quiet();
  for (const { id } of copies) expect((await fileOf(id)).description).toBe("A field.");
  expect(model.requests).toHaveLength(1);
});

it("describes again with a new model, under what a person has said", async () => {
  model.otherwise(({ model: name }) => answer(`By ${name}.`, ["dog", name]));
  const { id } = await indexed(owner, driveId, "a.jpg", await photo());
  await owner.api("PATCH /api/files", {
    fileIds: [id],
    description: "My cat",
    addTags: ["cat"],
    removeTags: ["dog"],
  });
  await owner.api("PUT /api/models/library/{use}", {
    use: "vision",
    aiProvider: "compatible",
    aiModel: "sharper",
  });
  await until(id, { state: "done", description: "My cat", describedBy: "person", tags: ["cat", "sharper"] });
  await owner.api("PATCH /api/files", { fileIds: [id], description: null });
  expect((await fileOf(id)).description).toBe("By sharper.");
});

it("describes an image that is moved in from a drive without intelligence", async () => {
  model.otherwise(answer("Moved."));
  const { id: pageId } = await indexed(owner, await newDrive(owner), "a.jpg", await photo());
  const folder = await owner.api("POST /api/pages", { driveId, title: "In", type: "FOLDER" });
  await owner.api("PATCH /api/pages/{pageId}", { pageId, parentId: folder.id });
  await until(pageId, { description: "Moved." });

  const { id } = await indexed(owner, await newDrive(owner), "b.jpg", await photo());
  await owner.api("POST /api/files/move", { fileIds: [id], parentId: folder.id });
  await until(id, { description: "Moved." });
});

it("gives a replaced image no description of its earlier bytes", async () => {
  const held = gate();
  model.script(() => held.opened.then(() => answer("Old.", ["old"])), answer("New."));
  const id = await upload(owner, driveId, "a.jpg", await photo());
  await expect.poll(() => model.requests, PATIENTLY).toHaveLength(1);
  await indexed(owner, driveId, "a.jpg", await photo());
  held.open();
  await quiet();
  expect(await fileOf(id)).toMatchObject({ description: "New.", tags: [] });
});

it("shows an outage as the file's error, keeps what was read, and recovers", async () => {
  model.otherwise({ error: { status: 503, message: "Overloaded" } });
  const id = await upload(owner, driveId, "a.jpg", await photo());
  await until(id, {
    state: "waiting",
    hasThumbnail: true,
    error: expect.stringContaining("Overloaded. It will be tried again."),
  });
  expect((await owner.api("GET /api/search", { driveId, q: "pinhole" })).items).toMatchObject([{ id }]);
  model.otherwise(answer("Back."));
  await until(id, { state: "done", description: "Back.", error: null });
});

it("stops trying when intelligence is turned off", async () => {
  model.otherwise({ error: { status: 503, message: "Overloaded" } });
  const id = await upload(owner, driveId, "a.jpg", await photo());
  await until(id, { error: expect.any(String) });
  await switchTo(driveId, false);
  await until(id, { state: "done", error: null });
  await quiet();
});

it("asks no more for an image that the model turned down, until a person retries", async () => {
  model.script({ error: { status: 400, message: "This model takes no images" } }, answer("Seen."));
  const { id, file } = await indexed(owner, driveId, "a.jpg", await photo());
  expect(file).toMatchObject({
    state: "failed",
    error: "The vision model did not describe it: This model takes no images",
  });
  await server.restart();
  await quiet();
  expect(model.requests).toHaveLength(1);
  await owner.api("POST /api/buckets/{bucketId}/indexing/retry", { bucketId: driveId });
  expect((await settled(owner, id)).file.description).toBe("Seen.");
});

it("carries descriptions and tags through export and import, without asking again", async () => {
  model.script(answer("A dog.", ["dog", "park"]));
  const { id } = await indexed(owner, driveId, "a.jpg", await photo());
  await owner.api("PATCH /api/files", {
    fileIds: [id],
    description: "Mine",
    addTags: ["pet"],
    removeTags: ["park"],
  });
  const zip = await exportZip(owner, driveId);
  await owner.api("DELETE /api/pages/{pageId}", { pageId: id });
  await owner.api("DELETE /api/trash/{pageId}", { pageId: id });
  expect(await server.services.db.selectFrom("imageDescriptions").selectAll().execute()).toEqual([]);

  const { pages } = await importZip(owner, driveId, zip);
  const { file } = await settled(owner, pages[0]?.id ?? "");
  expect(file).toMatchObject({ description: "Mine", tags: ["dog", "pet"], hasThumbnail: true });
  expect(await exportZip(owner, driveId)).toEqual(zip);
  expect(model.requests).toHaveLength(1);
});
