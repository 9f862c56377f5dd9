import { expect, test } from "vitest";
import { ask, newAgent, send } from "../../../test/support/chat.ts";
import { call, scriptedModel } from "../../../test/support/model.ts";
import { newDocument, newDrive, textOf } from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";

const model = await scriptedModel();
const { owner } = await testServer(model.everyProvider);
const bare = await testServer();
const driveId = await newDrive(owner);
const { pageId } = await newDocument(owner, driveId, "Hello\n");
const anthropic = { aiProvider: "anthropic", aiModel: "claude-sonnet-4-5" };
const bodyOf = (index: number) => JSON.parse(model.requests[index]?.raw ?? "");

test.each([
  ["anthropic", "claude-sonnet-4-5", "/v1/messages"],
  ["openai", "gpt-5", "/v1/responses"],
  ["google", "gemini-2.5-flash", "/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse"],
  ["openrouter", "vendor/model", "/v1/chat/completions"],
  ["compatible", "local", "/v1/chat/completions"],
])("a tool loop runs over the wire format of %s", async (aiProvider, aiModel, path) => {
  const page = await newDocument(owner, driveId, "Hello\n");
  model.script(
    call("read_page", { pageId: page.id }),
    call("replace_lines", { pageId: page.id, startLine: 1, content: "Goodbye" }),
    "Changed it.",
  );
  const turn = await ask(owner, await newAgent(owner, driveId, { aiProvider, aiModel }));
  expect(turn.done).toMatchObject({ status: "completed", model: `${aiProvider}/${aiModel}` });
  expect([turn.text(), await textOf(owner, page.id)]).toEqual(["Changed it.", "Goodbye\n"]);
  expect(model.requests.map((request) => request.path)).toEqual([path, path, path]);
  expect(JSON.stringify(model.requests[1]?.results)).toContain("Hello");
});

test("without a provider the turn fails, saying how to connect one", async () => {
  const { done } = await ask(bare.owner, await newAgent(bare.owner, await newDrive(bare.owner)));
  expect(done.error).toEqual({ code: "no_model", message: expect.stringContaining("Settings, Models") });
});

test("thinking goes back unchanged to its own model, and to no other", async () => {
  const agent = await newAgent(owner, driveId, anthropic);
  model.script({ ...call("read_page", { pageId }), reasoning: "Let me look." }, "Seen.", "Again.");
  expect((await ask(owner, agent)).text()).toBe("Seen.");
  expect(bodyOf(1).messages[1].content[0]).toEqual({
    type: "thinking",
    thinking: "Let me look.",
    signature: expect.stringMatching(/./),
  });
  await owner.api("PATCH /api/pages/{pageId}/agent-config", { pageId: agent, aiModel: "claude-opus-4-1" });
  await ask(owner, agent);
  expect(model.requests[2]?.raw).not.toContain("Let me look.");
});

test("a later turn repeats the marked prefix of the one before", async () => {
  const agent = await newAgent(owner, driveId, anthropic);
  model.otherwise("Answer.");
  for (const question of ["First", "Hello there", "Third"]) await ask(owner, agent, question);
  const unmarked = (value: unknown) =>
    JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));
  const prefix = ({ tools, system, messages }: ReturnType<typeof bodyOf>) =>
    unmarked([tools, system, messages.slice(0, 2)]);
  expect(prefix(bodyOf(2))).toBe(prefix(bodyOf(1)));
  expect(bodyOf(1).messages[1].content[0].cache_control).toEqual({ type: "ephemeral" });
  expect(model.requests[2]?.raw.match(/cache_control/g)).toHaveLength(4);
});

test("roles alternate and no text is empty, whatever earlier turns left", async () => {
  const agent = await newAgent(owner, driveId, anthropic);
  model.script(
    { ...call("read_page", { pageId }), text: " " },
    "",
    { error: { status: 400, message: "Bad" } },
    "",
    "Fine.",
  );
  const errors = [];
  for (const question of ["a", "b", "c", "d"])
    errors.push((await ask(owner, agent, question)).done.error?.message);
  expect(errors).toEqual([
    undefined,
    "The model did not answer: Bad",
    "The model gave an empty answer.",
    undefined,
  ]);
  const { messages } = bodyOf(4);
  expect(messages.map(({ role }: { role: string }) => role[0]).join("")).toBe("uauauau");
  expect(JSON.stringify(messages)).not.toMatch(/"text":"\s*"/);
});

test("a long result is capped and says how to get the rest", async () => {
  const big = await newDocument(owner, await newDrive(owner), `${'"'.repeat(99)}\n`.repeat(550));
  model.script(
    call("read_page", { pageId: big.id }),
    call("update_page", { pageId: big.id, content: "" }),
    "Done.",
  );
  await ask(owner, await newAgent(owner, driveId));
  expect(model.requests[2]?.results).toMatchObject([
    { note: expect.stringContaining("Ask for less") },
    { error: { message: expect.stringContaining("only part") } },
  ]);
});

