import { expect, test } from "vitest";
import { ask, listen, newAgent, send, turnsOf, watch } from "../../../../test/support/chat.ts";
import { call, gate, scriptedModel } from "../../../../test/support/model.ts";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { EVENTS } from "../../../shared/conversations.ts";
import { applyEvent } from "../../../shared/turns.ts";

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner } = server;
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });
const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
const LONG = Array.from({ length: 60 }, (_, index) => `word${index} 🙂`).join(" ");

test("everyone sees a turn live, attributed, and the same after a reload", async () => {
  const pageId = await newAgent(owner, driveId);
  const page = await newDocument(owner, driveId, "One\n", { title: "Plan" });
  const watching = await watch(viewer, pageId);
  model.script({ ...call("read_page", { pageId: page.id }), text: "Looking." }, "It says one.", "Yes.");
  await editor.api("POST /api/pages/{pageId}/typing", { pageId });
  const turn = await ask(owner, pageId, "What does it say?");
  await ask(editor, pageId, "Sure?");
  await watching.next("done", 2);

  expect(turn.text()).toBe("Looking.\n\nIt says one.");
  expect(turn.done).toMatchObject({ status: "completed", usage: { inputTokens: 200, outputTokens: 20 } });
  expect(turn.events.at(-1)?.name).toBe("done");
  for (const { name, data } of watching.events) EVENTS[name].parse(data);
  expect(watching.all("typing")).toMatchObject([{ sender: { name: "Editor" } }]);
  expect(await turnsOf(viewer, pageId)).toEqual(watching.events.reduce(applyEvent, []));
  expect((await viewer.api("GET /api/pages/{pageId}/messages", { pageId })).items).toMatchObject([
    { sender: { id: owner.id, name: "Owner" }, content: "What does it say?" },
    { sender: { id: pageId, name: "Assistant" }, content: turn.text(), sources: [{ title: "Plan" }] },
    { sender: { name: "Editor" }, content: "Sure?" },
    { content: "Yes." },
  ]);
  expect(model.requests[2]?.messages[1]?.text).toBe("Owner: What does it say?");
  expect(model.requests[2]?.question).toMatch(/Editor: Sure\?$/);
  await expect(send(viewer, pageId)).rejects.toMatchObject({ status: 403 });
});

test("a reload or a reconnect rejoins mid-answer with no text lost or doubled", async () => {
  const pageId = await newAgent(owner, driveId);
  const rest = gate();
  model.script({ text: LONG, holdMidway: rest.opened }, "Second.");
  const turn = await send(owner, pageId);
  await turn.next("token");
  turn.close();
  const first = turn.events.find(({ name }) => name === "token");
  const snapshot = await viewer.api("GET /api/pages/{pageId}/turns", { pageId });
  const [reloaded, fresh] = [await watch(viewer, pageId, snapshot.lastEventId), await watch(viewer, pageId)];
  const early = await watch(viewer, pageId, first?.id);
  // This message is stored in the middle of the answer's text.
  const queued = await send(editor, pageId);
  rest.open();
  await queued.next("done");
  const late = await watch(viewer, pageId, first?.id);
  await Promise.all([reloaded, fresh, early, late].map((stream) => stream.next("done", 2)));

  expect(reloaded.events.reduce(applyEvent, snapshot.items)).toEqual(await turnsOf(viewer, pageId));
  expect(fresh.text()).toBe(`${LONG}Second.`);
  for (const stream of [early, late])
    expect(turn.all("token")[0]?.text + stream.text()).toBe(`${LONG}Second.`);
  expect(model.requests[1]?.messages[2]).toEqual({ role: "assistant", text: LONG });
  expect(await (await watch(viewer, pageId, "99999")).next("reset")).toEqual({});
});

test("a repeated send starts no second turn", async () => {
  const pageId = await newAgent(owner, driveId);
  model.script("Once.");
  const turns = await Promise.all([1, 2, 3].map(() => ask(owner, pageId, "Hello", { id: "same" })));
  turns.push(await ask(owner, pageId, "Hello", { id: "same" }));
  expect(turns.map((turn) => [turn.runId, turn.text()])).toEqual(turns.map(() => [turns[0]?.runId, "Once."]));
  expect(model.requests).toHaveLength(1);
});

test("any editor stops a running, queued or paused turn, and every call keeps a result", async () => {
  const pageId = await newAgent(owner, driveId);
  const page = await newDocument(owner, driveId);
  model.script(call("trash", { pageId: page.id }), { text: LONG, holdMidway: gate().opened }, "Fine.");
  const paused = await send(owner, pageId);
  await paused.next("confirm");
  const running = await send(owner, pageId);
  await running.next("token");
  const queued = await send(owner, pageId);
  await expect(viewer.api("POST /api/runs/{runId}/stop", { runId: running.runId })).rejects.toMatchObject({
    status: 403,
  });
  for (const { runId, next } of [queued, running, paused, paused]) {
    await editor.api("POST /api/runs/{runId}/stop", { runId });
    expect((await next("done")).status).toBe("stopped");
  }
  expect(paused.all("tool").at(-1)?.state).toBe("error");
  await expect(paused.answer(true)).rejects.toMatchObject({ status: 409 });

  await ask(owner, pageId);
  expect(model.requests[2]?.results).toMatchObject([{ error: { code: "interrupted" } }]);
  expect(model.requests[2]?.raw).toContain("word0");
});

