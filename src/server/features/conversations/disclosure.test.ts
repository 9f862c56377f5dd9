import { expect, test } from "vitest";
import { ask, newAgent, send, turnsOf, watch } from "../../../../test/support/chat.ts";
import { call, gate, scriptedModel } from "../../../../test/support/model.ts";
import { invite, newDocument, newDrive, type Person, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner } = server;
const MARKER = "zebra7731";

/** A drive with a chat that two people read, and a page in it that only the owner can open. */
async function sharedChat() {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const secret = (
    await newDocument(owner, driveId, `The budget is ${MARKER}.\n`, { title: `Budget ${MARKER}` })
  ).id;
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: secret, restricted: true });
  return { driveId, editor, secret, chat: await newAgent(owner, driveId) };
}
const sent = () => model.requests.map(({ raw }) => raw).join();
const seenBy = async (person: Person, chat: string) =>
  JSON.stringify([
    await turnsOf(person, chat),
    await person.api("GET /api/pages/{pageId}/messages", { pageId: chat }),
  ]);

test("context, lists, searches, mentions and the open page leave a restricted page out, and tell only the asker", async () => {
  const { driveId, editor, secret, chat } = await sharedChat();
  await newAgent(owner, driveId, { title: `Agent ${MARKER}`, parentId: secret });
  await newDrive(owner, `Drive ${MARKER}`);
  const inputs = {
    search: { query: "budget" },
    regex_search: { pattern: "budget" },
    glob_search: { pattern: "**" },
    multi_drive_search: { searchQuery: "budget" },
    list_pages: {},
    list_drives: {},
    list_agents: {},
    multi_drive_list_agents: {},
  };
  model.script({ calls: Object.entries(inputs).map(([name, input]) => ({ name, input })) }, "Nothing.");
  const watching = await watch(editor, chat);
  const turn = await ask(owner, chat, `What is the budget? [This](/p/${secret})`, {
    pageContext: { pageId: secret, selection: MARKER },
  });
  await watching.next("done");
  expect(turn.all("tool").filter(({ state }) => state === "done")).toHaveLength(8);
  expect(sent() + JSON.stringify(watching.events)).not.toContain(MARKER);
  expect(turn.all("note").map(({ text }) => text)).toContainEqual(expect.stringContaining("There was more"));
  expect(watching.all("note")).toEqual([]);
});

test("a page that the run may read goes with its mention, and is named when it is open", async () => {
  const { driveId, chat } = await sharedChat();
  const { pageId } = await newDocument(owner, driveId, "old\n", { title: "Plan" });
  model.script(call("update_page", { pageId, content: "new\n" }), "Done.");
  await ask(owner, chat, `Rewrite [Plan](/p/${pageId})`, { pageContext: { pageId } });
  expect(model.requests[0]?.question).toContain(`has open beside this chat]\n{"id":"${pageId}"`);
  expect(await textOf(owner, pageId)).toBe("new\n");
});

test("a direct read waits for the asker, who releases the answer but never the page, nor to later joiners", async () => {
  const { driveId, editor, secret, chat } = await sharedChat();
  const read = call("read_page", { pageId: secret });
  model.script(
    read,
    "I may not.",
    read,
    call("search", { query: MARKER }),
    "It is ample.",
    "Yes, ample.",
    "I cannot say.",
  );
  const watching = await watch(editor, chat);
  const declined = await send(owner, chat);
  expect(await declined.answer(false)).toMatchObject({ reason: "disclosure" });
  await declined.next("done");
  const approved = await send(owner, chat);
  await approved.next("confirm");
  expect(sent()).not.toContain(MARKER);
  await approved.answer(true);
  await watching.next("done", 2);
  expect(model.requests[4]?.results.at(-1).items).toMatchObject([{ id: secret }]);
  expect(watching.text()).toContain("It is ample.");
  expect(JSON.stringify(watching.events) + (await seenBy(editor, chat))).not.toContain(MARKER);
  expect(await seenBy(owner, chat)).toContain(MARKER);

  await ask(owner, chat, "Repeat that");
  expect(model.requests[5]?.raw).toContain("It is ample.");
  expect(model.requests[5]?.raw).not.toContain(MARKER);

  const joiner = await invite(owner, "Joiner", { driveId, role: "editor" });
  const replay = await watch(joiner, chat, "0");
  await replay.next("done", 3);
  expect((await turnsOf(joiner, chat)).map(({ hidden }) => hidden)).toEqual([false, true, true]);
  await ask(joiner, chat, "What was said?");
  expect(JSON.stringify(replay.events) + (await seenBy(joiner, chat)) + model.requests[6]?.raw).not.toMatch(
    /is ample|, ample|zebra/,
  );
  expect(model.requests[6]?.raw).toContain("withheld");
  expect(await seenBy(editor, chat)).toContain("It is ample.");

  await owner.api("PUT /api/pages/{pageId}/access", { pageId: secret, restricted: false });
  for (const person of [owner, joiner]) expect(await seenBy(person, chat)).toContain(MARKER);
});