test("old turns are summarised and the newest kept; a model that takes less gets less", async () => {
  const agent = await newAgent(owner, driveId);
  model.otherwise(({ system }) => (system.startsWith("Summarise") ? "They counted." : "Noted."));
  for (let turn = 0; turn < 9; turn++) await ask(owner, agent, `turn-${turn} ${"x ".repeat(9000)}`);
  const summaries = model.requests.filter(({ system }) => system.startsWith("Summarise"));
  expect(summaries.map(({ question }) => question.match(/turn-\d/g)?.join())).toEqual([
    "turn-0,turn-1,turn-2,turn-3,turn-4",
  ]);
  expect(
    model.requests
      .at(-1)
      ?.raw.match(/turn-\d|They counted/g)
      ?.join(),
  ).toBe("They counted,turn-5,turn-6,turn-7,turn-8");

  model.otherwise(({ raw }) =>
    raw.includes("turn-7") ? { error: { status: 400, message: "prompt is too long" } } : "Fits.",
  );
  expect((await ask(owner, agent, "The newest")).text()).toBe("Fits.");
  expect(model.requests.at(-1)?.question).toContain("The newest");
});

test("many large results in one step are cut to what the model takes, and it is told", async () => {
  const agent = await newAgent(owner, driveId);
  const { pageId } = await newDocument(owner, await newDrive(owner), "a line of some length\n".repeat(2000));
  model.script({ calls: Array.from({ length: 12 }, () => ({ name: "read_page", input: { pageId } })) });
  model.otherwise(({ raw }) =>
    raw.length > 150_000 ? { error: { status: 400, message: "prompt is too long" } } : "Fits.",
  );
  expect((await ask(owner, agent)).text()).toBe("Fits.");
  const results = model.requests.at(-1)?.results;
  expect(results?.[0].complete).toBe(true);
  expect(results?.[11].note).toContain("Call again");
});

test("a busy provider is waited for visibly, within bounds, and the wait can be stopped", async () => {
  const agent = await newAgent(owner, driveId);
  const busy = (retryAfter: number) => ({ error: { status: 429, message: "Slow down", retryAfter } });
  model.script(busy(0), { error: { status: 529, message: "Overloaded" } }, "Through.", busy(3600), busy(50));
  const turn = await ask(owner, agent);
  expect([turn.all("status").length, turn.text()]).toEqual([2, "Through."]);
  expect((await ask(owner, agent)).done.error).toMatchObject({ code: "provider_failed" });
  const { runId, next } = await send(owner, agent);
  expect((await next("status")).text).toContain("50 s");
  await owner.api("POST /api/runs/{runId}/stop", { runId });
  expect((await next("done")).status).toBe("stopped");
});

test("a compatible server may omit a call's index, repeat its id, and end on usage alone", async () => {
  const usage = { prompt_tokens: 7, completion_tokens: 3 };
  const read = { id: "0", function: { name: "read_page", arguments: JSON.stringify({ pageId }) } };
  const calling = {
    chunks: [
      { choices: [{ delta: { tool_calls: [read] }, finish_reason: "tool_calls" }] },
      { choices: [], usage },
    ],
  };
  model.script(calling, calling, {
    chunks: [{ choices: [{ delta: { content: "Done." }, finish_reason: "stop" }] }, { usage }],
  });
  const turn = await ask(owner, await newAgent(owner, driveId));
  expect(turn.done).toMatchObject({ status: "completed", usage: { inputTokens: 21, outputTokens: 9 } });
  expect(new Set(turn.all("tool").map(({ callId }) => callId)).size).toBe(2);
  expect(model.requests[2]?.results).toMatchObject([{ complete: true }, { complete: true }]);
});

test("a stream with no finish reason is whole if it ends on usage, and otherwise fails with its text kept", async () => {
  const text = { choices: [{ delta: { content: "So far" } }] };
  model.script(
    { chunks: [text, { choices: [], usage: { prompt_tokens: 1, completion_tokens: 1 } }] },
    { chunks: [text] },
  );
  const agent = await newAgent(owner, driveId);
  const turns = [await ask(owner, agent), await ask(owner, agent)];
  expect(turns.map(({ done, text }) => `${done.status}: ${text()}`)).toEqual([
    "completed: So far",
    "failed: So far",
  ]);
});

test("an unknown tool or bad arguments run nothing, and the model is told why", async () => {
  const calls = [
    { name: "erase_page", input: { pageId } },
    { name: "rename_page", input: '{"pageId": ' },
    { name: "rename_page", input: { pageId, title: 5 } },
    { name: "read_page", input: { pageId: "a\0b" } },
  ];
  model.script({ calls }, "Sorry.");
  const turn = await ask(owner, await newAgent(owner, driveId));
  expect(model.requests[1]?.results.map(({ error }) => error.message)).toEqual(
    [/Your tools: .*read_page/, /not a valid JSON/, /^title: /, /NUL/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
  expect([turn.done.status, turn.all("change")]).toEqual(["completed", []]);
});

test("a stream tells proxies not to buffer it", async () => {
  const response = await owner.api.fetch("GET /api/pages/{pageId}/events", {
    pageId: await newAgent(owner, driveId),
  });
  expect(response.headers.get("x-accel-buffering")).toBe("no");
  await response.body?.cancel();
});
