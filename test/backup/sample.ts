import { createHash } from "node:crypto";
import { expect } from "vitest";
import { EXPORT_FILES } from "../../src/shared/studies/exports.ts";
import { ask, newAgent, turnsOf } from "../support/chat.ts";
import { scriptedEmbedder } from "../support/embedder.ts";
import { indexed, PATIENTLY, picture, settled } from "../support/indexing.ts";
import { call, scriptedModel } from "../support/model.ts";
import { attach, CHAT, newChat } from "../support/panel.ts";
import { type Caller, invite, keyOf, newDocument, newDrive, type Person } from "../support/people.ts";
import { exported, openWorkspace, participate, publishStudy } from "../support/study.ts";
import { openDocument } from "../support/sync.ts";
import { exportZip, unzip } from "../support/transfer.ts";
import { at, creation } from "../support/uploads.ts";

/** A chat model and an embedder, and the settings of a server that uses them. Await it at the top of a file. */
export async function scriptedModels() {
  const [model, embedder] = [await scriptedModel(), await scriptedEmbedder([["dusk", "twilight"]])];
  const env = {
    ...embedder.env,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "scripted",
    COTERIE_MODEL: "anthropic/claude-scripted",
    COTERIE_EMBEDDING_MODEL: "compatible/words",
  };
  return { model, embedder, env };
}

type Model = Awaited<ReturnType<typeof scriptedModel>>;

const next = [{ text: "Next", action: { type: "next" } }];
const STUDY = {
  agents: [{ id: "bot", model: "claude-scripted", system: "Help." }],
  pages: [
    { id: "start", text: "Welcome", buttons: next },
    { id: "lobby", components: [{ type: "matchmaking" }] },
    {
      id: "task",
      components: [
        { type: "chat", id: "talk", props: { agents: ["bot"] } },
        { type: "live-workspace", props: { scope: "group" } },
      ],
      buttons: next,
    },
    { id: "done", end: true },
  ],
};

/** Two more people go through the study as a group. */
export async function runPair(owner: Caller, { id, configId }: { id: string; configId: string }) {
  const said = async () => (await exported(owner, id, "chat-messages")).length;
  const before = await said();
  const pair = [await participate(owner.url, configId), await participate(owner.url, configId)];
  for (const person of pair) await person.click("Next");
  await expect.poll(() => pair.every((person) => person.chats.has("talk"))).toBe(true);
  const desks = await Promise.all(pair.map(openWorkspace));
  desks[0].text.insert(0, "Agreed 🙂");
  await expect.poll(desks[1].read).toBe("Agreed 🙂");
  await pair[0].say("talk", '=1+1, "quoted"').saved;
  await expect.poll(said).toBe(before + 2);
  for (const desk of desks) desk.provider.destroy();
  for (const person of pair) await person.click("Next");
  for (const person of pair) person.close();
}

/** A resumable upload of these parts. With `more` bytes to come, it is left unfinished. */
export async function uploadInParts(
  { api }: Caller,
  driveId: string,
  filename: string,
  parts: string[],
  more = 0,
) {
  const headers = creation(parts.join("").length + more, { driveId, filename });
  const { id: uploadId } = await api("POST /api/uploads", {}, { headers });
  for (const [index, body] of parts.entries()) {
    const headers = at(parts.slice(0, index).join("").length);
    await api.fetch("PATCH /api/uploads/{uploadId}", { uploadId }, { headers, body });
  }
  return uploadId;
}

export const embedded = (owner: Caller, bucketId: string) =>
  expect
    .poll(
      async () => (await owner.api("GET /api/buckets/{bucketId}/indexing", { bucketId })).embedding,
      PATIENTLY,
    )
    .toMatchObject({ waiting: 0, failed: 0 });

