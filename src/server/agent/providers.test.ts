import { expect, test } from "vitest";
import { ask, newAgent, send } from "../../../test/support/chat.ts";
import { call, type Reply, scriptedModel } from "../../../test/support/model.ts";
import { newDocument, newDrive } from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";
import { usualModel } from "./providers-catalog.ts";

const model = await scriptedModel();
const { owner } = await testServer(model.everyProvider);
const driveId = await newDrive(owner);
const { pageId } = await newDocument(owner, driveId, "Hello\n");
const agentOf = (aiProvider: string, aiModel: string) => newAgent(owner, driveId, { aiProvider, aiModel });
const bodyOf = (index: number) => JSON.parse(model.requests[index]?.raw ?? "");
const thinking = (reasoning: string) => ({ ...call("read_page", { pageId }), reasoning });
const thoughtsSent = () => model.requests.map(({ raw }) => raw.match(/Thought \d/g)?.join() ?? "");

const read = { index: 0, id: "a", function: { name: "read_page", arguments: JSON.stringify({ pageId }) } };
const stream = (...deltas: object[]): Reply => ({
  chunks: [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason: "tool_calls" }] },
  ],
});

test("Claude is sent the thinking of the current turn, and not that made under an earlier context", async () => {
  const agent = await agentOf("anthropic", "claude-sonnet-5-5");
  model.script(thinking("Thought 1"), "Seen.", thinking("Thought 2"), "Again.");
  await ask(owner, agent);
  await ask(owner, agent);
  expect(thoughtsSent()).toEqual(["", "Thought 1", "", "Thought 2"]);
});

test("refused thinking is left out from then on, and a refusal without any ends the turn", async () => {
  const agent = await agentOf("anthropic", "claude-sonnet-5-5");
  const message = "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
  const refusal = { error: { status: 400, message } };
  model.script(thinking("Thought 1"), refusal, thinking("Thought 2"), "Seen.");
  expect((await ask(owner, agent)).text()).toBe("Seen.");
  expect(thoughtsSent()).toEqual(["", "Thought 1", "", "Thought 2"]);

  model.otherwise(refusal);
  expect((await ask(owner, agent)).done.error?.message).toContain(message);
  expect(model.requests).toHaveLength(6);
});

test("OpenRouter gets its reasoning details back, each block whole", async () => {
  const block = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
  const sealed = { type: "reasoning.encrypted", data: "opaque", id: "a", index: 1 };
  model.script(
    stream(
      { reasoning: "Let", reasoning_details: [{ ...block, text: "Let", signature: null }] },
      { reasoning: " me.", reasoning_details: [{ ...block, text: " me." }] },
      { reasoning_details: [{ ...block, signature: "signed" }] },
      { tool_calls: [read], reasoning_details: [sealed] },
    ),
    "Seen.",
  );
  expect((await ask(owner, await agentOf("openrouter", "vendor/model"))).text()).toBe("Seen.");
  expect(bodyOf(1).messages[2].reasoning_details).toEqual([
    { ...block, text: "Let me.", signature: "signed" },
    sealed,
  ]);
});

test("Gemini's compatible endpoint gets the signature of its call back", async () => {
  const signed = { extra_content: { google: { thought_signature: "signed" } } };
  model.script(stream({ tool_calls: [{ ...read, ...signed }] }), "Seen.");
  await ask(owner, await agentOf("compatible", "gemini-3-flash"));
  expect(bodyOf(1).messages[2].tool_calls).toMatchObject([signed]);
});

test("Gemini is offered alternatives in the form that its schemas have", async () => {
  model.script("Answer.");
  await ask(owner, await agentOf("google", "gemini-2.5-flash"));
  const tools: { name: string }[] = bodyOf(0).tools[0].functionDeclarations;
  expect(tools.find(({ name }) => name === "create_automation")).toMatchObject({
    parameters: { properties: { action: { anyOf: [{}, {}, {}] } } },
  });
  expect(JSON.stringify(tools)).not.toContain('"oneOf"');
});

test("through OpenRouter, only Claude's prompts carry cache marks", async () => {
  model.otherwise("Answer.");
  for (const name of ["anthropic/claude-sonnet-4.5", "vendor/model"])
    await ask(owner, await agentOf("openrouter", name));
  const marked = { content: [{ cache_control: { type: "ephemeral" } }] };
  expect(bodyOf(0).messages).toMatchObject([marked, marked]);
  expect(model.requests[1]?.raw).not.toContain("cache_control");
});

test.each([
  [
    "anthropic",
    [
      { type: "message_start", message: { id: "m", usage: { input_tokens: 1 } } },
      { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
    ],
  ],
  ["openrouter", [{ error: { code: 502, message: "Provider disconnected" } }]],
])("an outage that %s reports inside its stream is waited out", async (provider, chunks) => {
  model.script({ chunks }, "Through.");
  expect((await ask(owner, await agentOf(provider, "claude-sonnet-4-5"))).text()).toBe("Through.");
});

test("the wait that Gemini names in its body is honoured", async () => {
  const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "44.8s" }];
  const error = { code: 429, message: "Quota exceeded", status: "RESOURCE_EXHAUSTED", details };
  model.script({ error: { status: 429, message: "" }, body: { error } });
  const { runId, next } = await send(owner, await agentOf("google", "gemini-2.5-flash"));
  expect((await next("status")).text).toContain("45 s");
  await owner.api("POST /api/runs/{runId}/stop", { runId });
  expect((await next("done")).status).toBe("stopped");
});

test("the error that OpenRouter encloses is the one shown", async () => {
  const error = { code: 400, message: "Provider returned error", metadata: { raw: "No tools here." } };
  model.script({ error: { status: 400, message: "" }, body: { error } });
  const { done } = await ask(owner, await agentOf("openrouter", "vendor/model"));
  expect(done.error?.message).toBe("The model did not answer: No tools here.");
});

test("OpenAI's usual model is its newest for everyday work, not its dearest", () => {
  const models = ["gpt-6.3-astra", "gpt-6.2-sol", "gpt-5.5"].map((id) => ({ id, name: id }));
  expect(usualModel("openai", models)?.id).toBe("gpt-6.2-sol");
});
