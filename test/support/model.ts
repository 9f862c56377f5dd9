import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { type ChatCompletionRequest, type FixtureResponse, LLMock } from "@copilotkit/aimock";
import { afterAll, beforeEach } from "vitest";

/** One request to the model, in the same form whichever provider's wire format carried it. */
export interface ModelRequest {
  path: string;
  /** The body as it was sent. */
  raw: string;
  model: string;
  system: string;
  /** The last user message. */
  question: string;
  messages: { role: string; text: string }[];
  tools: string[];
  /** Every tool result so far, parsed. */
  // biome-ignore lint/suspicious/noExplicitAny: scripts pick fields out of any tool's JSON
  results: any[];
}

export interface Reply {
  text?: string;
  calls?: { name: string; input: unknown; id?: string }[];
  reasoning?: string;
  /** Sends the first half of the stream, and the rest once this resolves. */
  holdMidway?: Promise<unknown>;
  error?: { status: number; message: string; retryAfter?: number };
  /** With `error`: the body to send as it is, with no Retry-After, for what providers put beside the message. */
  body?: unknown;
  /** Server-sent events to send as they are, for formats that real servers get wrong. */
  chunks?: unknown[];
}

/** A string is a text reply. To hold a reply back, await a `gate` in a function. */
export type Step = string | Reply | ((request: ModelRequest) => string | Reply | Promise<string | Reply>);

/** A reply that calls one tool. A string input is sent as it is, so that it can be broken JSON. */
export const call = (name: string, input: unknown = {}): Reply => ({ calls: [{ name, input }] });

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

function describeRequest(path: string, raw: string, request: ChatCompletionRequest): ModelRequest {
  const messages = request.messages.map(({ role, content }) => ({
    role,
    text: typeof content === "string" ? content : (content ?? []).map((part) => part.text).join(""),
  }));
  const textsOf = (role: string) => messages.filter((one) => one.role === role).map((one) => one.text);
  return {
    path,
    raw,
    model: request.model,
    system: textsOf("system").join("\n\n"),
    question: textsOf("user").at(-1) ?? "",
    messages,
    tools: (request.tools ?? []).map((tool) => tool.function.name),
    results: textsOf("tool").map((text) => (text.startsWith("{") ? JSON.parse(text) : text)),
  };
}

function fixtureOf({ text, calls, reasoning, error }: Reply): FixtureResponse {
  if (error) return { error: { message: error.message }, status: error.status, retryAfter: error.retryAfter };
  const usage = { prompt_tokens: 100, completion_tokens: 10, input_tokens: 100, output_tokens: 10 };
  const toolCalls = calls?.map(({ input, ...rest }) => ({
    ...rest,
    arguments: typeof input === "string" ? input : JSON.stringify(input),
  }));
  if (!toolCalls) return { content: text ?? "", reasoning, usage };
  return text ? { content: text, toolCalls, reasoning, usage } : { toolCalls, reasoning, usage };
}

/**
 * A model server on loopback that speaks every provider's wire format. Await it at the top of a test file and
 * give `env` to the server. Each request takes the next step of the script; both are cleared before each test.
 */
export async function scriptedModel() {
  const requests: ModelRequest[] = [];
  const steps: Step[] = [];
  let fallback: Step | undefined;
  // aimock does not stop while a reply is held back.
  const closing = gate();
  const exchanges = new Map<string, { path: string; raw: string; reply?: Reply }>();

  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 8, logLevel: "silent" });
  mock.addFixture({
    match: { predicate: () => true },
    async response(body) {
      const exchange = exchanges.get(body._context ?? "") ?? { path: "", raw: "" };
      const request = describeRequest(exchange.path, exchange.raw, body);
      requests.push(request);
      const step = steps.shift() ?? fallback ?? { error: { status: 400, message: "The script has ended." } };
      const reply =
        typeof step === "function"
          ? await Promise.race([step(request), closing.opened.then(() => "")])
          : step;
      exchange.reply = typeof reply === "string" ? { text: reply } : reply;
      return fixtureOf(exchange.reply);
    },
  });
  await mock.start();

  // aimock can neither pause a stream nor send a malformed one, so this front relays what it answers.
  let count = 0;
  let open = 0;
  async function relay(request: IncomingMessage, response: ServerResponse) {
    const id = String(count++);
    open++;
    response.on("close", () => open--);
    const path = request.url ?? "";
    const raw = await readText(request);
    exchanges.set(id, { path, raw });
    const answer = await fetch(mock.url + path, {
      method: request.method,
      headers: { "content-type": "application/json", "x-aimock-context": id },
      body: raw || undefined,
    });
    const { chunks, body, holdMidway } = exchanges.get(id)?.reply ?? {};
    exchanges.delete(id);
    const events =
      chunks?.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`) ??
      (body ? JSON.stringify(body) : await answer.text()).split(/(?<=\n\n)/);
    for (const name of body ? ["content-type"] : ["content-type", "retry-after"]) {
      const value = answer.headers.get(name);
      if (value) response.setHeader(name, value);
    }
    response.writeHead(answer.status).write(events.splice(0, events.length / 2).join(""));
    await holdMidway;
    response.end(events.join(""));
  }
  const front = createServer((request, response) => relay(request, response).catch(() => response.destroy()));
  await once(front.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;

  beforeEach(() => {
    requests.length = 0;
    steps.length = 0;
    fallback = undefined;
  });
  afterAll(async () => {
    closing.open();
    front.close().closeAllConnections();
    await mock.stop();
  });
  const v1 = `${url}/v1`;
  const env = { COTERIE_COMPATIBLE_URL: v1, COTERIE_MODEL: "compatible/scripted" };
  return {
    url,
    env,
    /** `env`, with the four other providers connected to this server too. */
    everyProvider: {
      ...env,
      ANTHROPIC_API_KEY: "test",
      ANTHROPIC_BASE_URL: v1,
      OPENAI_API_KEY: "test",
      OPENAI_BASE_URL: v1,
      OPENROUTER_API_KEY: "test",
      OPENROUTER_BASE_URL: v1,
      GOOGLE_GENERATIVE_AI_API_KEY: "test",
      GOOGLE_GEMINI_BASE_URL: `${url}/v1beta`,
    },
    requests,
    /** How many requests the server has neither had answered nor hung up on. */
    openRequests: () => open,
    script: (...more: Step[]) => void steps.push(...more),
    /** Answers every request that the script has no step for. */
    otherwise(step: Step) {
      fallback = step;
    },
  };
}