/** Makes a little of everything, through the API. Gives what is needed to find it again. */
export async function makeSample(owner: Person, model: Model) {
  const { api } = owner;
  model.otherwise("Noted.");
  const driveId = await newDrive(owner, "Team");
  const member = await invite(owner, "Member", { driveId, role: "editor" });

  const plan = await newDocument(owner, driveId, "# Plan\n\nLaunch on Thursday.\n\n計画 🙂\n", {
    title: "Plan",
  });
  const typist = await openDocument(member, plan.id);
  typist.text.insert(typist.text.length, "\nTyped by a member.\n");
  await expect
    .poll(async () => (await api("GET /api/pages/{pageId}", { pageId: plan.id })).content)
    .toContain("Typed");
  typist.provider.destroy();
  const block = { type: "query", title: "Pictures", query: "images" };
  await api("POST /api/pages/{pageId}/blocks", { pageId: plan.id, block });
  const closed = await api("POST /api/pages", { driveId, title: "Closed", type: "FOLDER" });
  await api("PUT /api/pages/{pageId}/access", { pageId: closed.id, restricted: true, grants: [] });
  const hidden = await newDocument(owner, driveId, "Salaries", { title: "Pay", parentId: closed.id });
  await api("DELETE /api/pages/{pageId}", { pageId: (await newDocument(owner, driveId, "Old")).id });
  const list = await api("POST /api/pages", { driveId, title: "To do", type: "TASK_LIST" });
  await api("POST /api/pages/{pageId}/tasks", { pageId: list.id, title: "Book", assigneeId: member.id });

  const image = await indexed(
    owner,
    driveId,
    "Pictures/clouds.png",
    await picture(1, 64, 48).png().toBuffer(),
  );
  const media = await api("PUT /api/pages/{pageId}/media", { pageId: image.id, public: true });
  await indexed(owner, driveId, "notes.txt", "First version");
  const notes = await indexed(owner, driveId, "notes.txt", "Second version");
  await indexed(owner, driveId, "empty.txt", "");
  const uploadId = await uploadInParts(owner, driveId, "parts.txt", ["In ", "three ", "parts"]);
  await settled(owner, (await api("GET /api/uploads/{uploadId}", { uploadId })).pageId);
  const action = { type: "tag", tags: ["picture"] };
  await api("POST /api/buckets/{bucketId}/automations", {
    bucketId: driveId,
    name: "Tag",
    query: "images",
    action,
  });

  const chatId = await newAgent(owner, driveId, { systemPrompt: "Be brief." });
  const change = { pageId: plan.id, startLine: 3, content: "Launch on Friday." };
  model.script(call("read_page", { pageId: plan.id }), call("replace_lines", change), "Moved.");
  const { runId } = await ask(owner, chatId, "Move the launch.");

  const libraryId = await newDrive(owner, "Library");
  await newDocument(owner, libraryId, "Twilight harbour", { title: "Evening" });
  await api("PATCH /api/drives/{driveId}", { driveId: libraryId, intelligence: true, agentEnabled: true });
  const panel = await newChat(owner, libraryId, "Sketches");
  const attachment = await attach(owner, panel, "sketch.png", await picture(2, 32, 24).png().toBuffer());

  const { id, configId } = await publishStudy(owner, STUDY, { driveId, keys: { anthropic: "the study's" } });
  await runPair(owner, { id, configId });
  const unfinished = await participate(owner.url, configId);
  unfinished.close();
  await embedded(owner, libraryId);
  return {
    email: owner.email,
    ownerKey: (await keyOf(owner, ["read", "write", "delete", "agent:run"])).key,
    memberKey: (await keyOf(member, ["read"])).key,
    participantToken: unfinished.token,
    mediaPath: new URL(media.url, owner.url).pathname,
    study: { id, configId },
    planId: plan.id,
    hiddenId: hidden.id,
    imageId: image.id,
    notesId: notes.id,
    listId: list.id,
    attachmentId: attachment.id,
    ...{ driveId, libraryId, chatId, runId, panel },
  };
}

export type Sample = Awaited<ReturnType<typeof makeSample>>;

const fingerprint = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");
const download = async (response: Promise<Response>) =>
  fingerprint(new Uint8Array(await (await response).arrayBuffer()));

/** A drive's export: texts as they are, and other files by their hashes. */
export async function exportOf(person: Caller, driveId: string) {
  const files = Object.entries(await unzip(await exportZip(person, driveId)));
  const read = (name: string, bytes: Buffer) =>
    /\.(md|txt|ya?ml)$/.test(name) ? `${bytes}` : fingerprint(bytes);
  return Object.fromEntries(files.map(([name, bytes]) => [name, read(name, bytes)]));
}

/** All that the sample's owner can export, and what else they can read of it. */
export async function readSample(owner: Caller, sample: Sample) {
  const { api } = owner;
  const { driveId, planId: pageId, notesId, panel, attachmentId } = sample;
  const { authors, ...authorship } = await api("GET /api/pages/{pageId}/authorship", { pageId });
  const rows = async (file) => [file, await exported(owner, sample.study.id, file)];
  return {
    drive: await exportOf(owner, driveId),
    study: Object.fromEntries(await Promise.all(EXPORT_FILES.map(rows))),
    history: await api("GET /api/pages/{pageId}/versions", { pageId }),
    authorship: { ...authorship, authors: Object.fromEntries(authors.map(({ id, name }) => [id, name])) },
    turns: await turnsOf(owner, sample.chatId),
    tasks: (await api("GET /api/pages/{pageId}/tasks", { pageId: sample.listId })).items,
    trash: (await api("GET /api/drives/{driveId}/trash", { driveId })).items.map(({ id }) => id),
    automations: await api("GET /api/buckets/{bucketId}/automations", { bucketId: driveId }),
    panel: await api(`GET ${CHAT}`, panel),
    olderFile: await (
      await api.fetch("GET /api/pages/{pageId}/file", { pageId: notesId, version: 1 })
    ).text(),
    thumbnail: await download(api.fetch("GET /api/pages/{pageId}/thumbnail", { pageId: sample.imageId })),
    media: await download(fetch(owner.url + sample.mediaPath)),
    attachment: await download(
      api.fetch("GET /api/workspace/{workspaceId}/agent/attachments/{attachmentId}", {
        ...panel,
        attachmentId,
      }),
    ),
  };
}
