import { expect, test } from "vitest";
import { newAgent, send } from "../../../../test/support/chat.ts";
import { indexed, picture, upload } from "../../../../test/support/indexing.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import { type Caller, invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { fileUrl, pageUrl } from "../../../shared/links.ts";

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner } = server;
const { api } = owner;
// Starts the search threads, so that no turn has to wait for them.
await api("GET /api/search", { q: "anything" });

const list = (bucketId: string, person: Caller = owner) =>
  person.api("GET /api/buckets/{bucketId}/suggestions", { bucketId });
const apply = (suggestionId = "") => api("POST /api/suggestions/{suggestionId}/apply", { suggestionId });
/** Each suggestion as its kind, what stays, and what goes. */
const outline = async (bucketId: string, person?: Caller) =>
  (await list(bucketId, person)).items.map(({ kind, keep, trash }) =>
    [kind, keep?.path ?? "-", ...trash.map(({ path }) => path).sort()].join(" "),
  );
const folder = async (driveId: string, title: string, parentId?: string) =>
  (await api("POST /api/pages", { driveId, title, parentId, type: "FOLDER" })).id;

async function copies(driveId: string, text: string, ...paths: string[]) {
  const ids: string[] = [];
  for (const path of paths) {
    ids.push(await upload(owner, driveId, path, text));
    // Two uploads can fall in one millisecond, and the oldest copy is the one that stays.
    const page = server.services.db.updateTable("pages").where("id", "=", ids.at(-1) ?? "");
    await page.set({ createdAt: ids.length }).execute();
  }
  return ids;
}

test("copies go in one step, the oldest stays, and restoring undoes it", async () => {
  const driveId = await newDrive(owner);
  await copies(driveId, "same", "a.txt", "b.txt", "c.txt");
  await copies(driveId, "", "empty.txt", "void.txt");
  await upload(owner, driveId, "other.txt", "other");
  const { items, totals } = await list(driveId);
  expect(await outline(driveId)).toEqual(["duplicates /a.txt /b.txt /c.txt"]);
  expect(totals).toMatchObject([{ kind: "duplicates", suggestions: 1, count: 2, saves: 8, more: false }]);

  const { fileIds } = await apply(items[0]?.id);
  expect(await outline(driveId)).toEqual([]);
  await expect(apply(items[0]?.id)).rejects.toMatchObject({ code: "conflict" });
  await api("POST /api/files/restore", { fileIds });
  expect((await list(driveId)).items.map(({ id }) => id)).toEqual([items[0]?.id]);
});

test("what a link, an image or a block names never goes, whoever can read that page", async () => {
  const driveId = await newDrive(owner);
  const [, linked = "", shown = "", inBlock] = await copies(driveId, "same", "a", "b", "c", "d", "e");
  const stranger = await invite(owner, "Stranger");
  await newDocument(stranger, await newDrive(stranger), `[b](${pageUrl(linked)}) ![c](${fileUrl(shown)})`);
  await newDocument(owner, driveId, `\`\`\`media\nfileId: ${inBlock}\n\`\`\`\n`);
  expect(await outline(driveId)).toEqual(["duplicates /b /a /e"]);
});

test.each<[string, (driveId: string, keep: string, drop: string) => Promise<unknown>]>([
  ["the copy that stays is trashed", (_, pageId) => api("DELETE /api/pages/{pageId}", { pageId })],
  ["the copy that stays is replaced", (driveId) => upload(owner, driveId, "a.txt", "new")],
  ["the copy that goes is replaced", (driveId) => upload(owner, driveId, "b.txt", "new")],
  ["the copy that goes is linked to", (driveId, _, drop) => newDocument(owner, driveId, pageUrl(drop))],
  [
    "the copy that stays is restricted",
    (_, pageId) => api("PUT /api/pages/{pageId}/access", { pageId, restricted: true }),
  ],
])("a suggestion is refused once %s", async (_, change) => {
  const driveId = await newDrive(owner);
  const [keep = "", pageId = ""] = await copies(driveId, "same", "a.txt", "b.txt");
  const { items, totals } = await list(driveId);
  await change(driveId, keep, pageId);
  for (const { id } of [...items, ...totals]) await expect(apply(id)).rejects.toMatchObject({ status: 409 });
  expect((await api("GET /api/pages/{pageId}", { pageId })).trashedAt).toBeNull();
});