test("a restart fails the running turn, goes on with the queued one and keeps the card", async () => {
  const pageId = await newAgent(owner, driveId);
  const folder = await newDocument(owner, driveId, "", { title: "Old" });
  await newDocument(owner, driveId, "", { title: "Inner", parentId: folder.id });
  model.script(
    call("trash", { pageId: folder.id }),
    { text: LONG, holdMidway: gate().opened },
    "Queued.",
    "Trashed.",
  );
  const paused = await send(owner, pageId);
  const card = await paused.next("confirm");
  expect(card).toMatchObject({
    reason: "destructive",
    summary: "Move “Old” to the trash, with the page under it: “Inner”?",
  });
  await (await send(owner, pageId)).next("token");
  await send(owner, pageId);
  await server.restart();

  const states = async () => (await turnsOf(owner, pageId)).map(({ state }) => state);
  await expect.poll(states).toEqual(["paused", "failed", "completed"]);
  const [first, second] = await turnsOf(owner, pageId);
  expect(first?.confirm?.confirmId).toBe(card.confirmId);
  expect(second?.error?.code).toBe("interrupted");
  expect((await turnsOf(editor, pageId))[0]?.confirm).toBeUndefined();
  await expect(
    editor.api("POST /api/runs/{runId}/confirm", { ...card, approve: true }),
  ).rejects.toMatchObject({ status: 403 });
  await paused.answer(true);
  await expect.poll(states).toEqual(["completed", "failed", "completed"]);
  await expect(owner.api("GET /api/pages/{pageId}", { pageId: folder.id })).rejects.toMatchObject({
    status: 404,
  });
});

test("a declined card changes nothing, and a card that has gone stale is shown again", async () => {
  const pageId = await newAgent(owner, driveId);
  const page = await newDocument(owner, driveId);
  model.script(call("trash", { pageId: page.id }), "Left it.");
  const turn = await send(owner, pageId);
  await turn.next("confirm");
  await newDocument(editor, driveId, "", { title: "Added meanwhile", parentId: page.id });
  await turn.answer(true);
  expect((await turn.answer(false, 2)).summary).toContain("Added meanwhile");
  await turn.next("done");
  expect(model.requests[1]?.results[0].error.message).toContain("declined");
  expect((await owner.api("GET /api/pages/{pageId}", { pageId: page.id })).trashedAt).toBeNull();
});

test("a retry takes the old turn's place, and a fresh thread keeps the old one", async () => {
  const pageId = await newAgent(owner, driveId);
  model.script("First try.", "Second try.", "Fresh.");
  const { runId } = await ask(owner, pageId, "About [Plan](/p/none)\nplease");
  const again = listen(await editor.api.fetch("POST /api/runs/{runId}/retry", { runId }));
  await again.next("done");
  expect(again.all("message")[0]).toMatchObject({ retryOf: runId, sender: { name: "Editor" } });
  expect(model.requests[1]?.raw).not.toContain("First try");

  for (const _ of [1, 2])
    expect((await owner.api("POST /api/pages/{pageId}/threads", { pageId })).thread).toBe(2);
  await ask(owner, pageId, "Anew");
  expect(model.requests[2]?.raw).not.toContain("Second try");
  expect((await viewer.api("GET /api/pages/{pageId}/threads", { pageId })).items).toMatchObject([
    { thread: 2, title: "Anew", turns: 1 },
    { thread: 1, title: "About Plan please", turns: 2 },
  ]);
  const newest = await viewer.api("GET /api/pages/{pageId}/turns", { pageId, thread: 1, limit: 1 });
  const older = await viewer.api("GET /api/pages/{pageId}/turns", {
    pageId,
    thread: 1,
    cursor: newest.nextCursor ?? "",
  });
  expect([newest, older].map(({ items }) => items.map((turn) => turn.answer?.content))).toEqual([
    ["Second try."],
    ["First try."],
  ]);
});

test("a removed member's stream closes, and their running turn does no more", async () => {
  const pageId = await newAgent(owner, driveId);
  const leaver = await invite(owner, "Leaver", { driveId, role: "editor" });
  model.script(async () => {
    await owner.api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId: leaver.id });
    return call("create_page", { title: "Too late" });
  });
  const watching = await watch(owner, pageId);
  const stream = listen(
    await leaver.api.fetch("POST /api/pages/{pageId}/messages", { pageId, content: "Go" }),
  );
  await stream.ended;
  expect((await watching.next("done")).error?.code).toBe("forbidden");
  expect([stream.all("tool"), watching.all("change")]).toEqual([[], []]);
});

test("deleting a chat for good ends the turn that is running in it", async () => {
  const pageId = await newAgent(owner, driveId);
  const before = model.openRequests();
  model.script({ text: LONG, holdMidway: gate().opened });
  await (await send(owner, pageId)).next("token");
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  await expect.poll(() => model.openRequests()).toBeLessThanOrEqual(before);
});
