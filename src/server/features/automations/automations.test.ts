import { expect, test, vi } from "vitest";
import { audited } from "../../../../test/support/audit.ts";
import { ask, newAgent, send } from "../../../../test/support/chat.ts";
import { indexed, PATIENTLY } from "../../../../test/support/indexing.ts";
import { call, gate, scriptedModel } from "../../../../test/support/model.ts";
import { type Caller, invite, keyOf, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import type { AutomationAction } from "../../../shared/automations.ts";
import { addJobs } from "../../platform/jobs.ts";

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner } = server;
const { api } = owner;
// Starts the search threads, so that no turn has to wait for them.
await api("GET /api/search", { q: "anything" });

const TAG: AutomationAction = { type: "tag", tags: ["Finance"] };
const automate = (bucketId: string, query: string, action: AutomationAction, person: Caller = owner) =>
  person.api("POST /api/buckets/{bucketId}/automations", { bucketId, name: "Rule", query, action });
const automationsOf = async (bucketId: string, person: Caller = owner) =>
  (await person.api("GET /api/buckets/{bucketId}/automations", { bucketId })).items;
const logOf = async (automationId: string, person: Caller = owner) =>
  (await person.api("GET /api/automations/{automationId}/runs", { automationId })).items;

async function folder(driveId: string, title: string, restricted = false) {
  const { id } = await api("POST /api/pages", { driveId, title, type: "FOLDER" });
  if (restricted) await api("PUT /api/pages/{pageId}/access", { pageId: id, restricted });
  return id;
}

function idle(...kinds: string[]) {
  return vi.waitFor(async () => {
    server.services.jobs.wake("automate");
    const jobs = server.services.db.selectFrom("jobs").selectAll();
    expect(await jobs.where("kind", "in", ["automate", ...kinds]).execute()).toEqual([]);
  }, PATIENTLY);
}

/** Uploads a file, and gives it as the automations have left it. */
async function arrive(driveId: string, path: string, text = "An invoice.") {
  const { id } = await indexed(owner, driveId, path, text);
  await idle("automate-ask");
  return api("GET /api/files/{fileId}", { fileId: id });
}

test("tags and moves new files that match, once each, and one rule sets off no other", async () => {
  const driveId = await newDrive(owner);
  await arrive(driveId, "old.txt");
  await newDocument(owner, driveId, "An invoice, but no file.");
  expect(
    await api("GET /api/buckets/{bucketId}/automations/preview", { bucketId: driveId, query: "invoice" }),
  ).toMatchObject({ total: 1, items: [{ title: "old.txt" }] });
  const tag = await automate(driveId, "invoice", TAG);
  const move = await automate(driveId, "invoice", { type: "move", parentId: await folder(driveId, "Bills") });
  const second = await automate(driveId, "invoice", {
    type: "move",
    parentId: await folder(driveId, "Other"),
  });
  const chained = await automate(driveId, "tag:finance", { type: "tag", tags: ["again"] });

  const file = await arrive(driveId, "new.txt");
  expect(file).toMatchObject({ path: "/Bills/new.txt", file: { tags: ["finance"] } });
  expect((await arrive(driveId, "poem.txt", "A poem.")).path).toBe("/poem.txt");
  expect((await arrive(driveId, "old.txt", "A newer invoice.")).file.tags).toEqual([]);
  expect(await logOf(second.id)).toMatchObject([{ state: "skipped" }]);
  expect(await logOf(chained.id)).toEqual([]);

  // A crash after the work and before its job is cleared runs the job again.
  await api("PATCH /api/files", { fileIds: [file.id], removeTags: ["finance"] });
  await addJobs(server.services.db, "automate", [file.id]);
  await idle();
  expect((await api("GET /api/files/{fileId}", { fileId: file.id })).file.tags).toEqual([]);
  for (const { id } of [tag, move])
    expect(await logOf(id)).toMatchObject([{ state: "done", file: { title: "new.txt" } }]);

  expect(await audited(owner, { pageId: file.id })).toEqual([
    `The automation “${tag.name}”, set up by Owner, changed the tags or description of “new.txt”.`,
    `The automation “${move.name}”, set up by Owner, moved “new.txt”.`,
  ]);

  for (const { id } of [move, second])
    await api("PATCH /api/automations/{automationId}", { automationId: id, enabled: false });
  expect((await arrive(driveId, "later.txt")).path).toBe("/later.txt");
});

