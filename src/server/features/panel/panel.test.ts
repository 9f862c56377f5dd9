import { expect, test } from "vitest";
import { ask, newAgent } from "../../../../test/support/chat.ts";
import { indexed, picture, upload } from "../../../../test/support/indexing.ts";
import { call, gate, scriptedModel } from "../../../../test/support/model.ts";
import {
  attach,
  CHAT,
  CHATS,
  exchange,
  newChat,
  panelScript,
  switchOn,
  tell,
} from "../../../../test/support/panel.ts";
import { invite, keyOf, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();
const agent = panelScript(model);
const server = await testServer(model.env);
const { owner } = server;
const { workspaceId } = owner;

async function start() {
  const bucketId = await switchOn(owner, await newDrive(owner));
  const member = await invite(owner, "Member", { driveId: bucketId, role: "editor" });
  return { bucketId, member, chat: await newChat(member, bucketId) };
}
const lastRequest = () => agent.requests().at(-1);

test("a turn searches the chosen bucket, and streams status, tool, files and tokens", async () => {
  const { bucketId, member, chat } = await start();
  const fileId = await upload(owner, bucketId, "Bills/invoice.txt", "Due in May.");
  agent.script(
    call("list_files", { query: "invoice" }),
    call("search", { query: "invoice" }),
    "One invoice.",
  );
  const turn = await exchange(member, chat, "Find invoices", { id: "first" });
  expect(turn.all("status")[0]?.text).toBe("Searching for “invoice”");
  expect(turn.all("files")).toMatchObject([
    { query: "invoice", bucketId, total: 1, files: [{ id: fileId }] },
  ]);
  expect(lastRequest()?.results[1].items).toMatchObject([{ id: fileId }]);
  expect([turn.text(), turn.done.status]).toEqual(["One invoice.", "completed"]);
  const tools =
    "get_page create_page update_page add_page_block update_page_block delete_page_block list_pages run_page delete_page get_bucket_usage get_file get_files_metadata";
  expect(lastRequest()?.tools).toEqual(expect.arrayContaining(tools.split(" ")));

  expect((await exchange(member, chat, "Find invoices", { id: "first" })).runId).toBe(turn.runId);
  expect(await member.api(`GET ${CHAT}`, chat)).toMatchObject({
    title: "A good name",
    turn: { runId: turn.runId, state: "completed" },
    messages: [{ content: "Find invoices" }, { content: "One invoice." }],
  });
  await expect(owner.api("POST /api/runs/{runId}/undo", turn)).rejects.toMatchObject({ status: 404 });
});

test("an AI_CHAT page's searches show as files too", async () => {
  const { bucketId } = await start();
  await upload(owner, bucketId, "invoice.txt", "Due in May.");
  agent.script(call("list_files", {}));
  expect((await ask(owner, await newAgent(owner, bucketId))).all("files")).toMatchObject([
    { total: 1, query: "" },
  ]);
});

test("a person's name wins over the model's, and the first words stand if the model fails", async () => {
  const { bucketId, member, chat } = await start();
  const naming = gate();
  model.script("Hello.", () => naming.opened.then(() => "The model's"));
  const turn = await tell(member, chat, "Hello there");
  await expect.poll(() => model.requests.length).toBe(2);
  await member.api(`PATCH ${CHAT}`, { ...chat, title: "Mine" });
  naming.open();
  await turn.next("done");
  expect((await member.api(`GET ${CHAT}`, chat)).title).toBe("Mine");

  const other = await newChat(member, bucketId);
  model.script("Hello.", { error: { status: 400, message: "No." } });
  const { done } = await exchange(member, other, `Is [Plan](/p/abc)\n ${"really ".repeat(20)}late?`);
  expect(done.status).toBe("completed");
  expect((await member.api(`GET ${CHAT}`, other)).title).toBe(`Is Plan ${"really ".repeat(6)}really…`);
});

test("history is searched by name and by what was said, in pages, and keeps uiState", async () => {
  const { bucketId, member, chat } = await start();
  const other = await newChat(member, bucketId, "Übersicht");
  agent.script("The Café is 100% open.");
  await exchange(member, chat, "東京の写真");
  const list = (more: object) => member.api(`GET ${CHATS}`, { workspaceId, ...more });
  const ids = async (more: object) => (await list(more)).items.map(({ id }) => id);
  for (const q of ["CAFE good", "東京", "100%"]) expect(await ids({ q }), q).toEqual([chat.conversationId]);
  expect(await ids({ q: "ubersicht" })).toEqual([other.conversationId]);
  for (const q of ["_", "cafe ubersicht", "sender"]) expect(await ids({ q }), q).toEqual([]);
  const first = await list({ limit: 1 });
  expect([first.items[0]?.id, ...(await ids({ cursor: first.nextCursor }))]).toEqual(await ids({}));

  const uiState = { view: "minimized", own: [1, null] };
  await member.api(`PATCH ${CHAT}`, { ...other, uiState });
  expect((await list({ docked: true })).items).toMatchObject([{ title: "Übersicht", uiState }]);
  await expect(member.api(`PATCH ${CHAT}`, { ...other, uiState: "x".repeat(20_000) })).rejects.toMatchObject({
    status: 400,
  });
});

test("a switch that is off, or an admin's limit, is a 403 that names it, and ends a running turn", async () => {
  const { bucketId, member, chat } = await start();
  await owner.api("PATCH /api/drives/{driveId}", { driveId: bucketId, agentEnabled: false });
  const off = { status: 403, message: expect.stringContaining("agentEnabled") };
  await expect(tell(member, chat, "Hello")).rejects.toMatchObject(off);
  await expect(newChat(member, bucketId)).rejects.toMatchObject(off);
  await switchOn(owner, bucketId);

  const limit = (memberIds: string[] | null) =>
    owner.api("PUT /api/workspace/{workspaceId}/agent/access", { workspaceId, memberIds });
  agent.script(() => limit([owner.id]).then(() => call("create_page", { title: "Late" })));
  const turn = await exchange(member, chat, "Hello");
  expect(turn.all("change")).toEqual([]);
  expect(turn.done).toMatchObject({ status: "failed", error: { code: "forbidden" } });
  await expect(member.api(`GET ${CHAT}`, chat)).rejects.toMatchObject({
    status: 403,
    message: expect.stringContaining("chosen members"),
  });
  expect(await member.api("GET /api/workspace/{workspaceId}/agent/access", { workspaceId })).toEqual({
    allowed: false,
  });
  await limit(null);
  expect((await exchange(member, chat, "Hello")).done.status).toBe("completed");
});

test("a key that may not read gets no answer from what earlier turns found", async () => {
  const { member, chat } = await start();
  const { done } = await exchange(await keyOf(member, ["write", "agent:run"]), chat, "What did we find?");
  expect(done.error).toEqual({ code: "forbidden", message: 'This API key lacks the "read" scope.' });
  expect(model.requests).toEqual([]);
});

test("a follow-up gets the catalog as it is now, without what was trashed or closed", async () => {
  const { bucketId, member, chat } = await start();
  const [kept = "", trashed = "", closed = ""] = await Promise.all(
    ["kept", "trashed", "closed"].map((name) => upload(owner, bucketId, `poster-${name}.txt`, name)),
  );
  agent.script(call("list_files", { query: "poster" }), "Three posters.");
  await exchange(member, chat, "Find posters");
  await owner.api("PATCH /api/files", { fileIds: [kept], description: "Sharp enough for print." });
  await owner.api("DELETE /api/pages/{pageId}", { pageId: trashed });
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: closed, restricted: true, grants: [] });
  await exchange(member, chat, "Which of those is best for print?");
  expect(lastRequest()?.question).toMatch(
    /2 more .* no longer available.*\n.*poster-kept.*Sharp enough for print/,
  );
  expect(lastRequest()?.question).not.toContain("poster-trashed");
  expect(lastRequest()?.raw).not.toContain("poster-closed");
  expect(JSON.stringify(await member.api(`GET ${CHAT}/turns`, chat))).not.toContain("poster-closed");
});

