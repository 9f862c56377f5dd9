import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { KEY_SCOPES } from "../../src/server/access/actor.ts";
import { operations } from "../../src/server/api.ts";
import type { OpenApi } from "../../src/server/http/openapi.ts";
import { newId } from "../../src/server/platform/ids.ts";
import { ROWS } from "../access/rows.ts";
import { makeWorld } from "../access/world.ts";
import { caller, keyOf } from "../support/people.ts";
import { publishStudy } from "../support/study.ts";
import { exportZip, unzip, zipOf } from "../support/transfer.ts";
import { badEscape, expectAnswer, type Parts, partsOf, spoiledJson, spoilsOf } from "./requests.ts";
import { damage, forAll, junk, placesIn, TIMEOUT, text, withPart } from "./values.ts";

const world = await makeWorld();
const { owner, driveId } = world;
const { admin } = world.people;
const send = (parts: Partial<Parts>) =>
  expectAnswer(owner.url, { method: "POST", template: "", url: {}, headers: admin.headers, ...parts });

/** Real ids, so that a handler is also given a chat where it expects a document. */
const pages = await Promise.all([
  world.document(),
  world.chat(),
  world.file(),
  world.list(),
  world.trashed(),
]);
const ids = [...pages.map(({ pageId }) => pageId), (await world.study()).studyId, await world.spareDrive()];
const texts = fc.oneof({ arbitrary: text, weight: 3 }, fc.constantFrom(...ids));

const components = [
  { type: "survey", id: "survey", props: { items: [{ id: "name", text: "Name", answer: "text" }] } },
  { type: "chat", id: "chat" },
  { type: "buttons", id: "buttons", props: { buttons: [{ id: "go", text: "Go", action: { target: "a" } }] } },
];
const { configId } = await publishStudy(admin, { pages: [{ id: "a", components }] });

/** A valid input, and the headers of someone who may send it. */
async function validCall(name: string) {
  const [need, , makeInput = () => ({})] = ROWS[name];
  if (need !== "participant") {
    const { headers } = await world.session(need === "workspaceAdmin" ? owner.id : admin.id);
    return { input: await makeInput(world), headers };
  }
  const entry = { configId, key: newId() };
  const { token, view } = await caller(owner.url, {}).api("POST /api/participate/{configId}", entry);
  const act = { type: "click", componentId: "buttons", buttonId: "go" };
  const input = { id: newId(), visit: view.visit, componentId: "chat", content: "Hello", act };
  return { input, headers: { authorization: `Bearer ${token}` } };
}

// A long run reaches limits, such as a drive's automations. It then goes on with the input that it has.
afterEach(() => world.server.services.db.deleteFrom("automations").execute());

const { paths }: OpenApi = await (await fetch(`${owner.url}/api/openapi.json`)).json();
const routes = Object.entries(paths).flatMap(([template, methods]) =>
  Object.values(methods).map((described) => ({ name: described.operationId, template, described })),
);
const operationOf = (name: string) => operations.find((operation) => operation.name === name);

describe("every route in the OpenAPI document", { timeout: TIMEOUT }, () => {
  test.each(routes)("$name", async ({ name, template, described }) => {
    const { route, effect } = operationOf(name);
    async function fresh() {
      const { input, headers } = await validCall(name);
      const parts = await partsOf(route, template, described, input);
      return { ...parts, headers: { ...parts.headers, ...headers } };
    }
    let valid = await fresh();
    await forAll(name, 8, spoilsOf(described, valid, texts), async (spoil) => {
      const { status } = await send({ ...valid, ...spoil(valid) });
      if (status < 300 && effect !== "read") valid = await fresh().catch(() => valid);
    });
    // Or the spoiled ones would have been turned away at the door.
    expect((await send(valid)).status).not.toBe(401);
  });
});

test("addresses outside the API", { timeout: TIMEOUT }, () => {
  const start = fc.constantFrom("/", "/s/", "/s/a/", "/assets/", "/media/", "/media/a/", "/api/", "/sync/");
  const rest = fc.oneof(
    badEscape,
    text.map((value) => encodeURIComponent(value.toWellFormed())),
  );
  return forAll("addresses", 60, fc.tuple(start, rest), (parts) =>
    send({ method: "GET", template: parts.join("") }),
  );
});

