import { expect, onTestFinished, test, vi } from "vitest";
import { testServer } from "../../../test/support/server.ts";
import { LIMITS } from "../../shared/limits.ts";
import { operations } from "../api.ts";

const { url, owner } = await testServer();

test("the OpenAPI document and its reference page list every operation, without sign-in", async () => {
  const { paths } = await (await fetch(`${url}/api/openapi.json`)).json();
  const described = Object.values(paths).flatMap((methods) => Object.values(methods));
  expect(described.map(({ operationId }) => operationId).sort()).toEqual(
    [...new Set(operations.map(({ name }) => name))].sort(),
  );
  expect(paths["/api/drives/{id}/members/{userId}"].put).toMatchObject({
    parameters: [
      { name: "id", in: "path" },
      { name: "userId", in: "path" },
    ],
    security: [{ session: [] }, { key: ["write"] }],
    requestBody: { content: { "application/json": { schema: { required: ["role"] } } } },
  });
  const reference = await (await fetch(`${url}/api/docs`)).text();
  for (const { name } of operations) expect(reference).toContain(`id="${name}"`);
});

test.each([
  ["{", 400, "The body is not valid JSON."],
  ["[]", 400, "The body must be a JSON object."],
  ['{"name": " "}', 400, "name: must not be empty"],
  [`{"name": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, 400, expect.stringContaining("nested at most")],
  [" ".repeat(LIMITS.messageBytes + 1), 413, expect.stringContaining("at most")],
])("a bad body gets a clear error (%#)", async (body, status, message) => {
  const response = await fetch(`${url}/api/drives`, { method: "POST", headers: owner.headers, body });
  expect([response.status, (await response.json()).error.message]).toEqual([status, message]);
});

test("JSON saved with a BOM is read, and a name is stored as one line in NFC", async () => {
  const body = `\ufeff${JSON.stringify({ name: " Cafe\u0301\r\nnotes " })}`;
  const response = await fetch(`${url}/api/drives`, { method: "POST", headers: owner.headers, body });
  expect([response.status, (await response.json()).name]).toEqual([201, "Café notes"]);
});

test("an unknown API route is a JSON 404, and every answer forbids remote resources", async () => {
  const response = await fetch(`${url}/api/nothing`);
  expect([response.status, (await response.json()).error.code]).toEqual([404, "not_found"]);
  expect(response.headers.get("content-security-policy")).toContain(
    "default-src 'self'; img-src 'self' data: blob:",
  );
});

test("a quiet event stream tells proxies not to buffer it, and sends heartbeats", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const response = await owner.api.fetch("GET /api/events");
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  expect([response.headers.get("x-accel-buffering"), (await reader?.read())?.value]).toEqual([
    "no",
    ": open\n\n",
  ]);
  vi.advanceTimersByTime(15_000);
  expect((await reader?.read())?.value).toBe(": still here\n\n");
  await reader?.cancel();
});

test("an empty query parameter counts as absent", async () => {
  const response = await fetch(`${url}/api/search?q=draft&driveId=&mode=&limit=`, { headers: owner.headers });
  expect((await response.json()).items[0].title).toBe("Rough draft");
});
