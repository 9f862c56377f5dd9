import { expect, test } from "vitest";
import { listen } from "../../../../../test/support/chat.ts";
import { scriptedModel } from "../../../../../test/support/model.ts";
import { invite, newDrive } from "../../../../../test/support/people.ts";
import { testServer } from "../../../../../test/support/server.ts";
import { openWorkspace, participate, publishStudy } from "../../../../../test/support/study.ts";

const model = await scriptedModel();
const { owner, url, services } = await testServer(model.env);
const { api } = owner;

const STUDY = {
  agents: [{ id: "bot", model: "small", system: "Help." }],
  pages: [
    {
      id: "lobby",
      onEnter: [{ type: "randomize", stateKey: "frame", conditions: [..."abcde"], assignmentType: "block" }],
      components: [{ type: "matchmaking", props: { assignmentType: "block", conditions: ["x", "y"] } }],
    },
    {
      id: "talk",
      components: [
        { type: "chat", id: "c", props: { agents: ["bot"] } },
        { type: "live-workspace", props: { scope: "group" } },
      ],
      buttons: [{ text: "End", action: { type: "next" } }],
    },
    { id: "done", end: true },
  ],
};

async function pair(more = {}) {
  const { id: studyId, configId } = await publishStudy(owner, STUDY, more);
  const first = await participate(url, configId, { PROLIFIC_PID: "P1", STUDY_ID: "S", SESSION_ID: "X" });
  const second = await participate(url, configId);
  await expect.poll(() => first.chats.has("c") && second.chats.has("c")).toBe(true);
  return { studyId, configId, first, second };
}

test("the overview counts pages, queues, conditions, tokens and errors, with test runs only on request", async () => {
  const { studyId, configId, first, second } = await pair();
  const overview = (includeTest = false) =>
    api("GET /api/studies/{studyId}/monitor", { studyId, includeTest });
  model.script("Hello.");
  model.otherwise({ error: { status: 400, message: "No such model." } });
  await first.say("c", "One").saved;
  await first.say("c", "Two").saved;
  await expect.poll(async () => (await overview()).agentErrors.count).toBe(1);
  await second.click("End");
  (await participate(url, configId)).close();
  await api("POST /api/studies/{studyId}/test-runs", { studyId, kind: "preview", participants: 2 });

  const counts = (names: string, ...all: number[]) =>
    [...names].map((condition, at) => ({ condition, count: all[at] }));
  await expect.poll(overview).toMatchObject({
    ...{ sessions: 3, completed: 1, connected: 1, groups: 1 },
    pages: [
      { pageId: "lobby", connected: 0, away: 1, completed: 0 },
      { pageId: "talk", connected: 1, away: 0, completed: 0 },
      { pageId: "done", connected: 0, away: 0, completed: 1 },
    ],
    queues: [{ poolId: "default", waiting: 1, connected: 0 }],
    conditions: [
      { scope: "session", name: "frame", counts: counts("abcde", 1, 1, 1, 0, 0) },
      { scope: "pool", name: "default", counts: counts("xy", 1, 0) },
    ],
    agentErrors: { latest: [{ sessionId: first.id, agentId: "bot" }] },
  });
  expect((await overview()).tokens).toBeGreaterThan(0);
  const all = await overview(true);
  expect([all.sessions, all.conditions[0].counts]).toEqual([5, counts("abcde", 2, 2, 1, 0, 0)]);

  const ids = async (filter) =>
    (await api("GET /api/studies/{studyId}/sessions", { studyId, ...filter })).items.map(({ id }) => id);
  expect(await ids({ participant: "P1" })).toEqual([first.id]);
  expect(await ids({ participant: "P" })).toEqual([]);
  expect(await ids({ prefix: "P" })).toEqual([first.id]);
  expect(await ids({ prefix: second.id.slice(0, 10) })).toEqual([second.id]);
  expect(await ids({ status: "completed" })).toEqual([second.id]);
  expect(await ids({ pageId: "talk", status: "connected" })).toEqual([first.id]);
  expect(await ids({ pageId: "lobby", includeTest: true })).toHaveLength(3);
});

test("lists come in pages that miss and repeat nobody", async () => {
  const { studyId, configId } = await pair();
  for (let more = 0; more < 4; more++) await participate(url, configId);
  await api("POST /api/studies/{studyId}/test-runs", { studyId, kind: "simulation", participants: 5 });
  for (const [list, total] of [
    ["sessions", 11],
    ["groups", 3],
  ] as const) {
    const page = (more) => api(`GET /api/studies/{studyId}/${list}`, { studyId, includeTest: true, ...more });
    const ids = [];
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const { items, nextCursor } = await page({ limit: 2, cursor });
      ids.push(...items.map(({ id }) => id));
      cursor = nextCursor;
    }
    expect(ids).toHaveLength(total);
    expect(ids).toEqual((await page({})).items.map(({ id }) => id));
  }
});

test("an editor follows a group's chat until they lose the role, and through no other study", async () => {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const { studyId, first, second } = await pair({ driveId });
  await openWorkspace(first);
  const [group] = (await api("GET /api/studies/{studyId}/groups", { studyId })).items;
  expect(group).toMatchObject({
    treatment: "x",
    members: [
      { id: first.id, position: 1, prolificPid: "P1", status: "connected" },
      { id: second.id, position: 2 },
    ],
  });
  const placesOf = (ownerId, id = studyId) =>
    api("GET /api/studies/{studyId}/places/{ownerId}", { studyId: id, ownerId });
  await expect
    .poll(() => placesOf(group.id))
    .toMatchObject({ chats: [{ groupId: group.id }], workspaces: [{ groupId: group.id, mode: "freeform" }] });
  const places = await placesOf(second.id);
  expect(places).toEqual(await placesOf(group.id));

  const chatId = places.chats[0].id;
  const response = await editor.api.fetch("GET /api/studies/{studyId}/events", { studyId, chatId });
  const stream = listen(response);
  await expect.poll(() => stream.all("chat").length).toBeGreaterThan(0);
  model.otherwise("Noted.");
  await first.say("c", "Watched").saved;
  await expect.poll(() => JSON.stringify(stream.all("chat"))).toMatch(/Watched.*Noted\./);
  await expect.poll(() => stream.all("changed").length).toBeGreaterThan(1);
  await api("PUT /api/drives/{driveId}/members/{userId}", { driveId, userId: editor.id, role: "viewer" });
  await stream.ended;

  const other = await publishStudy(owner, STUDY);
  for (const asking of [
    () => placesOf(group.id, other.id),
    () => placesOf(first.id, other.id),
    () => api.fetch("GET /api/studies/{studyId}/events", { studyId: other.id, chatId }),
  ])
    await expect(asking()).rejects.toMatchObject({ status: 404 });
});

test("a burst of changes is told once", async () => {
  const { id: studyId } = await publishStudy(owner, STUDY);
  const stream = listen(await api.fetch("GET /api/studies/{studyId}/events", { studyId }));
  await expect.poll(() => stream.all("changed").length).toBe(1);
  await Promise.all(
    Array.from({ length: 500 }, () => services.bus.publish("study", { studyId, sessionIds: [] })),
  );
  await expect.poll(() => stream.all("changed").length).toBe(2);
});
