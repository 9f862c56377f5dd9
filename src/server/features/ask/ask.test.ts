import { expect, test } from "vitest";
import { indexed } from "../../../../test/support/indexing.ts";
import { scriptedModel } from "../../../../test/support/model.ts";
import { type Caller, invite, keyOf, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();

async function library(env: Record<string, string>) {
  const { owner } = await testServer(env);
  const driveId = await newDrive(owner);
  await indexed(owner, driveId, "Trips/sunset.jpg", "not a picture");
  await indexed(
    owner,
    driveId,
    "terms.txt",
    `${"Preamble.\n".repeat(400)}Refunds to customers take 30 days.`,
  );
  const { pageId } = await newDocument(owner, driveId, "Refunds to customers: the canary.");
  await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true });
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const switchTo = (switches: object) => owner.api("PATCH /api/drives/{driveId}", { driveId, ...switches });
  await switchTo({ intelligence: true, agentEnabled: true });
  const place = { workspaceId: owner.workspaceId, bucketId: driveId };
  const ask = (query: string, who: Caller = viewer, more = {}) =>
    who.api("POST /api/workspace/{workspaceId}/bucket/{bucketId}/agent", { ...place, query, ...more });
  return { owner, viewer, ...place, switchTo, ask };
}
const [bare, served] = [await library({}), await library(model.env)];

test("a key with agent:run alone asks, and with no model gets an account of the hits", async () => {
  const { key, url, api } = await keyOf(bare.viewer, ["agent:run"]);
  const response = await fetch(
    `${url}/api/v1/workspaces/${bare.workspaceId}/buckets/${bare.bucketId}/agent`,
    {
      method: "POST",
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
      body: '{"query":"find photos of sunsets"}',
    },
  );
  expect(await response.json()).toMatchObject({
    answer: "Found 1 file (Images): sunset.jpg [1].",
    files: [{ title: "sunset.jpg", path: "/Trips/sunset.jpg" }],
    model: null,
  });
  await expect(api("GET /api/search", { q: "sunset" })).rejects.toMatchObject({ status: 403 });
  expect((await bare.ask("how long do refunds to customers take?")).answer).toBe(
    'Found 1 file, though without the word "long": terms.txt [1].',
  );
});

test("each switch is enforced by name, and bad input is refused", async () => {
  for (const [off, on] of [
    ["intelligence", "agentEnabled"],
    ["agentEnabled", "intelligence"],
  ]) {
    await bare.switchTo({ [off]: false, [on]: true });
    const refusal = await bare.ask("sunset").catch((error) => error);
    expect([refusal.status, refusal.message.includes(off), refusal.message.includes(on)]).toEqual([
      403,
      true,
      false,
    ]);
  }
  await bare.switchTo({ agentEnabled: true });
  await expect(bare.ask(" ")).rejects.toMatchObject({ status: 400 });
  await expect(bare.ask("sunset", bare.owner, { workspaceId: "other" })).rejects.toMatchObject({
    status: 404,
  });
});

test("a model is asked once, without tools, and sees only passages that the asker may", async () => {
  model.script("They take 30 days [1].");
  expect(await served.ask("what about refunds?")).toMatchObject({
    answer: "They take 30 days [1].",
    files: [{ title: "terms.txt" }],
    model: "compatible/scripted",
  });
  expect(model.requests).toMatchObject([{ tools: [], question: expect.stringContaining("take 30 days") }]);
  expect(model.requests[0]?.raw).not.toContain("canary");
});

test("with nothing found no model is asked, and if it fails the files are still given", async () => {
  expect(await served.ask("videos of giraffes")).toMatchObject({
    answer: "Nothing was found (Videos).",
    files: [],
  });
  expect(model.requests).toEqual([]);
  model.script({ error: { status: 500, message: "Overloaded" } });
  expect(await served.ask("refunds")).toMatchObject({
    answer: "Found 1 file: terms.txt [1].",
    note: expect.stringContaining("Overloaded"),
  });
});
