/** Only a workspace admin can point the server at an address or a folder. Each way to try names one decoy. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { operations } from "../../src/server/api.ts";
import { jsonSchema } from "../../src/server/http/schemas.ts";
import { ask, newAgent } from "../support/chat.ts";
import { indexed, PATIENTLY } from "../support/indexing.ts";
import { call, scriptedModel } from "../support/model.ts";
import { switchOn } from "../support/panel.ts";
import { invite, keyOf, newDocument, newDrive } from "../support/people.ts";
import { testServer } from "../support/server.ts";
import { participate, publishStudy } from "../support/study.ts";

vi.setConfig({ testTimeout: 120_000 });

const visits: string[] = [];
const listener = createServer((request, response) => {
  visits.push(request.url ?? "");
  response.end("{}");
});
await once(listener.listen(0, "127.0.0.1"), "listening");
const decoy = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
afterAll(() => listener.close().closeAllConnections());
afterEach(() => expect(visits.splice(0)).toEqual([]));

const model = await scriptedModel();
const google = { GOOGLE_GENERATIVE_AI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: decoy };
const { owner, url } = await testServer({ ...model.env, ...google, OPENAI_BASE_URL: model.url });
const member = await invite(owner, "Member");
const bucketId = await switchOn(member, await newDrive(member));

test("only admins' operations take an address to connect to", () => {
  const taking = operations.filter(({ input }) =>
    /"(\w+Url|endpoint|location|webhook)":|"format":"uri"/.test(JSON.stringify(jsonSchema(input, "input"))),
  );
  expect(new Set(taking.map(({ group }) => group))).toEqual(new Set(["admin"]));
});

test("a drive's admin, and even an admin's key, can connect no provider and attach no source", async () => {
  const keys = { accessKeyId: "id", secretAccessKey: "key" };
  for (const { api } of [member, await keyOf(owner, ["read", "write", "delete", "agent:run"])]) {
    const attach = (location: object) =>
      api("POST /api/buckets/{bucketId}/sources", { bucketId, location, keys } as never);
    const attempts = [
      () => api("PUT /api/providers/{provider}", { provider: "openrouter", apiKey: "own", baseUrl: decoy }),
      () => attach({ kind: "s3", bucket: "files", endpoint: decoy }),
      () => attach({ kind: "folder", path: tmpdir() }),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ status: 403 });
  }
  const action = { type: "webhook", url: decoy } as never;
  await expect(
    member.api("POST /api/buckets/{bucketId}/automations", { bucketId, name: "Rule", query: "", action }),
  ).rejects.toMatchObject({ status: 400 });
});

test("a model's name cannot choose the path that the provider's key is sent to", async () => {
  for (const aiModel of ["../../admin/keys?", "a/%2e%2e/b", "files#"]) {
    const agentId = await newAgent(member, bucketId, { aiProvider: "google", aiModel });
    expect((await ask(member, agentId)).done.error?.message).toContain("not the name of a Google model");
  }
});

test("addresses in pages, files, messages and answers are neither fetched nor given to a provider to fetch", async () => {
  const image = `![A picture](${decoy}/a.png)`;
  const { pageId } = await newDocument(member, bucketId, image);
  await indexed(
    member,
    bucketId,
    "page.html",
    `<link rel="stylesheet" href="${decoy}/a.css"><img src="${decoy}/b.png">Text`,
  );
  model.otherwise(image);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="${decoy}/c.png" width="9" height="9"/></svg>`;
  await indexed(member, bucketId, "drawing.svg", svg);
  model.requests.length = 0;
  model.script(call("read_page", { pageId }));
  const agentId = await newAgent(member, bucketId);
  for (const content of [image, "Again."])
    expect((await ask(member, agentId, content)).done.status).toBe("completed");
  expect(model.requests.map(({ raw }) => raw).join()).not.toContain("image_url");
});

test("a study's own key goes to the provider's usual address, whatever its YAML says", async () => {
  model.otherwise("Hello.");
  const agent = { id: "bot", model: "gpt-5", system: "Chat.", sendFirstMessage: true };
  const agents = [{ ...agent, baseUrl: decoy, avatar: { image: `${decoy}/d.png` } }];
  const pages = [{ id: "talk", components: [{ type: "chat", id: "c", props: { agents: ["bot"] } }] }];
  const { configId } = await publishStudy(
    member,
    { agents, pages },
    { keys: { openai: "a-key-of-its-own" } },
  );
  const participant = await participate(url, configId, { url: decoy });
  await expect.poll(() => participant.chats.get("c")?.messages[0]?.content, PATIENTLY).toBe("Hello.");
});