test("runs with its owner's present rights, and passes to whoever changes it", async () => {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  await folder(driveId, "Vault", true);
  const { id: automationId } = await automate(driveId, "", TAG, editor);
  expect((await arrive(driveId, "Vault/closed.txt")).file.tags).toEqual([]);

  await api("PUT /api/drives/{driveId}/members/{userId}", { driveId, userId: editor.id, role: "viewer" });
  expect((await arrive(driveId, "open.txt")).file.tags).toEqual([]);
  const problem = "Editor can no longer edit this drive.";
  expect(await logOf(automationId)).toMatchObject([{ state: "failed", reason: problem }]);
  const edit = (more: object) => api("PATCH /api/automations/{automationId}", { automationId, ...more });
  expect(await edit({ name: "Renamed" })).toMatchObject({ owner: { name: "Editor" }, problem });
  expect(await edit({ query: "invoice" })).toMatchObject({ owner: { name: "Owner" }, problem: null });

  expect((await arrive(driveId, "Vault/second.txt")).file.tags).toEqual(["finance"]);
  expect((await logOf(automationId, editor)).map(({ file }) => file.title)).toEqual(["open.txt"]);
  expect(await automationsOf(driveId, editor)).toMatchObject([{ runs: 1 }]);
});

test("a rule that cannot act on a file holds up no other", async () => {
  const driveId = await newDrive(owner);
  const many = (prefix: string) => Array.from({ length: 60 }, (_, index) => `${prefix}${index}`);
  const rules = [
    await automate(driveId, "", { type: "tag", tags: many("a") }),
    await automate(driveId, "", { type: "tag", tags: many("b") }),
  ];
  expect((await arrive(driveId, "a.txt")).file.tags).toHaveLength(60);
  const logs = await Promise.all(rules.map(({ id }) => logOf(id)));
  expect(
    logs
      .flat()
      .map(({ state }) => state)
      .sort(),
  ).toEqual(["done", "skipped"]);
});

test("never moves a file to where more people can open it, nor names a closed folder", async () => {
  const driveId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const vault = await folder(driveId, "Vault", true);
  const { id } = await automate(driveId, "invoice", {
    type: "move",
    parentId: await folder(driveId, "Open"),
  });
  await automate(driveId, "poem", { type: "move", parentId: vault });
  expect((await arrive(driveId, "Vault/a.txt")).path).toBe("/Vault/a.txt");
  expect(await logOf(id)).toMatchObject([{ state: "skipped" }]);
  expect((await automationsOf(driveId, viewer)).map(({ target }) => target?.title).sort()).toEqual([
    "Open",
    undefined,
  ]);
  const elsewhere = { type: "move", parentId: await folder(await newDrive(owner), "Far") } as const;
  await expect(automate(driveId, "", elsewhere)).rejects.toThrow("another drive");
});

test("sends no file to an agent while the drive's intelligence is off", async () => {
  const driveId = await newDrive(owner);
  const action = { type: "ask", agentId: await newAgent(owner, driveId), prompt: "Sum it up." } as const;
  const off = expect.stringContaining("intelligence switched off");
  const { id, problem } = await automate(driveId, "", action);
  expect(problem).toEqual(off);
  await arrive(driveId, "a.txt", "Pay 42 crowns.");
  expect(await logOf(id)).toMatchObject([{ state: "failed", reason: off }]);
  expect(model.requests).toEqual([]);
});

test("asks an agent unattended, within its key's scopes, and shows the answer to its owner only", async () => {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const action = { type: "ask", agentId: await newAgent(owner, driveId), prompt: "Sum it up." } as const;
  await expect(automate(driveId, "", action, await keyOf(owner, ["read", "write"]))).rejects.toThrow(
    "agent:run",
  );
  const { id } = await automate(driveId, "", action, await keyOf(owner, ["read", "write", "agent:run"]));
  await newDocument(owner, await newDrive(owner), "Private.");
  await api("PATCH /api/drives/{driveId}", { driveId, intelligence: true });
  model.script(call("list_drives"), call("create_page", { title: "Summary" }), "It is an invoice.");
  await arrive(driveId, "a.txt", "Pay 42 crowns.");

  expect(model.requests[0]?.raw).toContain("Pay 42 crowns.");
  expect(model.requests[0]?.tools).not.toContain("trash_files");
  expect(model.requests[2]?.results[1].error.code).toBe("needs_approval");
  const turn = { answer: "It is an invoice.", needsApproval: [expect.stringContaining("Summary")] };
  expect(await logOf(id)).toMatchObject([{ state: "done", turn }]);
  expect((await logOf(id, editor)).map((run) => [run.state, run.turn])).toEqual([["done", undefined]]);
});

