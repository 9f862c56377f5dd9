import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { testServer } from "../../../../../test/support/server.ts";
import {
  exported,
  openWorkspace,
  participate,
  publishStudy,
  resume,
} from "../../../../../test/support/study.ts";
import { EXPORT_FILES } from "../../../../shared/studies/exports.ts";
import { addJobs } from "../../../platform/jobs.ts";
import { EXPIRY_JOB } from "./expire.ts";

const server = await testServer();
const { owner, url } = server;

const end = [{ text: "End", action: { type: "end" } }];
const download = async (studyId, file, more = {}) =>
  Buffer.from(
    await (
      await owner.api.fetch("GET /api/studies/{studyId}/export", { studyId, file, ...more })
    ).arrayBuffer(),
  ).toString();

test("what people type stays text in CSV, and exact in JSON", async () => {
  const typed = {
    formula: "=1+1",
    quoted: 'a, "b"\nc\u2028d',
    dash: "- a list",
    minus: "-5",
    at: "@x",
    word: "naïve 🙂",
  };
  const items = [
    ...Object.keys(typed).map((id) => ({ id, text: id, answer: "free_text" })),
    { id: "n.deep", text: "n", answer: "numeric" },
  ];
  const { id, configId } = await publishStudy(owner, { pages: [{ id: "ask", survey: items, buttons: end }] });
  const me = await participate(url, configId, { PROLIFIC_PID: "=p", STUDY_ID: "s", SESSION_ID: "x" });
  me.draft("ask_survey", { ...typed, "n.deep": -3 });
  await me.click("End");
  const text = await download(id, "sessions");
  const [row] = parse(text, { columns: true });
  expect(Object.keys(row)).toEqual(Object.keys(row).toSorted());
  expect(text).not.toMatch(/^\ufeff|\n$/);
  expect(row).toMatchObject({
    status: "completed",
    userId: "",
    "prolific.prolificPid": "'=p",
    "session_state.formula": "'=1+1",
    "session_state.quoted": typed.quoted,
    "session_state.dash": "'- a list",
    "session_state.minus": "-5",
    "session_state.at": "'@x",
    "session_state.n": '{"deep":-3}',
  });
  expect(parse(await download(id, "survey-responses"), { columns: true })).toMatchObject([
    { "data.n.deep": "-3", "data.word": typed.word },
  ]);
  expect(await download(id, "sessions", { bom: true })).toBe(`\ufeff${text}`);
  const rows = await exported(owner, id, "sessions");
  expect(rows[0].session_state).toEqual({ ...typed, n: { deep: -3 } });
  expect(await download(id, "sessions", { format: "json" })).toBe(`${JSON.stringify(rows, null, 2)}\n`);
});

test("test runs stay out unless asked for, and an empty file keeps its header", async () => {
  const { id } = await publishStudy(owner, { pages: [{ id: "one", text: "Hello", buttons: end }] });
  const run = await owner.api("POST /api/studies/{studyId}/test-runs", {
    studyId: id,
    kind: "preview",
    participants: 250,
  });
  expect(await download(id, "groups")).toBe("groupId,matchedAt,poolId,sessionId,status,treatment");
  for (const file of EXPORT_FILES) expect(await download(id, file, { format: "json" })).toBe("[]\n");
  const all = JSON.parse(await download(id, "sessions", { format: "json", includeTest: true }));
  expect([new Set(all.map((row) => row.sessionId)).size, all[249].testRun]).toEqual([250, run.id]);
  expect(await download(id, undefined)).toMatch(/^PK[\s\S]*-workspace-edits\.csv/);
});

async function pair() {
  const components = [{ type: "chat", id: "c" }, { type: "live-workspace" }];
  const study = await publishStudy(owner, {
    pages: [
      { id: "lobby", components: [{ type: "matchmaking" }] },
      { id: "task", components, buttons: end },
    ],
  });
  const people = [
    await participate(url, study.configId, { PROLIFIC_PID: "leaver", STUDY_ID: "s", SESSION_ID: "x" }),
    await participate(url, study.configId),
  ];
  for (const [index, person] of people.entries()) {
    await expect.poll(() => person.chats.has("c")).toBe(true);
    await person.say("c", `words of ${index}`).saved;
    (await openWorkspace(person)).text.insert(0, `words of ${index}`);
  }
  await expect.poll(() => exported(owner, study.id, "workspace-edits")).toHaveLength(2);
  return { ...study, people };
}

test("deleting a participant leaves nothing of theirs, and all of their partner's", async () => {
  const { id, people } = await pair();
  const result = await owner.api("DELETE /api/studies/{studyId}/participants/{participant}", {
    studyId: id,
    participant: "leaver",
  });
  expect(result).toEqual({ sessions: 1, sharedWorkspacesKept: 0 });
  await expect.poll(() => people[0].connection).toBe("gone");
  const all = (await Promise.all(EXPORT_FILES.map((file) => download(id, file)))).join();
  expect([all.includes(people[0].id), all.includes("words of 0"), all.match(/words of 1/g).length]).toEqual([
    false,
    false,
    3,
  ]);
});

test("erasing a study takes its chats and workspaces with it", async () => {
  const { id, people } = await pair();
  const { db } = server.services;
  const { documentId } = people[0].shown("live-workspace")[0].props;
  const room = await db
    .selectFrom("studyRooms")
    .select("id")
    .where("studyId", "=", id)
    .executeTakeFirstOrThrow();
  await owner.api("DELETE /api/studies/{studyId}", { studyId: id });
  await expect.poll(() => people[1].connection).toBe("gone");
  await owner.api("DELETE /api/trash/{pageId}", { pageId: id });
  await expect
    .poll(() => db.selectFrom("documentLog").select("seq").where("documentId", "=", documentId).execute())
    .toEqual([]);
  expect(
    await db.selectFrom("conversationEvents").select("seq").where("conversationId", "=", room.id).execute(),
  ).toEqual([]);
});

test("a test run is deleted when its time is up, and real participants and newer runs stay", async () => {
  const { id: studyId } = await pair();
  const { db } = server.services;
  const start = () =>
    owner.api("POST /api/studies/{studyId}/test-runs", { studyId, kind: "preview", participants: 2 });
  const [old, newer] = [await start(), await start()];
  const seats = await Promise.all(old.tokens.map((token) => resume(url, token)));
  for (const seat of seats) await expect.poll(() => seat.chats.has("c")).toBe(true);
  await seats[0].say("c", "only a test").saved;
  (await openWorkspace(seats[0])).text.insert(0, "only a test");
  await expect.poll(() => exported(owner, studyId, "workspace-edits", { includeTest: true })).toHaveLength(3);
  const real = () => Promise.all(EXPORT_FILES.map((file) => download(studyId, file)));
  const before = await real();

  const key = `${studyId} ${old.id}`;
  const expiry = db.selectFrom("jobs").select("runAt").where("key", "=", key);
  expect(Math.round(((await expiry.executeTakeFirstOrThrow()).runAt - Date.now()) / 86_400_000)).toBe(30);
  await addJobs(db, EXPIRY_JOB, [key]);
  await expect.poll(() => expiry.execute()).toEqual([]);
  await expect.poll(() => seats[0].connection).toBe("gone");
  expect(await real()).toEqual(before);
  const sessions = await exported(owner, studyId, "sessions", { includeTest: true });
  expect(sessions.flatMap(({ testRun }) => testRun ?? [])).toEqual([newer.id, newer.id]);
  for (const table of ["studyRooms", "studyWorkspaces"] as const)
    expect(await db.selectFrom(table).select("id").where("cohort", "=", old.id).execute()).toEqual([]);
});
