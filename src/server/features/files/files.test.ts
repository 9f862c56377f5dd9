import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { invite, keyOf, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { LIMITS } from "../../../shared/limits.ts";

const server = await testServer();
const { owner } = server;

const put = (driveId: string, path: string, body: BodyInit, who = owner.api) =>
  who("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body });
const download = (pageId: string, init?: RequestInit) =>
  fetch(`${server.url}/api/pages/${pageId}/file`, { headers: { ...owner.headers, ...init?.headers } });
const blobCount = () =>
  readdirSync(server.services.settings.dataDir, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && entry.parentPath.includes(join(server.services.settings.dataDir, "files")),
  ).length;

test("a file goes to its path, in NFC, and comes back with its name", async () => {
  const driveId = await newDrive(owner);
  const bytes = randomBytes(300_000);
  const page = await put(driveId, "Fotos/été/café 100% (1).PNG".normalize("NFD"), bytes);
  expect(page).toMatchObject({
    type: "FILE",
    path: "/Fotos/été/café 100% (1).PNG",
    file: { size: bytes.length, mediaType: "image/png" },
  });
  const response = await download(page.id);
  expect(bytes.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
  expect(response.headers.get("content-disposition")).toBe(
    `inline; filename="caf_ 100_ (1).PNG"; filename*=UTF-8''caf%C3%A9%20100%25%20%281%29.PNG`,
  );
  const headers = { "if-none-match": response.headers.get("etag") ?? "" };
  const unchanged = await download(page.id, { headers });
  expect(unchanged.status).toBe(304);
  expect(unchanged.headers.get("content-security-policy")).toMatch(/^sandbox;/);
  expect((await put(driveId, "Fotos/été/empty", new Blob([]))).parentId).toBe(page.parentId);
});

test("an existing path gets new bytes and keeps the old, until the page is deleted for good", async () => {
  const driveId = await newDrive(owner);
  const before = blobCount();
  const { id: pageId } = await put(driveId, "a.txt", "one");
  expect(await put(driveId, "a.txt", "three")).toMatchObject({ id: pageId, file: { size: 5 } });
  expect(await (await download(pageId)).text()).toBe("three");
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  expect((await download(pageId)).status).toBe(404);
  expect(blobCount()).toBe(before + 2);
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  await expect.poll(blobCount).toBe(before);
  await put(driveId, "b.txt", "two");
  await owner.api("DELETE /api/drives/{driveId}", { driveId });
  await expect.poll(blobCount).toBe(before);
});

test("an attachment shares its page's access, and only editors upload", async () => {
  const driveId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const { pageId } = await newDocument(owner, driveId);
  const input = { pageId, name: "shot" };
  const init = { body: "png", headers: { "content-type": "image/png" } };
  const file = await owner.api("POST /api/pages/{pageId}/attachments", input, init);
  expect(file).toMatchObject({ parentId: pageId, file: { mediaType: "image/png" } });
  const read = () => viewer.api.fetch("GET /api/pages/{pageId}/file", { pageId: file.id });
  expect(await (await read()).text()).toBe("png");
  await expect(viewer.api("POST /api/pages/{pageId}/attachments", input, init)).rejects.toMatchObject({
    status: 403,
  });
  await expect(put(driveId, "Notes/shot", "x", viewer.api)).rejects.toMatchObject({ status: 403 });
  await expect(put(driveId, "b", "x", (await keyOf(owner, ["read"])).api)).rejects.toMatchObject({
    status: 403,
  });
  await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true, grants: [] });
  await expect(read()).rejects.toMatchObject({ status: 404 });
});

test.each([
  ["a.svg", "image/svg+xml", "inline"],
  ["a.html", "text/html", "attachment"],
  ["a.js", "text/plain; charset=utf-8", "attachment"],
])("%s is served in a sandbox", async (name, type, kind) => {
  const { headers } = await download((await put(await newDrive(owner), name, "<svg/>")).id);
  expect(headers.get("content-type")).toBe(type);
  expect(headers.get("content-disposition")).toMatch(new RegExp(`^${kind};`));
  expect(headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
  expect(headers.get("x-content-type-options")).toBe("nosniff");
});

test("an upload that is too large or broken off leaves nothing", async () => {
  const driveId = await newDrive(owner);
  const before = blobCount();
  const begin = (length: number) => {
    const headers = { ...owner.headers, "content-length": length };
    const sending = request(`${server.url}/api/drives/${driveId}/files/x/big`, { method: "PUT", headers });
    sending.on("error", () => {}).write("start");
    return sending;
  };
  const large = begin(LIMITS.fileBytes + 1);
  expect((await once(large, "response"))[0].statusCode).toBe(413);
  large.destroy();
  const broken = begin(1000);
  await expect.poll(blobCount).toBe(before + 1);
  broken.destroy();
  await expect.poll(blobCount).toBe(before);
  expect((await owner.api("GET /api/drives/{driveId}/pages", { driveId })).items).toEqual([]);
  await expect(put(driveId, "a//b", "x")).rejects.toMatchObject({ status: 400 });
});

test.each([
  ["1", "attachment"],
  ["True", "attachment"],
  ["0", "inline"],
])("download=%s is taken as people write it", async (value, kind) => {
  const { id } = await put(await newDrive(owner), "a.txt", "text");
  const { headers } = await fetch(`${owner.url}/api/pages/${id}/file?download=${value}`, {
    headers: owner.headers,
  });
  expect(headers.get("content-disposition")).toMatch(new RegExp(`^${kind};`));
});

test("old versions are listed, downloaded and restored, and the same bytes make no new one", async () => {
  const driveId = await newDrive(owner);
  const { id: pageId } = await put(driveId, "a.txt", "one");
  for (const text of ["three", "three"]) await put(driveId, "a.txt", text);
  await owner.api("POST /api/pages/{pageId}/file-versions/{version}/restore", { pageId, version: 1 });
  const first = await owner.api("GET /api/pages/{pageId}/file-versions", { pageId, limit: 2 });
  expect(first.items).toMatchObject([
    { number: 3, size: 3, author: "Owner" },
    { number: 2, size: 5 },
  ]);
  const rest = await owner.api("GET /api/pages/{pageId}/file-versions", {
    pageId,
    cursor: first.nextCursor ?? "",
  });
  expect(rest.items).toMatchObject([{ number: 1 }]);
  const read = async (version?: number) =>
    (await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId, version })).text();
  expect([await read(), await read(2), await read(1)]).toEqual(["one", "three", "one"]);
  await expect(read(4)).rejects.toMatchObject({ status: 404 });
});

