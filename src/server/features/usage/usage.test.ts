import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { ask, newAgent, send } from "../../../../test/support/chat.ts";
import { scriptedEmbedder } from "../../../../test/support/embedder.ts";
import { indexed, PATIENTLY, picture, settled, upload } from "../../../../test/support/indexing.ts";
import { call, gate, scriptedModel } from "../../../../test/support/model.ts";
import { exchange, newChat, switchOn } from "../../../../test/support/panel.ts";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { participate, publishStudy } from "../../../../test/support/study.ts";
import type { CapScope } from "../../../shared/usage.ts";
import { DAY_MS, dayOf, nextDay } from "./days.ts";

vi.setConfig({ testTimeout: 120_000 });

// The clock runs on from tomorrow's noon, so that no midnight falls inside a test.
const realNow = Date.now;
let ahead = nextDay(realNow()) + DAY_MS / 2 - realNow();
Date.now = () => realNow() + ahead;
afterAll(() => {
  Date.now = realNow;
});

const model = await scriptedModel();
const embedder = await scriptedEmbedder([]);
const embedding = {
  OPENROUTER_API_KEY: "scripted",
  OPENROUTER_BASE_URL: embedder.env.COTERIE_COMPATIBLE_URL,
};
const server = await testServer({ ...model.env, ...embedding, OPENAI_BASE_URL: model.url });
const { owner } = server;
const { db } = server.services;
const ada = await invite(owner, "Ada");
const driveId = await newDrive(ada);
const [agentId, expertId] = [
  await newAgent(ada, driveId, { title: "Merger adviser" }),
  await newAgent(ada, driveId),
];
await ada.api("GET /api/search", { q: "starts the threads" });

beforeEach(async () => {
  await db.deleteFrom("tokenUsage").execute();
  await db.deleteFrom("tokenCaps").execute();
});

const usage = (person = owner, filter = {}) => person.api("GET /api/usage", filter);
const cap = (scope: CapScope, tokens: number | null, id?: string) =>
  owner.api("PUT /api/usage/caps/{scope}", { scope, id, tokens });
const callsBy = (groups: { id: string; calls: number }[]) =>
  Object.fromEntries(groups.map(({ id, calls }) => [id, calls]));
const outcome = async (person = ada, pageId = agentId) => {
  const { done } = await ask(person, pageId);
  return done.error?.message ?? done.status;
};
const parked = (kind: string) =>
  expect
    .poll(() => db.selectFrom("jobs").selectAll().where("kind", "=", kind).execute(), PATIENTLY)
    .toMatchObject([{ runAt: nextDay(Date.now()), attempts: 0, leaseUntil: 0 }]);

async function studyReply(modelName: string, more = {}) {
  const agents = [{ id: "bot", model: modelName, system: "Chat.", sendFirstMessage: true }];
  const pages = [{ id: "talk", components: [{ type: "chat", id: "c", props: { agents: ["bot"] } }] }];
  const { configId } = await publishStudy(ada, { agents, pages }, more);
  const participant = await participate(server.url, configId);
  await expect.poll(() => participant.chats.get("c")?.messages.length, PATIENTLY).toBe(1);
  return participant.chats.get("c").messages[0].content;
}

