import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { audited } from "../../../../test/support/audit.ts";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { attached } from "../../../../test/support/sources.ts";
import { temporaryFolders, writeFiles } from "../../../../test/support/uploads.ts";

const server = await testServer();
const { owner } = server;
const newFolder = temporaryFolders();
const attach = (path: string) => attached(owner, { kind: "folder", path });

test("a folder is indexed in place, and a scan finds new, changed and removed files", async () => {
  const path = newFolder({
    "a.txt": "walrus",
    "Cafe\u0301/b.txt": "two",
    "old/c.txt": "three",
    empty: "",
    ".env": "x",
    ".git/d": "x",
  });
  utimesSync(join(path, "a.txt"), 86_400, 86_400);
  const source = await attach(path);
  expect(await source.status()).toMatchObject({ state: "done", files: 4, problems: [] });
  const before = await source.tree();
  const fileId = before["Shared/a.txt"];
  expect(await source.read(fileId, { range: "bytes=1-2" })).toBe("al");
  expect(await source.read(before["Shared/empty"])).toBe("");
  await expect
    .poll(() => owner.api("GET /api/files/{fileId}", { fileId }), { timeout: 25_000 })
    .toMatchObject({ text: "walrus", file: { date: "1970-01-02T00:00:00.000Z" } });

  writeFiles(path, { "a.txt": "changed", "new/e.txt": "five" });
  utimesSync(join(path, "Cafe\u0301/b.txt"), 1, 1);
  rmSync(join(path, "old"), { recursive: true });
  await source.rescan();
  expect(await source.paths()).toEqual(
    ["", "Café/", "Café/b.txt", "a.txt", "empty", "new/", "new/e.txt"].map((name) => `Shared/${name}`),
  );
  expect(await source.read(fileId)).toBe("changed");
  const versions = async (pageId: string) =>
    (await owner.api("GET /api/pages/{pageId}/file-versions", { pageId })).items;
  expect(await versions(fileId)).toMatchObject([{ number: 2, size: 7 }]);
  expect(await versions(before["Shared/Café/b.txt"])).toMatchObject([{ number: 1 }]);

  writeFiles(path, { "old/c.txt": "three" });
  await source.rescan();
  expect(await source.tree()).toMatchObject(before);
  expect(await audited(owner, { topic: "settings" })).toContainEqual(
    expect.stringMatching(/^Owner attached the source .*Shared to “/),
  );
});

test("nothing done to its pages reaches the source, and a scan undoes none of it", async () => {
  const path = newFolder({ "a.txt": "one", "b.txt": "two", "c/d.txt": "three", "e/f.txt": "four" });
  const snapshot = () =>
    readdirSync(path, { recursive: true }).map((name) => [name, statSync(join(path, `${name}`)).ctimeMs]);
  const before = snapshot();
  const source = await attach(path);
  const { bucketId: driveId, sourceId } = source;
  const ids = await source.tree();
  const put = (name: string) =>
    owner.api("PUT /api/drives/{driveId}/files/{path}", { driveId, path: name }, { body: "mine" });
  await expect(put("Shared/a.txt")).rejects.toMatchObject({ status: 409 });
  await put("Shared/e/mine.txt");
  await newDocument(owner, driveId, "", { parentId: ids["Shared/e/"] });
  await owner.api("PATCH /api/pages/{pageId}", { pageId: ids["Shared/a.txt"], title: "renamed.txt" });
  for (const name of ["b.txt", "c/"])
    await owner.api("DELETE /api/pages/{pageId}", { pageId: ids[`Shared/${name}`] });
  await owner.api("DELETE /api/trash/{pageId}", { pageId: ids["Shared/b.txt"] });
  await source.rescan();
  const own = ["Shared/", "Shared/e/", "Shared/e/Notes", "Shared/e/mine.txt"];
  expect(await source.paths()).toEqual([...own, "Shared/e/f.txt", "Shared/renamed.txt"].sort());
  await owner.api("DELETE /api/sources/{sourceId}", { sourceId });
  await expect.poll(source.status).toBeUndefined();
  expect(await source.paths()).toEqual(own);
  await owner.api("DELETE /api/drives/{driveId}", { driveId });
  await server.restart();
  expect(snapshot()).toEqual(before);
});