test.each([
  [{ range: "bytes=2-4" }, 206, "234", "bytes 2-4/10"],
  [{ range: "bytes=7-" }, 206, "789", "bytes 7-9/10"],
  [{ range: "bytes=-2" }, 206, "89", "bytes 8-9/10"],
  [{ range: "bytes=-99" }, 206, "0123456789", "bytes 0-9/10"],
  [{ range: "bytes=8-99" }, 206, "89", "bytes 8-9/10"],
  [{ range: "bytes=10-" }, 416, "", "bytes */10"],
  [{ range: "bytes=-0" }, 416, "", "bytes */10"],
  [{ range: "bytes=4-2" }, 200, "0123456789", null],
  [{ range: "bytes=0-1,4-5" }, 200, "0123456789", null],
  [{ range: "bytes=2-4", "if-range": '"older"' }, 200, "0123456789", null],
  [
    { range: "bytes=2-4", "if-range": `"${createHash("sha256").update("0123456789").digest("hex")}"` },
    206,
    "234",
    "bytes 2-4/10",
  ],
])("a download with %o", async (headers, ...expected) => {
  const response = await download((await put(await newDrive(owner), "a.mp3", "0123456789")).id, { headers });
  expect([response.status, await response.text(), response.headers.get("content-range")]).toEqual(expected);
  expect(response.headers.get("content-security-policy")).toMatch(/^sandbox;/);
});

test("files that arrive together share their folders, and one that is refused fails alone", async () => {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const before = blobCount();
  const late = request(`${server.url}/api/drives/${driveId}/files/a/late`, {
    method: "PUT",
    headers: editor.headers,
  });
  late.write("start");
  await expect.poll(blobCount).toBe(before + 1);
  await owner.api("PUT /api/drives/{driveId}/members/{userId}", {
    driveId,
    userId: editor.id,
    role: "viewer",
  });
  const sending = Array.from({ length: 40 }, (_, index) => put(driveId, `a/b/${index % 20}`, `${index}`));
  expect((await once(late.end(), "response"))[0].statusCode).toBe(403);
  const pages = await Promise.all(sending);
  expect(pages.map(({ title }) => title)).toEqual(pages.map((_, index) => `${index % 20}`));
  expect(new Set(pages.map(({ id }) => id)).size).toBe(20);
  expect(new Set(pages.map(({ parentId }) => parentId)).size).toBe(1);
  for (const { id, title } of pages)
    expect(Number(await (await download(id)).text()) % 20).toBe(Number(title));
});
