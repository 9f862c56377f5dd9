import { expect, test } from "vitest";
import { call, gate, scriptedModel } from "../../../../../test/support/model.ts";
import { testServer } from "../../../../../test/support/server.ts";
import { exported, participate, publishStudy } from "../../../../../test/support/study.ts";

const model = await scriptedModel();
const server = await testServer({ ...model.env, ANTHROPIC_BASE_URL: model.url });
const { owner, url } = server;

const agent = (more = {}) => ({ id: "bot", model: "small", system: "Be a seller.", ...more });
const tool = (name) => ({ name, description: name });
const chatPage = (agents) => ({
  id: "talk",
  components: [{ type: "chat", id: "c", props: { agents: agents.map(({ id }) => id) } }],
  buttons: [{ text: "End", action: { type: "end" } }],
});
const lobby = { id: "lobby", components: [{ type: "matchmaking" }] };

async function room(agents, { people = 1, ...more } = {}) {
  const study = await publishStudy(
    owner,
    { agents, pages: [...(people > 1 ? [lobby] : []), chatPage(agents)] },
    more,
  );
  const members = [];
  while (members.length < people) members.push(await participate(url, study.configId));
  await expect.poll(() => members.every((member) => member.chats.has("c"))).toBe(true);
  return { ...study, members, me: members[0] };
}
const lines = (person) => person.chats.get("c").messages.map(({ name, content }) => `${name}: ${content}`);
const settled = () =>
  expect
    .poll(() =>
      server.services.db
        .selectFrom("runs")
        .select("id")
        .where("state", "in", ["queued", "running"])
        .execute(),
    )
    .toEqual([]);

test("two people at once get one greeting, and one reply each, in order and with labels", async () => {
  const first = gate();
  model.script("Welcome.", () => first.opened.then(() => "One."), "Two.");
  const { members, id } = await room([agent({ sendFirstMessage: true })], { people: 2 });
  await expect.poll(() => lines(members[1])).toEqual(["bot: Welcome."]);
  await members[0].say("c", "Hi").saved;
  await members[1].say("c", "Hello").saved;
  first.open();
  const all = ["bot: Welcome.", "Participant 1: Hi", "Participant 2: Hello", "bot: One.", "bot: Two."];
  await expect.poll(() => members.map(lines)).toEqual([all, all]);
  await settled();
  expect(model.requests.map(({ messages }) => messages.slice(3).map(({ text }) => text))).toEqual([
    [],
    ["Participant 1: Hi"],
    ["Participant 1: Hi", "One.", "Participant 2: Hello"],
  ]);
  expect(model.requests[0].system).toMatch(/researcher[\s\S]*Be a seller/);
  expect((await exported(owner, id, "chat-messages")).map((row) => [row.senderId, row.senderType])).toEqual([
    ["agent:bot", "agent"],
    ...members.map((member) => [member.id, "participant"]),
    ["agent:bot", "agent"],
    ["agent:bot", "agent"],
  ]);
});

test("a repeated message is sent once, and a reload joins once", async () => {
  model.otherwise("Hello.");
  const { me, configId, id } = await room([agent({ trigger: "on_join" })]);
  await expect.poll(() => lines(me)).toEqual(["bot: Hello."]);
  const message = { id: "m", visit: me.view.visit, componentId: "c", content: "Hi" };
  await Promise.all([1, 2, 3].map(() => me.api("POST /api/participant/messages", message)));
  const again = await participate(url, configId, { key: me.key });
  await expect.poll(() => again.chats.has("c") && lines(again)).toEqual(["bot: Hello.", "Participant: Hi"]);
  await settled();
  expect(model.requests).toHaveLength(1);
  expect((await exported(owner, id, "sessions"))[0].session_state).toEqual({ chat: { messages_sent: 1 } });
});

test("every N counts from the agent's last words, and a condition is asked without the persona", async () => {
  model.script("No.", "YES", "Now.");
  const { me } = await room([agent({ trigger: { every: 2 }, replyCondition: "Are they stuck?" })]);
  for (const text of ["1", "2", "3", "4"]) await me.say("c", text).saved;
  await settled();
  await expect.poll(() => lines(me).filter((line) => line.startsWith("bot"))).toEqual(["bot: Now."]);
  expect(model.requests.map(({ system }) => [system.includes("stuck"), system.includes("seller")])).toEqual([
    [true, false],
    [true, false],
    [false, true],
  ]);
  expect(model.requests[2].question).toMatch(/Participant: 3$/);
});