test("an agent's automation reaches no further than the agent, and is undone with its turn", async () => {
  const driveId = await newDrive(owner);
  await invite(owner, "Viewer", { driveId, role: "viewer" });
  await folder(driveId, "Vault", true);
  const parentId = await folder(driveId, "Bills");
  const agentId = await newAgent(owner, driveId, { enabledTools: ["create_automation", "update_files"] });
  const actions = [TAG, { type: "move", parentId }, { type: "ask", agentId, prompt: "Go." }];
  model.script(
    ...actions.map((action) => call("create_automation", { name: "Rule", query: "", action })),
    "Done.",
  );
  const { runId } = await ask(owner, agentId);
  expect(model.requests.at(-1)?.results.map(({ enabled }) => enabled)).toEqual([true, false, false]);

  expect(await arrive(driveId, "open.txt")).toMatchObject({ path: "/open.txt", file: { tags: ["finance"] } });
  expect((await arrive(driveId, "Vault/closed.txt")).file.tags).toEqual([]);
  expect(await api("POST /api/runs/{runId}/undo", { runId })).toEqual({ undone: 3, skipped: [] });
  expect(await automationsOf(driveId)).toEqual([]);
});

test("an agent that has read private pages asks before it writes an automation that others see", async () => {
  const [home, bucketId] = [await newDrive(owner), await newDrive(owner)];
  await invite(owner, "Viewer", { driveId: bucketId, role: "viewer" });
  model.script(call("create_automation", { bucketId, name: "Rule", query: "", action: TAG }), "Done.");
  const turn = await send(owner, await newAgent(owner, home));
  expect((await turn.answer(false)).reason).toBe("disclosure");
  await turn.next("done");
  expect(await automationsOf(bucketId)).toEqual([]);
});

// Last, since the search threads start again after it.
test("a restart in the middle of an agent's turn does not ask again", async () => {
  const driveId = await newDrive(owner);
  await api("PATCH /api/drives/{driveId}", { driveId, intelligence: true });
  const { id } = await automate(driveId, "", {
    type: "ask",
    agentId: await newAgent(owner, driveId),
    prompt: "Go.",
  });
  model.otherwise(() => gate().opened.then(() => "Never."));
  await indexed(owner, driveId, "a.txt", "Text.");
  await expect.poll(() => model.requests.length, PATIENTLY).toBe(1);
  await server.restart();
  await idle("automate-ask");
  expect(await logOf(id)).toMatchObject([{ state: "failed" }]);
  expect(model.requests).toHaveLength(1);
});

test("what a key set going ends with the key: its automation, and its turn", async () => {
  const driveId = await newDrive(owner);
  const key = await keyOf(owner, ["read", "write", "agent:run"]);
  const { id: automationId } = await automate(driveId, "", TAG, key);
  const agentId = await newAgent(owner, driveId);
  const thinking = gate();
  model.script(() => thinking.opened.then(() => call("create_page", { title: "Too late" })));
  await send(key, agentId);
  await expect.poll(() => model.requests).toHaveLength(1);
  await api("DELETE /api/keys/{keyId}", { keyId: key.id });
  thinking.open();
  await expect
    .poll(
      async () => (await api("GET /api/pages/{pageId}/turns", { pageId: agentId })).items[0].error?.message,
    )
    .toContain("revoked");
  expect((await api("GET /api/search", { q: "Too late", driveId })).items).toEqual([]);
  expect((await arrive(driveId, "a.txt")).file.tags).toEqual([]);
  expect((await automationsOf(driveId))[0].problem).toContain("revoked");
  await api("PATCH /api/automations/{automationId}", { automationId, enabled: true });
  expect((await arrive(driveId, "b.txt")).file.tags).toEqual(["finance"]);
});
