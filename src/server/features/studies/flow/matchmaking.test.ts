import { expect, test } from "vitest";
import { gate } from "../../../../../test/support/model.ts";
import { testServer } from "../../../../../test/support/server.ts";
import { participate, publishStudy } from "../../../../../test/support/study.ts";

const server = await testServer();
const { owner, url } = server;

const say = (id, more = {}) => ({
  id,
  components: [{ type: "text", props: { text: `${id} {{session_state.treatment}} {{session_state.tone}}` } }],
  ...more,
});
const lobby = (props = {}, more = {}) => ({
  id: "lobby",
  components: [{ type: "matchmaking", id: "m", props: { timeoutTarget: "alone", ...props } }],
  ...more,
});
const end = { buttons: [{ text: "End", action: { type: "end" } }] };
const pages = (first, task = {}) => [first, say("task", { ...end, ...task }), say("alone", { end: true })];
const many = (configId, count) =>
  Promise.all(Array.from({ length: count }, () => participate(url, configId)));
const tally = (values) =>
  Object.fromEntries(
    [...new Set(values)].map((value) => [value, values.filter((other) => other === value).length]),
  );
const isPresent = async ({ id }) =>
  !!(await server.services.db
    .selectFrom("studyPresence")
    .select("id")
    .where("sessionId", "=", id)
    .executeTakeFirst());
const status = (person) => person.shown("matchmaking")[0]?.props.status;

test("a crowd forms full groups, whose conditions rotate and whose own draws agree", async () => {
  const { configId, id } = await publishStudy(owner, {
    matchmaking: [
      {
        id: "trios",
        num_users: 3,
        timeoutTarget: "alone",
        assignment: { type: "block", conditions: ["a", "b"] },
      },
    ],
    pages: pages(lobby({ poolId: "trios" }), {
      onEnter: [
        {
          type: "randomize",
          stateKey: "tone",
          scope: "group",
          assignmentType: "balanced_random",
          conditions: ["warm", "cold"],
        },
      ],
    }),
  });
  const people = await many(configId, 25);
  await expect.poll(() => people.filter((person) => person.text()).length, { timeout: 20_000 }).toBe(24);
  const rows = await server.services.db
    .selectFrom("studyGroups")
    .selectAll()
    .where("studyId", "=", id)
    .execute();
  expect(Object.values(tally(rows.map((row) => row.groupId)))).toEqual(Array(8).fill(3));
  expect(tally(rows.map((row) => row.treatment))).toEqual({ a: 12, b: 12 });
  const seen = (row) => people.find((person) => person.id === row.sessionId).text();
  expect(new Set(rows.map((row) => `${row.groupId} ${seen(row)}`)).size).toBe(8);
  expect(tally(rows.map((row) => seen(row).split(" ")[2]))).toEqual({ warm: 12, cold: 12 });
});

test("nobody is matched with someone who has left, and a reload keeps their place and deadline", async () => {
  const { configId } = await publishStudy(owner, { pages: pages(lobby()) });
  const early = await participate(url, configId);
  const { endsAt } = early.shown("matchmaking")[0].props;
  early.close();
  await expect.poll(() => isPresent(early)).toBe(false);
  const late = await participate(url, configId);
  expect(status(late)).toBe("waiting");
  await server.restart();
  const back = await participate(url, configId, { key: early.key });
  expect(back.shown("matchmaking")[0]?.props.endsAt ?? endsAt).toBe(endsAt);
  await expect
    .poll(() => [back, late].map((person) => person.text().split(" ")[0]))
    .toEqual(["task", "task"]);
  expect([back.view.group?.position, late.view.group?.position]).toEqual([1, 2]);
});

test("a wait times out or is cancelled, and leaves the queue", async () => {
  const { configId } = await publishStudy(owner, { pages: pages(lobby({ timeoutSeconds: 1 })) });
  const slow = await participate(url, configId);
  await expect.poll(() => slow.text()).toMatch(/^alone/);
  const patient = await publishStudy(owner, {
    pages: pages(lobby({ timeoutTarget: undefined })).slice(0, 2),
  });
  const first = await participate(url, patient.configId);
  await first.act({ type: "cancel", componentId: "m" });
  const second = await participate(url, patient.configId);
  expect([status(first), status(second)]).toEqual(["cancelled", "waiting"]);
  expect((await first.act({ type: "rejoin", componentId: "m" })).group?.position).toBe(2);
});

test("a timer on the waiting page never parts a group", async () => {
  const timer = { type: "timer", props: { duration: 1, action: { target: "alone" } } };
  const form = { type: "survey", props: { items: [{ text: "Mood", answer: "text", required: false }] } };
  const { configId } = await publishStudy(owner, {
    pages: pages({ id: "lobby", components: [...lobby().components, timer, form] }),
  });
  const slow = await participate(url, configId);
  const saving = gate();
  slow.savers.add(() => saving.opened);
  await expect.poll(() => slow.view.timeIsUp || slow.text()).toBeTruthy();
  const pair = await many(configId, 2);
  saving.open();
  const people = [slow, ...pair];
  await expect.poll(() => people.every((person) => person.text())).toBe(true);
  expect(slow.view.group).toBeUndefined();
  for (const person of people) expect(person.text()).toMatch(person.view.group ? /^task/ : /^alone/);
});

test("what a match puts on show starts for every member", async () => {
  const draw = {
    type: "randomization",
    when: "session_state.group_id",
    props: { stateKey: "tone", target: "task" },
  };
  const { configId } = await publishStudy(owner, {
    pages: pages({ id: "lobby", components: [...lobby().components, draw], ...end }),
  });
  const people = await many(configId, 2);
  await expect.poll(() => people.map((person) => person.text().split(" ")[0])).toEqual(["task", "task"]);
});

test("a declared default is no condition, and a match keeps one that was drawn", async () => {
  const onEnter = [{ type: "randomize", assignmentType: "block", conditions: ["x", "y"] }];
  const { configId } = await publishStudy(owner, {
    session_state: { treatment: { type: "string", default: "none" } },
    pages: pages(lobby({}, { onEnter })),
  });
  const people = [await participate(url, configId), await participate(url, configId)];
  await expect.poll(() => people.map((person) => person.text().split(" ")[1])).toEqual(["x", "y"]);
});

test("a group is told when a member drops out, comes back and finishes", async () => {
  const { configId } = await publishStudy(owner, { pages: pages(lobby()) });
  const stays = await participate(url, configId);
  const goes = await participate(url, configId);
  const partner = () => stays.view.group?.members[1]?.status;
  await expect.poll(() => goes.text()).toMatch(/^task/);
  goes.close();
  await expect.poll(partner, { timeout: 25_000 }).toBe("dropped");
  const back = await participate(url, configId, { key: goes.key });
  await expect.poll(partner).toBe("here");
  await back.click("End");
  await expect.poll(partner).toBe("finished");
}, 60_000);
