import { sql } from "kysely";
import { beforeEach, expect, test } from "vitest";
import { scriptedEmbedder } from "../../../../test/support/embedder.ts";
import { PATIENTLY, upload } from "../../../../test/support/indexing.ts";
import { type Caller, invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { openDocument } from "../../../../test/support/sync.ts";
import { isPostgres } from "../../platform/database.ts";
import { BYSTANDERS, hashOf } from "./chunks.ts";

const model = await scriptedEmbedder([
  ["sunset", "dusk", "twilight"],
  ["car", "automobile"],
]);
const server = await testServer(model.env);
const { owner } = server;
const viewer = await invite(owner, "Viewer");

let driveId = "";
const choose = (aiModel: string) =>
  owner.api("PUT /api/models/library/{use}", { use: "embedding", aiProvider: "compatible", aiModel });
const switchTo = (intelligence: boolean) =>
  owner.api("PATCH /api/drives/{driveId}", { driveId, intelligence });
const progress = async () =>
  (await owner.api("GET /api/buckets/{bucketId}/indexing", { bucketId: driveId })).embedding;
const until = (state: object) => expect.poll(progress, PATIENTLY).toMatchObject({ waiting: 0, ...state });
const find = (query: string, who: Caller = owner, limit = 50) =>
  who.api("GET /api/buckets/{bucketId}/files", { bucketId: driveId, query, limit });
const titles = async (...args: Parameters<typeof find>) =>
  (await find(...args)).items.map(({ title }) => title);
const sent = () => model.sent().filter((text) => !BYSTANDERS.includes(text));

beforeEach(async () => {
  driveId = await newDrive(owner);
  await choose("first");
  await switchTo(true);
  return () => owner.api("DELETE /api/drives/{driveId}", { driveId });
});

test("nothing is sent while intelligence is off; then meaning finds what words miss, and no more", async () => {
  await switchTo(false);
  await upload(owner, driveId, "evening.txt", "Twilight harbour");
  await newDocument(owner, driveId, "Automobile insurance", { title: "Garage" });
  await newDocument(owner, driveId, "Dusk", { title: "Exact" });
  const { pageId } = await newDocument(owner, driveId, "Binned twilight");
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  expect(await titles("dusk")).toEqual(["Exact"]);
  await owner.api("GET /api/search", { q: "dusk" });
  expect([await progress(), model.requests]).toEqual([null, []]);

  await switchTo(true);
  await until({ model: "compatible/first", done: 3, error: null });
  expect(sent().join()).not.toContain("Binned");
  const { items, total } = await find("dusk");
  expect([items.map(({ title }) => title), total]).toEqual([["Exact", "evening.txt"], 2]);
  expect(items[1]?.snippet).toEqual([{ text: "Twilight harbour", match: false }]);
  expect(await titles("text files about dusk")).toEqual(["evening.txt"]);
  expect((await owner.api("GET /api/search", { q: "car" })).items).toMatchObject([{ title: "Garage" }]);
  expect(await titles("giraffe")).toEqual([]);
  await find("dusk");
  expect(sent().filter((text) => text === "dusk")).toHaveLength(1);

  await switchTo(false);
  expect(await titles("dusk")).toEqual(["Exact"]);
});

test("closer pages that are closed neither show nor push an open one out", async () => {
  await owner.api("PUT /api/drives/{driveId}/members/{userId}", {
    driveId,
    userId: viewer.id,
    role: "viewer",
  });
  const { pageId } = await newDocument(owner, driveId, "twilight", { title: "Closed" });
  await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true });
  await newDocument(owner, driveId, "twilight over quiet harbours", { title: "Open" });
  await until({ done: 2 });
  expect(await titles("sunset", owner, 1)).toEqual(["Closed"]);
  expect(await find("sunset", viewer, 1)).toMatchObject({ items: [{ title: "Open" }], total: 1 });
});

test("a text is sent once for each model, and typing only once it pauses", async () => {
  const content = Array.from(
    { length: 120 },
    (_, line) => `Line ${line} of a long and rather dull report.\n`,
  ).join("");
  const { pageId } = await newDocument(owner, driveId, content, { title: "Report" });
  await newDocument(owner, driveId, content, { title: "Copy" });
  await until({ done: 2 });
  const first = sent();
  expect([new Set(first).size, first.length > 5, model.requests.length < first.length]).toEqual([
    first.length,
    true,
    true,
  ]);

  await server.restart();
  const { text } = await openDocument(owner, pageId);
  for (const letter of "zebra ") text.insert(text.toString().indexOf("Line 60"), letter);
  await expect.poll(() => sent().join(), PATIENTLY).toContain("zebra Line 60");
  await until({ done: 2 });
  expect(sent().length - first.length).toBeLessThanOrEqual(2);

  await choose("second");
  await until({ model: "compatible/second", done: 2 });
  expect(model.requests.at(-1)?.model).toBe("second");
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  const hash = hashOf(sent().find((chunk) => chunk.includes("zebra")) ?? "");
  const kept = server.services.db.selectFrom("embeddings").select("model").where("hash", "=", hash);
  await expect.poll(() => kept.execute(), PATIENTLY).toEqual([]);
});

test("an outage shows and passes; a page that is turned down fails alone until it is retried", async () => {
  model.script.before = () => 503;
  await newDocument(owner, driveId, "Poison");
  await newDocument(owner, driveId, "Wholesome");
  await until({ waiting: 2, error: "The embedding model did not answer: Scripted 503" });
  model.script.before = (input) => (input.includes("Poison") ? 400 : undefined);
  await until({ done: 1, failed: 1, error: expect.stringContaining("Scripted 400") });
  model.script.before = undefined;
  await owner.api("POST /api/buckets/{bucketId}/indexing/retry", { bucketId: driveId });
  await until({ done: 2, failed: 0, error: null });
});

test("a query that the model fails on, or never answers, goes by its words", async () => {
  await newDocument(owner, driveId, "Orchard ledger", { title: "Apples" });
  await until({ done: 1 });
  model.script.before = () => 500;
  expect(await titles("orchard")).toEqual(["Apples"]);
  model.script.before = () => new Promise(() => {});
  expect(await titles("ledger")).toEqual(["Apples"]);
  expect(sent()).toEqual(expect.arrayContaining(["orchard", "ledger"]));
});

test.runIf(isPostgres(server.services.db))(
  "without pgvector, search goes by words and the status says why",
  async () => {
    // The extension cannot be created over a type of its name.
    await sql`drop extension if exists vector; create type vector as ()`.execute(server.services.db);
    await server.restart();
    await newDocument(owner, driveId, "Twilight harbour", { title: "Evening" });
    expect([await titles("harbours"), await titles("dusk")]).toEqual([["Evening"], []]);
    expect(await progress()).toMatchObject({ model: null, error: expect.stringContaining("pgvector") });
    expect(model.requests).toEqual([]);
  },
);