test("someone who joins during an answer gets a placeholder, and none of its changes", async () => {
  const driveId = await newDrive(owner);
  const chat = await newAgent(owner, driveId);
  const { pageId } = await newDocument(owner, await newDrive(owner), `${MARKER}\n`, { title: MARKER });
  const rest = gate();
  model.script(call("read_page", { pageId }), call("update_page", { pageId, content: "x" }), {
    text: `${MARKER} `.repeat(40),
    holdMidway: rest.opened,
  });
  const { runId, next, all } = await send(owner, chat);
  await next("token");
  const joiner = await invite(owner, "Joiner", { driveId, role: "editor" });
  const watching = await watch(joiner, chat);
  rest.open();
  await watching.next("done");
  expect(all("confirm")).toEqual([]);
  expect(watching.all("hidden")).toEqual([{ runId }]);
  expect(JSON.stringify(watching.events)).not.toContain(MARKER);
  await expect(
    joiner.api("GET /api/runs/{runId}/changes/{index}", { runId, index: 0 }),
  ).rejects.toMatchObject({ status: 404 });
});

test("a drive's name and an error's subject count as read", async () => {
  const other = await newDrive(owner, MARKER);
  const { pageId } = await newDocument(owner, other);
  for (const step of [
    call("list_drives"),
    call("read_page", { pageId, lineStart: 9 }),
    call("list_trash", { driveId: other }),
  ]) {
    const driveId = await newDrive(owner);
    const chat = await newAgent(owner, driveId);
    model.script(step, "Seen.");
    await ask(owner, chat);
    const joiner = await invite(owner, "Joiner", { driveId, role: "viewer" });
    expect(await turnsOf(joiner, chat)).toMatchObject([{ hidden: true, parts: [] }]);
  }
});

test("a consultation reads no more than its caller, and its card outlasts a restart", async () => {
  const { driveId, secret, chat } = await sharedChat();
  const agentId = await newAgent(owner, driveId, { title: "Finance" });
  model.script(
    call("ask_agent", { agentId, question: "What is the budget?" }),
    call("read_page", { pageId: secret }),
    "Ample.",
    "It is ample.",
  );
  const turn = await send(owner, chat);
  await turn.next("confirm");
  expect(sent()).not.toContain(MARKER);
  await server.restart();
  await expect.poll(() => turnsOf(owner, chat)).toMatchObject([{ state: "paused" }]);
  await turn.answer(true);
  await expect.poll(() => turnsOf(owner, chat)).toMatchObject([{ state: "completed" }]);
  expect(model.requests[2]?.results[0].content).toContain(MARKER);
  expect(model.requests[3]?.results[0].answer).toBe("Ample.");
});

test("a restricted agent is consulted only with approval", async () => {
  const { driveId, secret, chat } = await sharedChat();
  const agentId = await newAgent(owner, driveId, { parentId: secret, systemPrompt: MARKER });
  model.script(call("ask_agent", { agentId, question: "Well?" }), "No.");
  const turn = await send(owner, chat);
  await turn.answer(false);
  await turn.next("done");
  expect(sent()).not.toContain(MARKER);
});

test.each(["create_page", "update_page", "rename_page", "move_page"] as const)(
  "%s from a private chat to where others read waits for approval, once",
  async (name) => {
    const { driveId } = await sharedChat();
    const own = await newDrive(owner);
    const chat = await newAgent(owner, own);
    const [open, mine] = [await newDocument(owner, driveId, "text\n"), await newDocument(owner, own)];
    const input = {
      create_page: { parentId: open.id, title: "Copy" },
      update_page: { pageId: open.id, content: "copy\n" },
      rename_page: { pageId: open.id, title: "Copy" },
      move_page: { pageId: mine.id, parentId: open.id },
    }[name];
    model.script(
      call("read_page", { pageId: open.id }),
      call(name, input),
      "Done.",
      call("create_page", { driveId, title: "More" }),
      "Done.",
    );
    const turn = await send(owner, chat);
    expect((await turn.next("confirm")).reason).toBe("disclosure");
    expect(await owner.api("GET /api/pages/{pageId}", { pageId: open.id })).toMatchObject({
      title: "Notes",
      content: "text\n",
    });
    expect(
      (await owner.api("GET /api/drives/{driveId}/pages", { driveId, parentId: open.id })).items,
    ).toEqual([]);
    await turn.answer(true);
    await turn.next("done");
    expect([turn.all("change").length, (await ask(owner, chat)).all("change").length]).toEqual([1, 1]);
  },
);

test.each([
  ["restricted", "read_page"],
  ["moved", "search"],
  ["restricted", "context"],
])("a page that is %s after %s gave it takes its turns out of others' sight", async (how, source) => {
  const { driveId, editor, secret, chat } = await sharedChat();
  const { pageId } = await newDocument(owner, driveId, `Pay is ${MARKER}.\n`);
  const steps =
    source === "context" ? [] : [call(source, source === "search" ? { query: "pay" } : { pageId })];
  model.script(...steps, "It is ample.", "Yes, ample.");
  await ask(owner, chat);
  await ask(owner, chat);
  if (how === "moved") await owner.api("PATCH /api/pages/{pageId}", { pageId, parentId: secret });
  else await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true });
  expect(await seenBy(editor, chat)).toContain("It is ample.");
  expect(await seenBy(editor, chat)).not.toContain(MARKER);

  const joiner = await invite(owner, "Joiner", { driveId, role: "editor" });
  model.script(call("list_pages"), "I cannot say.");
  await ask(joiner, chat);
  expect(model.requests.at(-1)?.raw + (await seenBy(joiner, chat))).not.toMatch(/is ample|, ample|zebra/);
  expect(await turnsOf(joiner, chat)).toMatchObject([
    { hidden: true },
    { hidden: true },
    { hidden: false, parts: [{ output: { nextCursor: null } }, { text: "I cannot say." }] },
  ]);
});
