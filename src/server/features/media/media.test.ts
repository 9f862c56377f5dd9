import { expect, test } from "vitest";
import { newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const { owner } = await testServer();
const { api } = owner;
const driveId = await newDrive(owner);

const put = (path: string, body: string) =>
  api("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body });
const share = (pageId: string, more = {}) =>
  api("PUT /api/pages/{pageId}/media", { pageId, public: true, ...more });
async function load(url: string, headers = {}) {
  const response = await fetch(url, { headers });
  return response.ok ? response.text() : response.status;
}

test("anyone loads the version that an editor made public, whole or in part, and no other", async () => {
  const { id } = await put("clip (1).mp4", "0123456789");
  const { url } = await share(id, { metadata: { wave: 1 } });
  expect(url).toMatch(/\/media\/\w{40}\/clip%20%281%29\.mp4$/);
  const part = await fetch(url, { headers: { range: "bytes=2-4" } });
  expect([part.status, part.headers.get("content-type"), await part.text()]).toEqual([
    206,
    "video/mp4",
    "234",
  ]);
  expect(await load(url.replace(/\w{40}/, id))).toBe(404);

  await put("clip (1).mp4", "newer");
  expect(await load(url)).toBe("0123456789");
  const { items } = await api("GET /api/drives/{driveId}/media", { driveId });
  expect(items.find(({ pageId }) => pageId === id)).toMatchObject({ outdated: true, size: 10 });
  expect(await share(id)).toMatchObject({ url, outdated: false, metadata: { wave: 1 } });
  expect(await load(url)).toBe("newer");
  expect(await share(id, { public: false })).toMatchObject({ url: null });
  expect(await load(url)).toBe(404);
});

test("the trash ends an address, and restoring does not bring it back", async () => {
  const { id, parentId: pageId } = await put("Stimuli/cat.png", "cat");
  const { url } = await share(id);
  await api("DELETE /api/pages/{pageId}", { pageId });
  expect(await load(url)).toBe(404);
  await api("POST /api/pages/{pageId}/restore", { pageId });
  expect(await load(url)).toBe(404);
  await share(id);
  expect(await load(url)).toBe("cat");
  await expect(share(pageId)).rejects.toThrow("Only a FILE");
});

test.each([
  ["page.html", undefined, "text/html"],
  ["drawing.svg", undefined, "image/svg+xml"],
  ["disguised.png", "Text/HTML; charset=utf-8", "text/html"],
  ["script.png", "Application/JavaScript", "text/plain; charset=utf-8"],
])("%s is served in a sandbox, and never as a script", async (name, contentType, served) => {
  const { url } = await share((await put(name, "<script>1</script>")).id, { contentType });
  const { headers } = await fetch(url, { method: "HEAD" });
  expect(headers.get("content-type")).toBe(served);
  expect(headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
  expect(headers.get("x-content-type-options")).toBe("nosniff");
});