test("a source that is gone or looks empty keeps its pages, and says why", async () => {
  const path = newFolder({ "a/b.txt": "one" });
  const source = await attach(path);
  const before = await source.tree();
  renameSync(path, `${path} away`);
  expect(await source.rescan()).toMatchObject({ state: "failed", error: "It does not exist.", files: 1 });
  await expect(source.read(before["Shared/a/b.txt"])).rejects.toMatchObject({ status: 503 });
  mkdirSync(path);
  expect(await source.rescan()).toMatchObject({ state: "failed", error: expect.stringContaining("empty") });
  expect(await source.tree()).toEqual(before);
  renameSync(`${path} away`, path);
  expect(await source.rescan()).toMatchObject({ state: "done", error: null });
  expect(await source.read(before["Shared/a/b.txt"])).toBe("one");
});

test("no link is followed, even one put there after the scan", async () => {
  const outside = newFolder({ "b.txt": "outside" });
  const path = newFolder({ "a/b.txt": "inside", "c.txt": "inside", "kept.txt": "inside" });
  symlinkSync(outside, join(path, "folder link"));
  symlinkSync(join(outside, "b.txt"), join(path, "file link"));
  const source = await attach(path);
  const ids = await source.tree();
  expect(Object.keys(ids).join()).not.toContain("link");
  for (const [name, target] of [
    ["a", outside],
    ["c.txt", join(outside, "b.txt")],
  ]) {
    rmSync(join(path, name), { recursive: true });
    symlinkSync(target, join(path, name));
  }
  for (const name of ["a/b.txt", "c.txt"]) await expect(source.read(ids[`Shared/${name}`])).rejects.toThrow();
  await source.rescan();
  expect(await source.paths()).toEqual(["Shared/", "Shared/kept.txt"]);
});

test("a file that changed since the scan is not served in part, and is scanned at once", async () => {
  const path = newFolder({ "a.txt": "one" });
  const source = await attach(path);
  const pageId = (await source.tree())["Shared/a.txt"];
  writeFiles(path, { "a.txt": "a longer text" });
  await expect
    .poll(() => source.read(pageId).catch(({ status }) => status), { timeout: 25_000 })
    .not.toBe(409);
  expect(await source.read(pageId)).toBe("a longer text");
});

test("many files keep one page each, over several batches and a second scan", async () => {
  const names = Array.from({ length: 260 }, (_, index) => `${index % 3}/${index}.bin`);
  const source = await attach(newFolder(Object.fromEntries(names.map((name) => [name, name]))));
  const before = await source.tree();
  expect(await source.rescan()).toMatchObject({ files: 260 });
  expect(Object.keys(before)).toHaveLength(264);
  expect(await source.tree()).toEqual(before);
});

test("what may not be attached is refused with the reason", async () => {
  const { dataDir } = server.services.settings;
  const bucketId = await newDrive(owner);
  const folder = newFolder({ "a.txt": "one" });
  symlinkSync(dataDir, join(folder, "data"));
  mkdirSync(join(dataDir, "inner"));
  const request = (path: string, who = owner.api) =>
    who("POST /api/buckets/{bucketId}/sources", { bucketId, location: { kind: "folder", path } });
  for (const path of [dataDir, dirname(dataDir), join(dataDir, "inner"), join(folder, "data")])
    await expect(request(path)).rejects.toThrow("data folder");
  await expect(request("photos")).rejects.toThrow("whole path");
  await expect(request(join(folder, "none"))).rejects.toThrow("does not exist");
  await expect(request(join(folder, "a.txt"))).rejects.toThrow("not a folder");
  const driveAdmin = await invite(owner, "Admin", { driveId: bucketId, role: "admin" });
  await expect(request(folder, driveAdmin.api)).rejects.toMatchObject({ status: 403 });
  await expect(
    owner.api("GET /api/buckets/{bucketId}/sources", { bucketId: await newDrive(driveAdmin) }),
  ).rejects.toMatchObject({ status: 404 });
  await request(folder);
  await expect(request(`${folder}/`)).rejects.toThrow("already attached");
});
