import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newDocument, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { openDocument } from "../../../../test/support/sync.ts";
import { isPostgres } from "../../platform/database.ts";
import { withIndex } from "./store.ts";

const server = await testServer();
const { owner } = server;
const driveId = await newDrive(owner);

const found = async (q: string, mode: "text" | "regex" = "text") =>
  (await owner.api("GET /api/search", { q, mode })).items.map((item) => item.id);

test("writes, renames, the trash and deletion show in the next search", async () => {
  const { pageId, version } = await newDocument(owner, driveId, "walrus", { title: "Arctic" });
  expect(await found("walrus")).toEqual([pageId]);
  await owner.api("PATCH /api/pages/{pageId}", {
    pageId,
    title: "Polar",
    content: "narwhal",
    baseVersion: version,
  });
  expect([await found("walrus"), await found("arctic"), await found("walrus", "regex")]).toEqual([
    [],
    [],
    [],
  ]);
  expect(await found("polar narwhal")).toEqual([pageId]);
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  expect(await found("narwhal")).toEqual([]);
  await owner.api("POST /api/pages/{pageId}/restore", { pageId });
  expect(await found("narwhal")).toEqual([pageId]);
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  expect(await found("narwhal")).toEqual([]);
});

test("typing dates a page without anyone searching, and none of it is missed", async () => {
  const { pageId, updatedAt } = await newDocument(owner, driveId);
  const { text } = await openDocument(owner, pageId);
  text.insert(0, "nul\0byte ");
  const dated = async () => Date.parse((await owner.api("GET /api/pages/{pageId}", { pageId })).updatedAt);
  await expect.poll(dated, { timeout: 25_000 }).toBeGreaterThan(Date.parse(updatedAt));
  const searches = [];
  for (let word = 0; word < 20; word++) {
    searches.push(found("byte"));
    text.insert(text.length, `typed${word}x `);
    await expect.poll(() => textOf(owner, pageId), { interval: 1 }).toBe(text.toString());
  }
  await Promise.all(searches);
  expect(await found("nul byte typed19x")).toEqual([pageId]);
});

test("words at both ends of a page with more than a megabyte of different ones are found together", async () => {
  const words = Array.from({ length: 120_000 }, (_, index) => `word${index}`);
  const { id } = await newDocument(owner, driveId, `opening ${words.join(" ")} closing`);
  expect(await found("opening word60000 closing")).toEqual([id]);
  expect(await found("opening absent")).toEqual([]);
  expect(await found("word119999 clos", "regex")).toEqual([id]);
});

test("a long document takes in a write at once, and typing a little later", async () => {
  const content = "Plain filler line.\n".repeat(8000);
  const { pageId, version } = await newDocument(owner, driveId, content);
  expect(await found("filler")).toEqual([pageId]);
  await owner.api("PATCH /api/pages/{pageId}", { pageId, content: `${content}ibis`, baseVersion: version });
  expect(await found("ibis")).toEqual([pageId]);
  (await openDocument(owner, pageId)).text.insert(0, "egret ");
  await expect.poll(() => found("egret")).toEqual([pageId]);
});

test("a lost index is built again, across many batches, and no page's date changes", async () => {
  for (let page = 0; page < 260; page++) await newDocument(owner, driveId, `heron${page % 2}`);
  const herons = async () =>
    (await owner.api("GET /api/search", { q: "heron1", limit: 200 })).items
      .map(({ id, updatedAt }) => id + updatedAt)
      .sort();
  const before = await herons();
  expect(before).toHaveLength(130);
  const { db, settings, search } = server.services;
  await search.close();
  if (isPostgres(db)) await withIndex(db).deleteFrom("searchPages").execute();
  else rmSync(join(settings.dataDir, "search.db"));
  await server.restart();
  expect(await herons()).toEqual(before);
});
