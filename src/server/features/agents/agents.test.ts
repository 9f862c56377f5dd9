import { expect, test } from "vitest";
import { ask, newAgent, turnsOf } from "../../../../test/support/chat.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import { invite, keyOf, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { LIMITS } from "../../../shared/limits.ts";

const model = await scriptedModel();
const { owner } = await testServer({
  ...model.env,
  ANTHROPIC_API_KEY: "test",
  ANTHROPIC_BASE_URL: model.url,
});
const driveId = await newDrive(owner, "Team");
const configure = (pageId: string, config: object) =>
  owner.api("PATCH /api/pages/{pageId}/agent-config", { pageId, ...config });
const consult = (agentId: string) => call("ask_agent", { agentId, question: "Well?" });
const folder = async (driveId: string, title: string, parentId?: string) =>
  (await owner.api("POST /api/pages", { driveId, title, parentId, type: "FOLDER" })).id;

test("an agent is created and configured in two calls", async () => {
  const pageId = await newAgent(owner, driveId, {
    title: "Research Assistant",
    parentId: await folder(driveId, "Project"),
  });
  const config = {
    systemPrompt: "Cite your sources.",
    enabledTools: ["read_page", "regex_search", "glob_search", "multi_drive_search"],
    aiProvider: "anthropic",
    aiModel: "claude-sonnet-4-20250514",
  };
  await configure(pageId, config);
  expect(await configure(pageId, {})).toEqual({ ...config, role: "PARTNER" });
  model.script("Ready.");
  await ask(owner, pageId);
  expect(model.requests[0]).toMatchObject({
    path: "/v1/messages",
    model: config.aiModel,
    tools: config.enabledTools,
  });
  expect(model.requests[0]?.system).toContain(config.systemPrompt);
});

test("an unknown tool or provider is refused with the valid ones", async () => {
  const pageId = await newAgent(owner, driveId);
  const listing = (valid: string) => ({ status: 400, message: expect.stringContaining(valid) });
  await expect(configure(pageId, { enabledTools: ["fly"] })).rejects.toMatchObject(listing("read_page"));
  await expect(configure(pageId, { aiProvider: "acme" })).rejects.toMatchObject(listing("anthropic, openai"));
  await expect(
    owner.api("PATCH /api/drives/{driveId}", { driveId, aiProvider: "acme" as never }),
  ).rejects.toMatchObject(listing("anthropic, openai"));
});

test("the model is the agent's, else the drive's, else the asker's, else the server's", async () => {
  const member = await invite(owner, "Member");
  const driveId = await newDrive(member);
  const pageId = await newAgent(member, driveId);
  model.otherwise("Yes.");
  const choice = (aiModel: string) => ({ aiProvider: "compatible", aiModel }) as const;
  await ask(member, pageId);
  await member.api("PUT /api/me/model", choice("asker"));
  await ask(member, pageId);
  await member.api("PATCH /api/drives/{driveId}", { driveId, ...choice("drive") });
  await ask(member, pageId);
  await member.api("PATCH /api/pages/{pageId}/agent-config", { pageId, ...choice("agent") });
  await ask(member, pageId);
  expect(model.requests.map((request) => request.model)).toEqual(["scripted", "asker", "drive", "agent"]);
});

test("roles differ in tools and tone, and a list narrows a role but never widens it", async () => {
  const { items } = await owner.api("GET /api/agent-tools");
  const named = (keep: (tool: (typeof items)[number]) => boolean) =>
    items
      .filter(keep)
      .map(({ name }) => name)
      .sort();
  const manager = ["ask_agent", "create_page", "list_pages", "read_page", "update_task"];
  model.otherwise("Yes.");
  for (const [role, enabledTools, expected] of [
    ["PARTNER", [], named(() => true)],
    ["PLANNER", [], named(({ effect }) => effect === "read")],
    ["WRITER", [], named(({ group }) => group !== "agents")],
    ["PARTNER", manager, manager],
    ["PARTNER", ["read_page", "replace_lines"], ["read_page", "replace_lines"]],
    ["PLANNER", ["read_page", "replace_lines"], ["read_page"]],
  ] as const) {
    await ask(owner, await newAgent(owner, driveId, { role, enabledTools: [...enabledTools] }));
    expect(model.requests.at(-1)?.tools.sort()).toEqual(expected);
    expect(model.requests.at(-1)?.system).toContain(`You are a ${role.toLowerCase()}`);
  }
});

test("a role is enforced when the call runs", async () => {
  const pageId = await newAgent(owner, driveId);
  model.script(async () => {
    await configure(pageId, { role: "PLANNER" });
    return call("create_page", { title: "New" });
  }, "I cannot.");
  expect((await ask(owner, pageId)).all("change")).toEqual([]);
  expect(model.requests[1]?.results[0].error.code).toBe("forbidden");
});

test("an agent knows its place, follows a move, and its view is what is sent", async () => {
  const site = await newDrive(owner);
  const project = await folder(site, "Website Redesign");
  const components = await folder(site, "UI Components", project);
  await newDocument(owner, site, "Use teal.", { title: "Brand Guidelines", parentId: project });
  await newDocument(owner, site, "Corners are round.", { title: "Button Spec", parentId: components });
  const pageId = await newAgent(owner, site, { title: "Design AI", parentId: components });
  model.script(call("list_pages"), "Teal, by the Brand Guidelines.", "Round.");
  const first = await ask(owner, pageId);
  expect(model.requests[0]?.system).toMatch(
    /\/Website Redesign\/UI Components\/Design AI.*Corners are round.*Use teal/s,
  );
  expect(first.all("message")[1]?.sources).toMatchObject([{ title: "Brand Guidelines" }]);

  await owner.api("PATCH /api/pages/{pageId}", { pageId, parentId: project });
  const view = await owner.api("GET /api/pages/{pageId}/agent-view", { pageId, question: "Corners?" });
  await ask(owner, pageId, "Corners?");
  const { system, messages, raw } = model.requests[2] ?? { messages: [] };
  expect(system).toMatch(/"\/Website Redesign\/Design AI".*Corners are round/s);
  expect(view.messages).toEqual(
    messages.map((message) => (message.text ? message : { ...message, text: "list_pages({})" })),
  );
  expect(view.tools.map(({ inputSchema }) => inputSchema)).toEqual(
    JSON.parse(raw ?? "").tools.map(
      (tool: { function: { parameters: unknown } }) => tool.function.parameters,
    ),
  );
});

