import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import * as modern from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernStdioTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { KEY_SCOPES, type KeyScope } from "../src/server/access/actor.ts";
import { operations } from "../src/server/api.ts";
import { isTool } from "../src/server/features/operation.ts";
import { newAgent } from "./support/chat.ts";
import { indexed } from "./support/indexing.ts";
import { scriptedModel } from "./support/model.ts";
import { keyOf, newDocument, newDrive, textOf } from "./support/people.ts";
import { CLI, runCli } from "./support/process.ts";
import { testServer } from "./support/server.ts";

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner, url } = server;
const driveId = await newDrive(owner);

const endpoint = new URL(`${url}/mcp`);
const bearing = (key: string) => ({ requestInit: { headers: { authorization: `Bearer ${key}` } } });
const relay = (key: string) => ({
  command: process.execPath,
  args: [CLI, "mcp"],
  env: { COTERIE_URL: url, COTERIE_KEY: key },
});
const TRANSPORTS = {
  HTTP: (key: string) => new StreamableHTTPClientTransport(endpoint, bearing(key)),
  stdio: (key: string) => new StdioClientTransport(relay(key)),
};

async function connect(scopes: KeyScope[], transport: keyof typeof TRANSPORTS = "HTTP") {
  const { id, key } = await keyOf(owner, scopes);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(TRANSPORTS[transport](key));
  onTestFinished(() => client.close());
  async function call(name: string, input: Record<string, unknown> = {}) {
    const { content, isError, structuredContent } = await client.callTool({ name, arguments: input });
    const result = JSON.parse((content as { text: string }[])[0]?.text ?? "");
    expect(isError ?? false).toBe("error" in result);
    expect(structuredContent).toEqual(isError ? undefined : result);
    return result;
  }
  return { client, call, keyId: id, tools: async () => (await client.listTools()).tools };
}

test.each(["HTTP", "stdio"] as const)(
  "the official client lists and calls tools over %s",
  async (transport) => {
    const { client, call, tools, keyId } = await connect([...KEY_SCOPES], transport);
    expect((await tools()).map(({ name }) => name)).toEqual(
      operations.filter(isTool).map(({ name }) => name),
    );
    const page = await call("create_page", { driveId, title: "Café ☕", content: "One\nTwo\n", type: null });
    const { version } = await call("read_page", { pageId: page.id });
    await call("replace_lines", { pageId: page.id, startLine: 2, content: "Three", baseVersion: version });
    expect(await textOf(owner, page.id)).toBe("One\nThree\n");
    expect((await call("trash_files", { fileIds: [page.id] })).trashed).toBe(1);
    expect((await call("read_page", { pageId: page.id })).error.code).toBe("not_found");
    await expect(call("no_such_tool")).rejects.toMatchObject({ code: -32602 });

    await server.restart();
    await client.ping();
    await owner.api("DELETE /api/keys/{keyId}", { keyId });
    await expect(tools()).rejects.toThrow("valid API key");
  },
);

test.each([
  ["HTTP", (key: string) => new modern.StreamableHTTPClientTransport(endpoint, bearing(key))],
  ["stdio", (key: string) => new ModernStdioTransport(relay(key))],
])("a client of revision 2026-07-28 alone lists and calls tools over %s", async (_, transport) => {
  const versionNegotiation = { mode: { pin: "2026-07-28" } };
  const client = new modern.Client({ name: "test", version: "1" }, { versionNegotiation });
  await client.connect(transport((await keyOf(owner, ["read"])).key));
  onTestFinished(() => client.close());
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect([names.includes("read_page"), names.includes("trash")]).toEqual([true, false]);
  const { pageId } = await newDocument(owner, driveId, "Café\n");
  const read = await client.callTool({ name: "read_page", arguments: { pageId } });
  expect(read.structuredContent).toMatchObject({ content: expect.stringContaining("Café") });
  expect((await client.callTool({ name: "trash", arguments: { pageId } })).isError).toBe(true);
  await expect(client.callTool({ name: "no such tööl" })).rejects.toMatchObject({ code: -32602 });
  await expect(client.listen({ toolsListChanged: true })).rejects.toThrow("Subscription limit");
});

test("a key's scopes decide its tools, and annotations say what each does", async () => {
  const reader = await connect(["read"]);
  expect((await reader.tools()).filter(({ annotations }) => !annotations?.readOnlyHint)).toEqual([]);
  expect((await reader.tools()).map(({ name }) => name)).not.toContain("ask_agent");
  expect((await reader.call("create_page", { driveId, title: "No" })).error.message).toContain(
    '"write" scope',
  );

  const destructive = await (await connect(["delete"])).tools();
  expect(destructive.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["trash", "trash_files", "apply_suggestion", "delete_automation"]),
  );
  expect(destructive.filter(({ annotations }) => !annotations?.destructiveHint)).toEqual([]);
  const all = await (await connect([...KEY_SCOPES])).tools();
  expect(all.filter(({ annotations }) => annotations?.destructiveHint)).toEqual(destructive);
  expect(all.find(({ name }) => name === "ask_agent")?.annotations?.readOnlyHint).toBe(false);
});