test("mentions offer what the caller can open, last mentioned first, and go to the model with the open page", async () => {
  const { bucketId, member, chat } = await start();
  const { id: brief, parentId } = await indexed(owner, bucketId, "Résumés/brief.txt", "Ship on Friday.");
  const { id: photo } = await indexed(owner, bucketId, "photo.png", await picture().png().toBuffer());
  const closed = await upload(owner, bucketId, "brief-closed.txt", "Not for members.");
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: closed, restricted: true, grants: [] });
  const { pageId } = await newDocument(owner, bucketId, "One. Two.");
  const offered = async (q = "") =>
    (await member.api("GET /api/workspace/{workspaceId}/agent/mentions", { workspaceId, bucketId, q })).items;
  expect(await offered("bri")).toMatchObject([{ type: "file", id: brief, title: "brief.txt" }]);
  expect(await offered("RESU")).toMatchObject([{ type: "folder", id: parentId }]);
  expect(await offered("own")).toEqual([{ type: "person", id: owner.id, title: "Owner" }]);

  const mentions = [...(await offered("own")), brief, closed];
  await exchange(member, chat, `Compare with [photo](/p/${photo})`, {
    mentions,
    pageContext: { pageId, selection: "Two." },
  });
  for (const text of ["Ship on Friday.", '"name":"Owner"', '"selection":"Two."'])
    expect(lastRequest()?.question).toContain(text);
  expect(lastRequest()?.raw).toContain("data:image/jpeg");
  expect(lastRequest()?.raw).not.toContain("Not for members");
  expect(
    (await offered())
      .slice(0, 3)
      .map(({ id }) => id)
      .sort(),
  ).toEqual([owner.id, brief, photo].sort());
  expect((await offered()).map(({ id }) => id)).not.toContain(closed);
});