test("a consulted agent answers with its own prompt, model and history, nested in the caller's turn alone", async () => {
  const agentId = await newAgent(owner, driveId, {
    title: "Budget Analyst",
    systemPrompt: "Count money.",
    aiModel: "finance",
  });
  model.script(
    "It is 40.",
    call("ask_agent", {
      agentId,
      agentPath: "/finance/Budget Analyst",
      question: "Q4 budget?",
      context: "A campaign",
    }),
    call("list_pages"),
    "Forty.",
    ({ results }) => `Finance says: ${results[0].answer}`,
  );
  await ask(owner, agentId, "Remember the budget");
  const marketing = await newAgent(owner, driveId, { title: "Marketing" });
  expect((await ask(owner, marketing)).text()).toBe("Finance says: Forty.");
  expect(model.requests[2]).toMatchObject({
    model: "finance",
    system: expect.stringContaining("Count money."),
    question: expect.stringMatching(/Marketing: Q4 budget\?\n\nContext: A campaign$/),
    messages: [{}, {}, { text: "It is 40." }, {}],
  });
  const [outer, inner] =
    (await turnsOf(owner, marketing))[0]?.parts.filter((part) => part.type === "tool") ?? [];
  expect(outer).toMatchObject({ page: { title: "Budget Analyst" }, output: { answer: "Forty." } });
  expect(inner).toMatchObject({ name: "list_pages", state: "done", parentCallId: outer?.callId });
  expect(await turnsOf(owner, agentId)).toHaveLength(1);
});

test("A asks B asks C, whose own call gets an error", async () => {
  const [a, b, c] = [
    await newAgent(owner, driveId),
    await newAgent(owner, driveId),
    await newAgent(owner, driveId),
  ];
  model.script(
    consult(b),
    consult(c),
    consult(a),
    "C",
    ({ results }) => `B${results[0].answer}`,
    ({ results }) => `A${results[0].answer}`,
  );
  const turn = await ask(owner, a);
  expect([turn.text(), turn.done.usage.outputTokens]).toEqual(["ABC", 60]);
  expect(model.requests[3]?.results[0].error.message).toContain("3 agents deep");
});

test.each([{ role: "PLANNER" as const }, { enabledTools: ["read_page", "ask_agent"] }])(
  "an agent that only reads gets no write done through others: %j",
  async (config) => {
    const [b, c] = [await newAgent(owner, driveId), await newAgent(owner, driveId, { role: "WRITER" })];
    model.script(consult(b), consult(c), call("create_page", { title: "New" }), "No.", "No.", "No.");
    expect((await ask(owner, await newAgent(owner, driveId, config))).all("change")).toEqual([]);
    expect(model.requests[3]?.results[0].error.code).toBe("forbidden");
  },
);

test("one budget covers the whole chain", async () => {
  const agentId = await newAgent(owner, await newDrive(owner));
  model.otherwise(consult(agentId));
  expect((await ask(owner, agentId)).done.error?.code).toBe("budget");
  expect(model.requests).toHaveLength(LIMITS.turn.steps);
});

test("a direct consultation never pauses, needs agent:run, and can be undone", async () => {
  const agentId = await newAgent(owner, driveId);
  const { pageId } = await newDocument(owner, driveId);
  model.script(call("trash", { pageId }), call("rename_page", { pageId, title: "Old" }), "Renamed instead.");
  const input = { agentId, question: "Tidy up" };
  await expect(
    (await keyOf(owner, ["read"])).api("POST /api/agents/{agentId}/ask", input),
  ).rejects.toMatchObject({ status: 403 });
  const { runId = "", ...result } = await owner.api("POST /api/agents/{agentId}/ask", input);
  expect(result).toMatchObject({ answer: "Renamed instead.", needsApproval: ["Move “Notes” to the trash?"] });
  expect(model.requests[1]?.results[0].error.code).toBe("needs_approval");
  expect(await turnsOf(owner, agentId)).toEqual([]);
  expect((await owner.api("POST /api/runs/{runId}/undo", { runId })).undone).toBe(1);
});

test("agents are listed by drive, with their tools on request", async () => {
  const member = await invite(owner, "Member");
  const [sales, legal] = [await newDrive(member, "Sales"), await newDrive(member, "Legal")];
  await newAgent(member, sales, { title: "Closer", enabledTools: ["search"], systemPrompt: "Sell." });
  await newAgent(member, legal, { title: "Counsel" });
  expect((await member.api("GET /api/drives/{driveId}/agents", { driveId: sales })).items).toMatchObject([
    { path: "/Closer", about: "Sell." },
  ]);
  const { items } = await member.api("GET /api/agents", { groupByDrive: true, includeTools: true });
  expect(items.slice(-2)).toMatchObject([
    { driveName: "Sales", agents: [{ tools: ["search"] }] },
    { driveName: "Legal", agents: [{ title: "Counsel" }] },
  ]);
  expect(items).not.toContainEqual(expect.objectContaining({ driveId }));
});