test("a write merges, or is refused with what a model needs to try again", async () => {
  const { call } = await connect(["read", "write"]);
  const { pageId, version: baseVersion } = await newDocument(owner, driveId, "One\nTwo\n");
  await owner.api("PATCH /api/pages/{pageId}", { pageId, baseVersion, content: "One\nHuman\n" });
  expect((await call("update_page", { pageId, content: "New" })).error.message).toContain("baseVersion");
  expect((await call("move_page", { pageId, folderId: pageId })).error.message).toContain("parentId");
  await call("update_page", { pageId, baseVersion, content: "First\nTwo\n" });
  const { error } = await call("replace_lines", { pageId, baseVersion, startLine: 2, content: "Model" });
  expect(error).toMatchObject({ code: "conflict", content: "1\tFirst\n2\tHuman\n" });
  await call("replace_lines", { pageId, baseVersion: error.version, startLine: 3, content: "Model" });
  expect(await textOf(owner, pageId)).toBe("First\nHuman\nModel\n");
});

test("a part of a page is a base for changing lines, but not for replacing all of it", async () => {
  const { call } = await connect(["read", "write"]);
  const { pageId } = await newDocument(owner, driveId, "One\nTwo\n");
  const read = await call("read_page", { pageId, lineEnd: 1 });
  const written = await call("replace_lines", {
    pageId,
    baseVersion: read.version,
    startLine: 1,
    content: "1",
  });
  for (const { version: baseVersion } of [read, written])
    expect((await call("update_page", { pageId, baseVersion, content: "" })).error.message).toContain(
      "only part",
    );
  expect(await textOf(owner, pageId)).toBe("1\nTwo\n");
});

test("ask_agent searches a bucket for a key with only agent:run, and consults an agent for one that can read", async () => {
  const bucketId = await newDrive(owner);
  const { id } = await indexed(owner, bucketId, "prices.txt", "Our pricing for next year.");
  const agentId = await newAgent(owner, bucketId);
  const { call, tools } = await connect(["agent:run"]);
  expect((await tools()).map(({ name }) => name)).toEqual(["ask_agent"]);
  const asked = { bucketId, query: "pricing" };
  expect((await call("ask_agent", asked)).error.message).toContain("intelligence");

  await owner.api("PATCH /api/drives/{driveId}", {
    driveId: bucketId,
    intelligence: true,
    agentEnabled: true,
  });
  model.otherwise("An answer.");
  expect(await call("ask_agent", asked)).toMatchObject({ answer: expect.any(String), files: [{ id }] });
  expect((await call("ask_agent", { query: "pricing" })).error.message).toContain("either");
  expect((await call("ask_agent", { agentId, question: "Hello" })).error.message).toContain('"read" scope');
  const reader = await connect(["read", "agent:run"]);
  expect((await reader.call("ask_agent", { agentId, question: "Hello" })).answer).toBe("An answer.");
  expect((await (await connect(["read"])).call("ask_agent", asked)).error.message).toContain("agent:run");
});

test("only a key gets in, and from no other site", async () => {
  const { headers } = await keyOf(owner, ["read"]);
  const status = async (more: object, method = "POST") => {
    const body = method === "POST" ? '{"jsonrpc":"2.0","id":1,"method":"ping"}' : undefined;
    const common = { accept: "application/json, text/event-stream", "content-type": "application/json" };
    return (await fetch(`${url}/mcp`, { method, body, headers: { ...common, ...more } })).status;
  };
  expect(await status({})).toBe(401);
  expect(await status(owner.headers)).toBe(401);
  expect(await status({ ...headers, origin: "https://other.example" })).toBe(403);
  expect(await status({ ...headers, origin: url })).toBe(200);
  expect(await status(headers, "GET")).toBe(405);
  const refused = await runCli(["mcp"], { env: { COTERIE_URL: url, COTERIE_KEY: "wrong" } });
  expect(refused).toEqual({ code: 1, stdout: "", stderr: "coterie: That API key is not valid.\n" });
});

describe("the conformance suite", async () => {
  const suite = fileURLToPath(
    new URL("../node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url),
  );
  const cwd = await mkdtemp(join(tmpdir(), "coterie-"));
  // The suite cannot send a key, so a proxy adds one and passes all else on as it is.
  const { headers: key } = await keyOf(owner, [...KEY_SCOPES]);
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers } = incoming;
    const forwarded = request(
      `${url}/mcp`,
      { method, headers: { ...headers, ...key }, agent: false },
      (answer) => answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  afterAll(async () => {
    proxy.close().closeAllConnections();
    await rm(cwd, { recursive: true });
  });

  // Its other scenarios call tools of its own by name, or need resources and prompts.
  test.each(["server-initialize", "ping", "logging-set-level", "tools-list", "dns-rebinding-protection"])(
    "%s",
    async (scenario) => {
      const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
      const args = [suite, "server", "--url", address, "--scenario", scenario];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
      expect(stdout).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
    },
  );
});