describe("MCP", { timeout: TIMEOUT }, async () => {
  const { headers: bearer } = await keyOf(admin, [...KEY_SCOPES]);
  const headers = {
    ...bearer,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const rpc = (body: string | Uint8Array) => send({ template: "/mcp", headers, body });
  const envelope = (method: string, params: object) => ({ jsonrpc: "2.0", id: 1, method, params });
  const { tools } = JSON.parse((await rpc(JSON.stringify(envelope("tools/list", {})))).text).result;

  test.each(tools)("$name", async ({ name, inputSchema }) => {
    let { input } = await validCall(name);
    await forAll(`mcp ${name}`, 4, spoiledJson(inputSchema, input, texts), async (spoil) => {
      const answer = await rpc(
        withPart(envelope("tools/call", { name }), ["params", "arguments"], spoil(input)),
      );
      if (!answer.text.includes('"isError":true') && operationOf(name).effect !== "read")
        ({ input } = await validCall(name).catch(() => ({ input })));
    });
  });

  test("the messages around a call", () => {
    const clientInfo = { name: "test", version: "1" };
    const valid = fc.constantFrom(
      envelope("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }),
      envelope("tools/call", { name: "list_drives", arguments: {}, _meta: { progressToken: 1 } }),
      envelope("tools/list", { cursor: "a" }),
      envelope("logging/setLevel", { level: "info" }),
    );
    const cancel = '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}';
    const spoiled = valid.chain((message) => {
      const json = JSON.stringify(message);
      return fc.oneof(
        { arbitrary: spoiledJson({}, message).map((spoil) => spoil(message)), weight: 4 },
        damage.map((harm) => harm(Buffer.from(json))),
        fc.constantFrom("[]", `[${json},${json}]`, `[${json},${cancel}]`, `[${Array(2000).fill(json)}]`),
      );
    });
    return forAll("mcp", 80, spoiled, rpc);
  });
});

describe("formats inside a request", { timeout: TIMEOUT }, () => {
  const anyPart = (value: object) =>
    fc.tuple(fc.constantFrom(...placesIn(value)), junk).map(([place, json]) => withPart(value, place, json));

  test("a study's YAML", () => {
    const folder = new URL("../../examples/", import.meta.url);
    const examples = readdirSync(folder)
      .filter((name) => name.endsWith(".yaml"))
      .map((name) =>
        readFileSync(new URL(name, folder), "utf8").replace(/https?:\/\/[\w.-]+/g, world.model.url),
      );
    const sources = examples.flatMap((source) => [
      { arbitrary: anyPart({ ...parse(source), requireAuth: false }), weight: 3 },
      damage.map((harm) => harm(Buffer.from(source)).toString()),
    ]);
    return forAll("studies", 30, fc.oneof(...sources), async (source) => {
      const configId = newId();
      const { status } = await send({ template: "/api/studies", json: { source, configId, driveId } });
      if (status < 300) await send({ template: `/api/participate/${configId}`, json: { key: newId() } });
    });
  });

  test("a block's YAML", async () => {
    const { content } = await admin.api("GET /api/pages/{pageId}", await world.block());
    const [, fence, yaml] = /(```.*\n)([^`]*)```/.exec(content);
    const blocks = fc.oneof(anyPart({ limit: 3, bucketId: driveId, ...parse(yaml) }), text);
    await forAll("blocks", 20, blocks, async (block) => {
      const json = { driveId, title: "Blocks", content: `${fence}${block}\n\`\`\`\n` };
      const { id } = JSON.parse((await send({ template: "/api/pages", json })).text);
      for (const name of ["get_page", "run_page"]) {
        const [method, template] = operationOf(name).route.split(" ");
        await send({ method, template, url: { pageId: id } });
      }
    });
  });

  test("a zip's bytes, names, texts and manifest", async () => {
    const from = await world.spareDrive();
    for (const type of ["DOCUMENT", "TASK_LIST", "AI_CHAT", "FOLDER"] as const) {
      const { id: pageId } = await admin.api("POST /api/pages", { driveId: from, title: type, type });
      if (type === "TASK_LIST") await admin.api("POST /api/pages/{pageId}/tasks", { pageId, title: "Task" });
    }
    await admin.api(
      "PUT /api/drives/{driveId}/files/{path}",
      { driveId: from, path: "a.txt" },
      { body: "a" },
    );
    const zip = await exportZip(admin, from);
    const files = await unzip(zip);
    const changed = (name: string, content: string) => () => zipOf({ ...files, [name]: content });
    const manifests = Object.keys(files).filter((name) => name.endsWith(".json"));
    const zips = fc.oneof(
      damage.map((harm) => async () => harm(zip)),
      text.map((name) => changed(`${name.slice(0, 2000)}.md`, "Text")),
      text.map((value) => changed("Note.md", `---\ntitle: ${value}\n---\n[[${value}]] [a](${value})`)),
      ...manifests.map((name) => ({
        arbitrary: anyPart(JSON.parse(String(files[name]))).map((json) => changed(name, json)),
        weight: 3,
      })),
    );
    await forAll("zips", 40, zips, async (make) =>
      send({ template: `/api/drives/${from}/import`, body: await make() }),
    );
  });
});