test("every request to a model is counted once, under its member, agent and purpose", async () => {
  model.script(call("ask_agent", { agentId: expertId, question: "Well?" }));
  model.otherwise("Fine.");
  await ask(ada, agentId);
  const bucketId = await switchOn(ada, await newDrive(ada));
  await indexed(ada, bucketId, "clouds.png", await picture().png().toBuffer());
  await exchange(ada, await newChat(ada, bucketId), "Hello");
  const question = { workspaceId: ada.workspaceId, bucketId, query: "clouds" };
  await ada.api("POST /api/workspace/{workspaceId}/bucket/{bucketId}/agent", question);
  await studyReply("small");

  const report = await usage();
  expect(callsBy(report.purposes)).toEqual({
    chat: 2,
    consultation: 1,
    description: 1,
    panel: 2,
    ask: 1,
    study: 1,
  });
  expect(model.requests).toHaveLength(8);
  expect(report.total).toEqual({
    calls: 8,
    inputTokens: 800,
    outputTokens: 80,
    cachedTokens: 0,
    estimatedTokens: 0,
  });
  expect(callsBy(report.members)).toEqual({ [ada.id]: 7, [owner.id]: 0 });
  expect(callsBy(report.agents)).toMatchObject({ [agentId]: 2, [expertId]: 1, library: 2 });
  expect(callsBy(report.models)).toEqual({ "compatible/scripted": 7, "compatible/small": 1 });
  expect(callsBy((await usage(owner, { agentId })).days)).toEqual({ [dayOf(Date.now())]: 2 });
  await ada.api("DELETE /api/drives/{driveId}", { driveId: bucketId });
});

test("a stopped answer is estimated, and a failed turn keeps the steps that it took", async () => {
  model.script({ text: "word ".repeat(200), holdMidway: gate().opened });
  const turn = await send(ada, agentId);
  await turn.next("token");
  await ada.api("POST /api/runs/{runId}/stop", { runId: turn.runId });
  await turn.next("done");
  await expect.poll(async () => (await usage()).total.calls).toBe(1);
  const { total } = await usage();
  expect(Math.min(total.inputTokens, total.outputTokens)).toBeGreaterThan(0);
  expect(total.estimatedTokens).toBe(total.inputTokens + total.outputTokens);

  model.script(call("list_drives"), { error: { status: 400, message: "No." } });
  expect((await ask(ada, agentId)).done.status).toBe("failed");
  expect((await usage()).total).toMatchObject({ calls: 2, inputTokens: total.inputTokens + 100 });
});

test("a member sees only their own, and an admin no title of an agent that is closed to them", async () => {
  model.otherwise("Fine.");
  await ask(ada, agentId);
  await ask(owner, await newAgent(owner, await newDrive(owner), { title: "Mine" }));
  const own = await usage(ada);
  expect(own).toMatchObject({ today: 110, members: [{ name: "Ada" }], agents: [{ name: "Merger adviser" }] });
  expect(await usage(ada, { userId: owner.id })).toMatchObject({
    total: { calls: 0 },
    members: [],
    agents: [],
  });
  expect((await usage()).agents.map(({ name }) => name).sort()).toEqual(["Mine", null]);
  await expect(cap("agent", 5, expertId)).rejects.toMatchObject({ status: 404 });
  await cap("agent", 5, agentId);
  expect(await outcome()).toContain("This agent has reached the daily cap of 5 tokens");
});

test.each([
  ["workspace", "The workspace"],
  ["member", "The member"],
  ["agent", "This agent"],
] as const)("the %s cap stops a turn between steps, until the next day", async (scope, whose) => {
  await cap(scope, 200);
  model.otherwise(call("list_drives"));
  const { done } = await ask(ada, agentId);
  const tomorrow = dayOf(Date.now() + DAY_MS);
  expect(done.error).toEqual({
    code: "cap",
    message: expect.stringMatching(`^${whose}.* 200 .*00:00 UTC on ${tomorrow}`),
  });
  expect(await outcome()).toContain("daily cap");
  expect(model.requests).toHaveLength(2);
  ahead += DAY_MS;
  model.otherwise("Fine.");
  expect(await outcome()).toBe("completed");
  expect(await usage()).toMatchObject({ today: 110, days: [{ calls: 2 }, { calls: 1 }] });
  expect((await usage(owner, { days: 1 })).total.calls).toBe(1);
});