test("an image reaches the model, is in no bucket, and goes with its conversation", async () => {
  const { bucketId, member, chat } = await start();
  const image = await attach(member, chat, "../スケッチ.png");
  expect(image.path.startsWith(`_agent/${chat.conversationId}/`)).toBe(true);
  const status = async ({ headers }: typeof owner) =>
    (await fetch(server.url + image.url, { headers })).status;
  expect([await status(member), await status(owner)]).toEqual([200, 404]);
  expect((await member.api("GET /api/drives/{driveId}/pages", { driveId: bucketId })).items).toEqual([]);
  await expect(attach(member, chat, "notes.png", new TextEncoder().encode("Text"))).rejects.toMatchObject({
    status: 400,
  });
  await expect(
    tell(member, await newChat(member, bucketId), "See", { attachments: [image.id] }),
  ).rejects.toMatchObject({ status: 404 });
  await expect(tell(member, chat, " ")).rejects.toMatchObject({ status: 400 });

  const turn = await exchange(member, chat, "", { attachments: [image] });
  expect(turn.all("message")[0]?.attachments).toEqual([image]);
  expect(lastRequest()?.raw).toContain("data:image/jpeg");

  agent.script(() => gate().opened.then(() => "Never."));
  const running = await tell(member, chat, "And now?");
  await expect.poll(() => agent.requests().length).toBe(2);
  await member.api(`DELETE ${CHAT}`, chat);
  expect((await running.next("done")).status).toBe("stopped");
  expect(await status(member)).toBe(404);
  const { db, blobs } = server.services;
  await expect
    .poll(() => db.selectFrom("blobs").select("key").where("key", "=", image.path).execute())
    .toEqual([]);
  await expect(blobs.read(image.path)[Symbol.asyncIterator]().next()).rejects.toThrow();
});

test("a model without vision gets images' names, in that turn and in later ones", async () => {
  const { member, chat } = await start();
  agent.otherwise(({ raw }) =>
    raw.includes("data:image")
      ? { error: { status: 500, message: "image input is not supported" } }
      : "I see none.",
  );
  const first = await exchange(member, chat, "What is this?", { attachments: [await attach(member, chat)] });
  expect(first.all("note")[0]?.text).toContain("does not take images");
  expect(lastRequest()?.question).toContain('[Image "sketch.png", which you cannot see]');
  const second = await exchange(member, chat, "Never mind.");
  expect([second.text(), second.done.status, second.all("note")]).toEqual(["I see none.", "completed", []]);
});

test("the model is the library's, else the drive's, else the asker's, else the server's", async () => {
  const { bucketId, member, chat } = await start();
  const used = async () => (await exchange(member, chat, "Hello")).done.model;
  const choice = (aiModel: string) => ({ aiProvider: "compatible", aiModel }) as const;
  expect(await used()).toBe("compatible/scripted");
  await member.api("PUT /api/me/model", choice("own"));
  expect(await used()).toBe("compatible/own");
  await owner.api("PATCH /api/drives/{driveId}", { driveId: bucketId, ...choice("drive") });
  expect(await used()).toBe("compatible/drive");
  server.services.settings.env.FILE_ROCKS_AGENT_MODEL = "compatible/library";
  expect(await used()).toBe("compatible/library");
});