test("closed pages are neither offered nor taken for absent", async () => {
  const driveId = await newDrive(owner);
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const [, hidden = ""] = await copies(driveId, "same", "open.txt", "Outer/Vault/a.txt", "Outer/Vault/b.txt");
  const vault = (await api("GET /api/pages/{pageId}", { pageId: hidden })).parentId ?? "";
  await api("PUT /api/pages/{pageId}/access", { pageId: vault, restricted: true });
  await folder(driveId, "Inner", await folder(driveId, "Bare"));
  expect(await outline(driveId)).toEqual([
    "duplicates /Outer/Vault/a.txt /Outer/Vault/b.txt",
    "empty - /Bare",
  ]);
  expect(await outline(driveId, editor)).toEqual(["empty - /Bare"]);
  expect(await list(driveId, viewer)).toEqual({ items: [], totals: [], nextCursor: null });
});

test("all of a kind go together, but for what was dismissed or has been filled", async () => {
  const driveId = await newDrive(owner);
  for (const title of ["A", "B", "C"]) await folder(driveId, title);
  const idOf = async (title: string) =>
    (await list(driveId)).items.find(({ trash }) => trash[0]?.title === title)?.id ?? "";
  const suggestionId = await idOf("A");
  await api("POST /api/suggestions/{suggestionId}/dismiss", { suggestionId });
  const before = (await list(driveId)).totals[0];
  await upload(owner, driveId, "B/new.txt", "new");
  await expect(apply(before?.id)).rejects.toMatchObject({ status: 409 });
  await folder(driveId, "D");
  expect((await apply((await list(driveId)).totals[0]?.id)).trashed).toBe(2);
  await api("POST /api/suggestions/{suggestionId}/dismiss", { suggestionId, dismissed: false });
  expect(await outline(driveId)).toEqual(["empty - /A"]);
});

test("a smaller copy of a picture is similar, and a large file is offered once it is old", async () => {
  const driveId = await newDrive(owner);
  await indexed(owner, driveId, "small.jpg", await picture(1, 320, 240).jpeg().toBuffer());
  await indexed(owner, driveId, "full.png", await picture(1, 800, 600).png().toBuffer());
  await indexed(owner, driveId, "other.png", await picture(2).png().toBuffer());
  for (const [name, date] of [
    ["old.bin", 0],
    ["new.bin", Date.now()],
  ] as const) {
    const { id } = await indexed(owner, driveId, name, name);
    const info = server.services.db.updateTable("fileInfo").where("pageId", "=", id);
    await info.set({ size: 200 * 1024 ** 2, date }).execute();
  }
  expect(await outline(driveId)).toEqual(["similar /full.png /small.jpg", "large - /old.bin"]);
});

test("an agent applies a suggestion after a card, and its turn can be undone", async () => {
  const driveId = await newDrive(owner);
  await copies(driveId, "same", "a.txt", "b.txt");
  model.script(
    call("list_suggestions"),
    ({ results }) => call("apply_suggestion", { suggestionId: results[0].items[0].id }),
    "Done.",
  );
  const turn = await send(owner, await newAgent(owner, driveId));
  expect((await turn.answer(true)).summary).toBe("Move “/b.txt” to the trash?");
  await turn.next("done");
  expect(await outline(driveId)).toEqual([]);
  await api("POST /api/runs/{runId}/undo", { runId: turn.runId });
  expect(await outline(driveId)).toEqual(["duplicates /a.txt /b.txt"]);
});
