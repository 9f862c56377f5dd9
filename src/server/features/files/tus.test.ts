import { randomBytes } from "node:crypto";
import { request } from "node:http";
import { Upload } from "tus-js-client";
import { expect, test } from "vitest";
import { type Caller, invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { sha256Of } from "../../../../test/support/resumed-upload.ts";
import { testServer } from "../../../../test/support/server.ts";
import { at, creation } from "../../../../test/support/uploads.ts";
import { LIMITS } from "../../../shared/limits.ts";

const server = await testServer();
const { owner } = server;
const endpoint = `${server.url}/api/uploads`;

const send = (method: string, url: string, headers: object, body?: BodyInit, who: Caller = owner) =>
  fetch(url, { method, headers: { ...who.headers, ...headers }, body });
async function create(size: number, metadata: Record<string, string>, who: Caller = owner) {
  const { headers } = await send("POST", endpoint, creation(size, metadata), undefined, who);
  return new URL(headers.get("location") ?? "", endpoint).href;
}
const offsetOf = async (url: string) => Number((await send("HEAD", url, {})).headers.get("upload-offset"));
const pageOf = ({ headers }: Response) => headers.get("coterie-page-id") ?? "";
const bytesOf = async (pageId: string, headers = {}) =>
  Buffer.from(
    await (await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId }, { headers })).arrayBuffer(),
  );
const partsOf = (url: string) =>
  server.services.db
    .selectFrom("uploadParts")
    .select("key")
    .where("uploadId", "=", url.slice(endpoint.length + 1))
    .execute();

test.each([
  ["in chunks", 250_000, { chunkSize: 100_000 }],
  ["in one request", 1000, { uploadDataDuringCreation: true }],
  ["starting in the first request", 250_000, { uploadDataDuringCreation: true, chunkSize: 100_000 }],
  ["by POST alone", 250_000, { overridePatchMethod: true, chunkSize: 100_000 }],
  ["an empty file", 0, {}],
])("the stock client uploads %s", async (_, size, options) => {
  const driveId = await newDrive(owner);
  const bytes = randomBytes(size);
  const metadata = { driveId, filename: "Été/café.mp4".normalize("NFD"), modified: "86400000" };
  const pageId = await new Promise<string>((resolve, onError) =>
    new Upload(bytes, {
      ...options,
      endpoint,
      metadata,
      headers: owner.headers,
      retryDelays: null,
      onError,
      onSuccess: ({ lastResponse }) => resolve(lastResponse.getHeader("coterie-page-id") ?? ""),
    }).start(),
  );
  expect(await owner.api("GET /api/files/{fileId}", { fileId: pageId })).toMatchObject({
    path: "/Été/café.mp4",
    file: { size, mediaType: "video/mp4", date: "1970-01-02T00:00:00.000Z" },
  });
  expect((await bytesOf(pageId)).equals(bytes)).toBe(true);
});

test("what arrived before a cut is kept, across a restart, and reads back in any range", async () => {
  const bytes = randomBytes(3000);
  const url = await create(3000, { driveId: await newDrive(owner), filename: "a.bin" });
  await send("PATCH", url, at(0), bytes.subarray(0, 1000));
  const known = () =>
    server.services.db.selectFrom("blobs").select("key").where("pageId", "is", null).execute();
  const before = (await known()).length;
  const cut = request(url, {
    method: "PATCH",
    headers: { ...owner.headers, ...at(1000), "content-length": 2000 },
  });
  cut.on("error", () => {}).write(bytes.subarray(1000, 1500));
  await expect.poll(known).toHaveLength(before + 1);
  cut.destroy();
  await expect.poll(() => offsetOf(url)).toBe(1500);
  await server.restart();
  const pageId = pageOf(await send("PATCH", url, at(1500), bytes.subarray(1500)));
  expect(pageOf(await send("HEAD", url, {}))).toBe(pageId);
  expect((await send("DELETE", url, {})).status).toBe(204);
  for (const [start, end] of [
    [0, 2999],
    [999, 1000],
    [1000, 1499],
    [1200, 1200],
    [1500, 2999],
    [5, 2000],
  ])
    expect(await bytesOf(pageId, { range: `bytes=${start}-${end}` })).toEqual(bytes.subarray(start, end + 1));
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  await expect.poll(() => partsOf(url)).toEqual([]);
});