test("tools change every member's state, are logged, and choose the next prompt", async () => {
  const prompts = [{ when: "session_state.mood == 'firm'", system: "Be {{session_state.mood}}." }];
  const tools = ["assign_state", "end_chat", "wave"].map(tool);
  const { members, me, id } = await room([agent({ prompts, tools, guardrails: false })], { people: 2 });
  model.script(
    call("assign_state", { path: "chat_group_id", value: "other" }),
    call("assign_state", { path: "mood", value: "firm" }),
    call("read_page", {}),
    "Fine.",
    { text: "Deal.", ...call("end_chat", { deal_reached: true, agreed_price: 9, treatment: "x" }) },
    "Bye.",
  );
  await me.say("c", "Offer").saved;
  await me.say("c", "Last offer").saved;
  await expect.poll(() => lines(members[1]).at(-1)).toBe("bot: Deal.\n\nBye.");
  expect(model.requests[3].results.map(({ error }) => error?.code)).toEqual([
    "invalid",
    undefined,
    "forbidden",
  ]);
  expect(model.requests[4].system).toMatch(/^Be firm\./);
  await expect(members[1].say("c", "Wait").saved).rejects.toMatchObject({ status: 409 });
  for (const { session_state } of await exported(owner, id, "sessions"))
    expect(session_state).toMatchObject({
      mood: "firm",
      chat_ended: true,
      deal_reached: true,
      agreed_price: 9,
      chat_group_id: session_state.group_id,
    });
  const calls = (await exported(owner, id, "events")).filter(({ type }) => type === "agent_tool_call");
  expect(calls.map(({ data }) => data.toolName)).toEqual([
    "assign_state",
    "assign_state",
    "read_page",
    "end_chat",
  ]);
});

test("a late tool call reaches neither the asker's next chat nor their new group", async () => {
  const agents = [agent({ tools: [tool("end_chat")] })];
  const practice = {
    ...chatPage(agents),
    id: "practice",
    buttons: [{ text: "On", action: { type: "next" } }],
  };
  const { configId, id } = await publishStudy(owner, { agents, pages: [practice, lobby, chatPage([])] });
  const thinking = gate();
  model.script(() => thinking.opened.then(() => call("end_chat", { agreed_price: 9 })), "Bye.");
  const [me, partner] = [await participate(url, configId), await participate(url, configId)];
  await me.say("c", "Nine").saved;
  for (const person of [me, partner]) await person.click("On");
  await expect.poll(() => [me, partner].every((person) => person.chats.has("c"))).toBe(true);
  thinking.open();
  await settled();
  for (const person of [me, partner]) await person.say("c", "Hello").saved;
  const sessions = await exported(owner, id, "sessions");
  expect(Object.fromEntries(sessions.map((row) => [row.sessionId, row.session_state.agreed_price]))).toEqual({
    [me.id]: 9,
  });
});

test("a reply that a restart cuts off is made again, and its tool is not used twice", async () => {
  const { me, id } = await room([agent({ tools: [tool("wave")] })]);
  model.script(call("wave"), { text: "A first attempt that is long.", holdMidway: gate().opened }, "Whole.");
  await me.say("c", "Hi").saved;
  await expect.poll(() => me.chats.get("c").writing?.text).toMatch(/^A first/);
  await server.restart();
  await expect
    .poll(() => me.chats.get("c"))
    .toMatchObject({ messages: [{ content: "Hi" }, { content: "Whole." }] });
  await settled();
  expect((await exported(owner, id, "events")).map(({ type }) => type)).toEqual(["agent_tool_call"]);
});

test("a failure or a spent cap gets an apology that says nothing of it", async () => {
  const { me, id } = await room([agent()]);
  await owner.api("PATCH /api/studies/{studyId}", { studyId: id, tokenCap: 100 });
  model.script({ error: { status: 401, message: "Bad key" } }, "Hello.");
  for (const text of ["1", "2", "3"]) await me.say("c", text).saved;
  const sorry = "System: Sorry, the assistant could not reply.";
  await expect
    .poll(() => lines(me).filter((line) => !line.startsWith("Participant")))
    .toEqual([sorry, "bot: Hello.", sorry]);
  const errors = (await exported(owner, id, "events")).map(({ data }) => data.message);
  expect(errors).toEqual([
    expect.stringContaining("the key was refused"),
    "This session has used its 100 tokens.",
  ]);
});

test("a study with keys of its own uses no others", async () => {
  model.otherwise("Hello.");
  const agents = [agent({ model: "claude-test" }), agent({ id: "other", model: "gpt-test" })];
  const { me } = await room(agents, { keys: { anthropic: "the-study-key" } });
  await me.say("c", "Hi").saved;
  await expect
    .poll(() =>
      lines(me)
        .slice(1)
        .map((line) => line.split(":")[0]),
    )
    .toEqual(["bot", "System"]);
  expect(model.requests.map(({ path }) => path)).toEqual(["/v1/messages"]);
});

test("keys that cannot be read do not give way to the server's", async () => {
  model.otherwise("Hello.");
  const { me, id } = await room([agent()]);
  await server.services.db
    .updateTable("studies")
    .set({ sealedKeys: "unreadable" })
    .where("id", "=", id)
    .execute();
  await me.say("c", "Hi").saved;
  await expect.poll(() => lines(me).at(-1)).toMatch(/^System/);
  expect([model.requests, (await exported(owner, id, "events"))[0].data.message]).toEqual([
    [],
    expect.stringContaining("Enter them again"),
  ]);
});

test("a message that was waiting when the chat ended cannot change the deal", async () => {
  const { me, id } = await room([agent({ tools: [tool("end_chat")] })]);
  const thinking = gate();
  model.script(() => thinking.opened.then(() => call("end_chat", { agreed_price: 9 })), "Bye.");
  for (const text of ["Nine", "Or eight"]) await me.say("c", text).saved;
  thinking.open();
  await settled();
  expect(model.requests).toHaveLength(2);
  expect((await exported(owner, id, "sessions"))[0].session_state.agreed_price).toBe(9);
});