test("a member's own cap replaces the default, and covers their studies unless those bring keys", async () => {
  model.otherwise("Fine.");
  await cap("member", 0);
  await cap("member", null, ada.id);
  expect(await outcome()).toBe("completed");
  await owner.api("DELETE /api/usage/caps/{scope}", { scope: "member", id: ada.id });
  expect(await outcome()).toContain("daily cap of 0");
  expect((await owner.api("GET /api/audit", { limit: 3 })).items.map(({ summary }) => summary)).toEqual([
    expect.stringContaining("Owner removed the daily cap set for Ada"),
    expect.stringContaining("Owner gave Ada no daily cap"),
    expect.stringContaining("Owner gave each member a daily cap of 0 tokens"),
  ]);
  expect(await studyReply("small")).not.toMatch(/Fine|cap/);
  expect(await studyReply("gpt-5", { keys: { openai: "a-key-of-its-own" } })).toBe("Fine.");
  const report = await usage(ada);
  expect([report.today, callsBy(report.purposes)]).toEqual([110, { chat: 1, ownKeys: 1 }]);
});

test("descriptions and embeddings wait for a cap, and search and ask go on without a model", async () => {
  model.otherwise("Clouds.");
  await cap("workspace", 0);
  await owner.api("PUT /api/models/library/{use}", {
    use: "embedding",
    aiProvider: "openrouter",
    aiModel: "e",
  });
  const bucketId = await switchOn(ada, await newDrive(ada));
  await newDocument(ada, bucketId, "Harbour dues.");
  const fileId = await upload(ada, bucketId, "a.png", await picture(2).png().toBuffer());
  await parked("describe");
  const { file } = await ada.api("GET /api/files/{fileId}", { fileId });
  expect(file).toMatchObject({ state: "waiting", error: expect.stringContaining("daily cap") });
  const question = { workspaceId: ada.workspaceId, bucketId, query: "harbour" };
  expect(await ada.api("POST /api/workspace/{workspaceId}/bucket/{bucketId}/agent", question)).toMatchObject({
    files: [{ title: "Notes" }],
    note: expect.stringContaining("daily cap"),
  });
  const embedJobs = db
    .selectFrom("jobs")
    .select("runAt")
    .where("key", "=", bucketId)
    .where("kind", "=", "embed");
  await expect.poll(() => embedJobs.execute(), PATIENTLY).toEqual([{ runAt: nextDay(Date.now()) }]);
  expect([model.requests, embedder.requests]).toEqual([[], []]);

  await cap("workspace", null);
  expect((await settled(ada, fileId)).file.description).toBe("Clouds.");
  await expect.poll(async () => callsBy((await usage()).purposes).embedding, PATIENTLY).toBeGreaterThan(0);
  await ada.api("GET /api/buckets/{bucketId}/files", { bucketId, query: "port charges" });
  await expect.poll(async () => callsBy((await usage(ada)).purposes)).toEqual({ embedding: 1 });
  await ada.api("DELETE /api/drives/{driveId}", { driveId: bucketId });
  await owner.api("PUT /api/models/library/{use}", { use: "embedding", aiProvider: null });
});

test("an automation that a cap cuts short is asked again the next day", async () => {
  const bucketId = await switchOn(ada, await newDrive(ada));
  const action = { type: "ask", agentId: await newAgent(ada, bucketId), prompt: "Sum it up." } as const;
  const rule = { bucketId, name: "Rule", query: "", action };
  const { id: automationId } = await ada.api("POST /api/buckets/{bucketId}/automations", rule);
  const log = async () => (await ada.api("GET /api/automations/{automationId}/runs", { automationId })).items;
  await cap("member", 100);
  model.script(call("list_drives"), "An invoice.");
  await indexed(ada, bucketId, "a.txt", "Pay 42 crowns.");
  await parked("automate-ask");
  expect(await log()).toMatchObject([{ state: "waiting", reason: expect.stringContaining("daily cap") }]);
  ahead += DAY_MS;
  await expect
    .poll(log, PATIENTLY)
    .toMatchObject([{ state: "done", reason: null, turn: { answer: "An invoice." } }]);
});