test("of two requests for one offset, one is stored", async () => {
  const url = await create(8, { driveId: await newDrive(owner), filename: "a.txt" });
  const answers = await Promise.all(["aaaa", "bbbb"].map((body) => send("PATCH", url, at(0), body)));
  expect(answers.map(({ status }) => status).sort()).toEqual([204, 409]);
  const pageId = pageOf(await send("PATCH", url, at(4), "cccc"));
  const response = await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId });
  const hash = await sha256Of(response.clone().body as never);
  expect(await response.text()).toBe(answers[0].ok ? "aaaacccc" : "bbbbcccc");
  expect(response.headers.get("etag")).toBe(`"${hash}"`);
});

test("the protocol's headers and refusals", async () => {
  const driveId = await newDrive(owner);
  const options = await fetch(endpoint, { method: "OPTIONS" });
  expect([options.status, options.headers.get("tus-max-size")]).toEqual([204, String(LIMITS.fileBytes)]);
  const metadata = { driveId, filename: "a.txt" };
  const url = await create(4, metadata);
  expect(Object.fromEntries((await send("HEAD", url, {})).headers)).toMatchObject({
    ...creation(4, metadata),
    "upload-offset": "0",
    "cache-control": "no-store",
    "upload-expires": expect.stringMatching(/GMT$/),
  });
  const refused: [number, Response][] = [
    [412, await send("PATCH", url, { ...at(0), "tus-resumable": "0.2.2" }, "text")],
    [415, await send("PATCH", url, { ...at(0), "content-type": "text/plain" }, "text")],
    [409, await send("PATCH", url, at(1), "ext")],
    [400, await send("PATCH", url, at(-1), "text")],
    [413, await send("PATCH", url, at(0), "texts")],
    [404, await send("HEAD", `${endpoint}/none`, {})],
    [413, await send("POST", endpoint, creation(LIMITS.fileBytes + 1, metadata))],
    [400, await send("POST", endpoint, creation(4, { filename: "a.txt" }))],
    [400, await send("POST", endpoint, creation(4, { driveId, filename: "../a.txt" }))],
    [400, await send("POST", endpoint, creation(4, { driveId, filename: "a\0.txt" }))],
    [400, await send("POST", endpoint, creation(4, { ...metadata, modified: "yesterday" }))],
  ];
  for (const [status, response] of refused)
    expect([response.status, response.headers.get("tus-resumable")]).toEqual([status, "1.0.0"]);
  expect(await offsetOf(url)).toBe(0);
});

test("an upload stops when its sender loses the right, and nobody else sees it", async () => {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const url = await create(4, { driveId, filename: "private.txt" }, editor);
  expect((await editor.api("GET /api/uploads")).items).toMatchObject([{ path: "private.txt", received: 0 }]);
  expect(JSON.stringify(await owner.api("GET /api/uploads"))).not.toContain("private");
  await owner.api("PUT /api/drives/{driveId}/members/{userId}", {
    driveId,
    userId: editor.id,
    role: "viewer",
  });
  expect((await send("PATCH", url, at(0), "text", editor)).status).toBe(403);
});

test("a cancelled or abandoned upload leaves nothing", async () => {
  const driveId = await newDrive(owner);
  const [cancelled, abandoned] = [
    await create(9, { driveId, filename: "a" }),
    await create(9, { driveId, filename: "b" }),
  ];
  for (const url of [cancelled, abandoned]) await send("PATCH", url, at(0), "text");
  await send("DELETE", cancelled, {});
  expect([await partsOf(cancelled), (await partsOf(abandoned)).length]).toEqual([[], 1]);
  await server.services.db.updateTable("uploads").set({ expiresAt: 1 }).execute();
  expect((await send("PATCH", abandoned, at(4), "more")).status).toBe(404);
  await server.restart();
  await expect.poll(() => partsOf(abandoned)).toEqual([]);
});

test("attachments of one name are separate files", async () => {
  const { pageId: parentId } = await newDocument(owner, await newDrive(owner));
  const attach = async () =>
    pageOf(
      await send(
        "POST",
        endpoint,
        { ...creation(4, { parentId, filename: "a.png", attach: "true" }), ...at(0) },
        "text",
      ),
    );
  const [first, second] = [await attach(), await attach()];
  expect(second).not.toBe(first);
  expect(await owner.api("GET /api/pages/{pageId}", { pageId: second })).toMatchObject({
    parentId,
    title: "a.png",
  });
});
