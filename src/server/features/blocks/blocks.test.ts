import { describe, expect, test } from "vitest";
import { ask, newAgent, send } from "../../../../test/support/chat.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import { invite, newDocument, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { exportZip, importZip, unzip } from "../../../../test/support/transfer.ts";

const model = await scriptedModel();
const { owner } = await testServer(model.env);
const { api } = owner;
const driveId = await newDrive(owner);
const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
const upload = (path: string) =>
  api("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body: "text" });
const apple = await upload("apple.txt");
const hidden = await upload("apple pie.txt");
await api("PUT /api/pages/{pageId}/access", { pageId: hidden.id, restricted: true });

const fence = (body: string) => `\`\`\`block\n${body}\n\`\`\`\n\n`;
const add = (pageId: string, block: Record<string, unknown> | string, more = {}) =>
  api("POST /api/pages/{pageId}/blocks", { pageId, block, ...more });
const update = (pageId: string, blockId: string, block: Record<string, unknown>, more = {}) =>
  api("PATCH /api/pages/{pageId}/blocks/{blockId}", { pageId, blockId, block, ...more });
const get = (pageId: string) => api("GET /api/pages/{pageId}/blocks", { pageId });
const run = async (pageId: string, who = owner) =>
  (await who.api("GET /api/pages/{pageId}/run", { pageId })).blocks;
async function type(pageId: string, from: string, to: string) {
  const { content = "", version } = await api("GET /api/pages/{pageId}", { pageId });
  await api("PATCH /api/pages/{pageId}", {
    pageId,
    content: content.replace(from, to),
    baseVersion: version,
  });
}

test("blocks are added in place, changed field by field, and removed without a trace", async () => {
  const { pageId } = await newDocument(owner, driveId, "Intro\n");
  await add(pageId, { id: "files", type: "query", title: "Fruit", query: "apple", limit: 3 });
  const note = await add(pageId, "type: note\r\ntext: Hello", { beforeBlockId: "files" });
  await update(pageId, "files", { view: "table", title: null });
  const files = `id: files\ntype: query\nquery: apple\nlimit: 3\nbucketId: ${driveId}\nview: table`;
  expect(await textOf(owner, pageId)).toBe(
    `Intro\n\n${fence(`id: ${note.blockId}\ntype: note\ntext: Hello`)}${fence(files)}`.slice(0, -1),
  );
  await update(pageId, "files", { type: "graph", by: "date" });
  expect((await get(pageId)).blocks[1]?.block).toMatchObject({ type: "graph", query: "apple", by: "month" });
  for (const blockId of ["files", note.blockId])
    await api("DELETE /api/pages/{pageId}/blocks/{blockId}", { pageId, blockId });
  expect(await textOf(owner, pageId)).toBe("Intro\n");
});

test("a bad block is refused with its place, and nothing is written", async () => {
  const { pageId } = await newDocument(owner, driveId, "Intro");
  const deep = `${'{"a":'.repeat(3000)}1${"}".repeat(3000)}`;
  for (const [block, message] of [
    [{ type: "ui", components: [{ type: "iframe" }] }, 'components[0].type: "iframe" is not one of'],
    [{ type: "media", fileId: pageId }, "fileId: That is a DOCUMENT"],
    [{ type: "embed", pageId }, "cannot embed itself"],
    [{ type: "query", bucketId: "none" }, "bucketId: That drive does not exist"],
    [JSON.parse(deep), "levels deep"],
  ])
    await expect(add(pageId, block)).rejects.toThrow(message);
  expect(await textOf(owner, pageId)).toBe("Intro");
  await type(pageId, "Intro", "````\ncode");
  await expect(add(pageId, { type: "query" })).rejects.toThrow("never closed");
});

test("a hand-typed block shows its error, and can be mended by the id that it is listed under", async () => {
  const text = fence("type: query\ncolour: red") + fence("type: [") + fence("type: query\nquery: zebra");
  const { pageId } = await newDocument(owner, driveId, text);
  const [first, second, third] = await run(pageId);
  expect([first?.error, second?.error]).toEqual([
    expect.stringMatching(/^colour: /),
    expect.stringMatching(/^Line /),
  ]);
  expect(third).toMatchObject({ type: "query", empty: true, startLine: 10 });
  await update(pageId, first?.id ?? "", { query: "apple" });
  await update(pageId, second?.id ?? "", { type: "note", text: "Mended" });
  expect((await run(pageId)).map(({ id, error, empty }) => [id, error, empty])).toEqual([
    [first?.id, undefined, false],
    [second?.id, undefined, false],
    [third?.id, undefined, true],
  ]);
});

test("each reader's own rights decide what a block shows", async () => {
  const { pageId } = await newDocument(owner, driveId);
  const components = [
    { type: "stat", source: "fruit" },
    { type: "tabs", tabs: [{ label: "None", components: [{ type: "table", source: "none" }] }] },
  ];
  await add(pageId, { type: "query", query: "apple" });
  await add(pageId, { type: "graph", query: "apple" });
  await add(pageId, { type: "ui", queries: { fruit: "apple", none: "zebra" }, components });
  await add(pageId, { type: "media", fileId: hidden.id });
  await add(pageId, { type: "embed", pageId: hidden.id });
  await add(pageId, { type: "query" }, { bucketId: await newDrive(owner, "Closed pie") });
  const mine = await run(pageId);
  expect(mine.map(({ results, target }) => results?.[0]?.total ?? target?.id)).toEqual([
    2,
    2,
    2,
    hidden.id,
    hidden.id,
    0,
  ]);
  const theirs = await run(pageId, viewer);
  expect(theirs).toMatchObject([
    { results: [{ total: 1, files: [{ id: apple.id }] }], empty: false },
    { results: [{ groups: [{ count: 1, size: 4 }] }] },
    { empty: true, results: [{ total: 1 }, { place: "components[1].tabs[0].components[0]", empty: true }] },
    ...["fileId", "pageId", "bucketId"].map((field) => ({ error: expect.stringMatching(`^${field}: `) })),
  ]);
  expect(JSON.stringify(theirs)).not.toContain("pie");
});

test("a page's search finds neither that page nor another's settings, but finds what blocks say", async () => {
  const home = await newDrive(owner);
  const pages = [];
  for (const title of ["Walnuts", "Other", "Noted"])
    pages.push(await newDocument(owner, home, "", { title }));
  const [own = "", other = "", noted = ""] = pages.map(({ id }) => id);
  await add(own, { type: "query", query: "walnuts" });
  await add(other, { type: "query", query: "walnuts" });
  await add(other, {
    type: "ui",
    queries: { nuts: "walnuts" },
    components: [{ type: "stat", source: "nuts" }],
  });
  await add(noted, { type: "note", text: "Buy:\nwalnuts" });
  expect((await run(own))[0]?.results).toMatchObject([{ total: 1, files: [{ id: noted }] }]);
});

test("a change merges with typing since its version, and conflicts only on the same words", async () => {
  const { pageId } = await newDocument(owner, driveId, fence("id: a\ntype: note\ntitle: Old\ntext: One"));
  const baseVersion = (await get(pageId)).version;
  await type(pageId, "One", "Typed");
  await expect(update(pageId, "a", { text: "Two" }, { baseVersion })).rejects.toMatchObject({ status: 409 });
  await update(pageId, "a", { title: "New" }, { baseVersion });
  expect((await get(pageId)).blocks[0]?.block).toMatchObject({ title: "New", text: "Typed" });
});

test("a change based on an old version lands in its own block, however the others have come and gone", async () => {
  const { pageId } = await newDocument(owner, driveId);
  const note = (id: string) => add(pageId, { id, type: "note", text: "Same" });
  const remove = (blockId: string, more = {}) =>
    api("DELETE /api/pages/{pageId}/blocks/{blockId}", { pageId, blockId, ...more });
  for (const id of ["a", "b", "c"]) await note(id);
  const baseVersion = (await get(pageId)).version;
  await remove("a");
  for (const id of ["d", "e"]) await note(id);
  await update(pageId, "b", { title: "Theirs" });
  await update(pageId, "c", { title: "Mine" }, { baseVersion });
  for (const late of [
    () => update(pageId, "a", { title: "Mine" }, { baseVersion }),
    () => update(pageId, "b", { title: "Mine" }, { baseVersion }),
    () => remove("b", { baseVersion }),
    () => add(pageId, { type: "query" }, { afterBlockId: "a", baseVersion }),
  ])
    await expect(late()).rejects.toMatchObject({ status: 409 });
  expect((await get(pageId)).blocks.map(({ id, block }) => [id, Object(block).title])).toEqual([
    ["b", "Theirs"],
    ["c", "Mine"],
    ["d", undefined],
    ["e", undefined],
  ]);
});

test.each(["", "Intro", "Intro\n"])("calls made at once all land, on %j", async (text) => {
  const { pageId } = await newDocument(owner, driveId, text);
  const ids = ["a", "b", "c", "d", "e", "f", "g", "h"];
  const note = (id: string) => add(pageId, { id, type: "note", text: id });
  await Promise.all(ids.slice(0, 6).map(note));
  await Promise.all([
    ...["a", "b", "c", "d"].map((blockId) =>
      api("DELETE /api/pages/{pageId}/blocks/{blockId}", { pageId, blockId }),
    ),
    ...["e", "f"].map((id) => update(pageId, id, { title: id })),
    ...["g", "h"].map(note),
  ]);
  const { blocks } = await get(pageId);
  expect(Object.fromEntries(blocks.map(({ id, block }) => [id, block]))).toEqual({
    e: { type: "note", tone: "info", text: "e", title: "e" },
    f: { type: "note", tone: "info", text: "f", title: "f" },
    g: { type: "note", tone: "info", text: "g" },
    h: { type: "note", tone: "info", text: "h" },
  });
});

test("blocks work after an export and an import into another drive", async () => {
  const [from, to] = [await newDrive(owner), await newDrive(owner)];
  const path = "Trip (2026)/café, #1.txt";
  const file = await api("PUT /api/drives/{driveId}/files/{path}", { driveId: from, path }, { body: "text" });
  const { pageId } = await newDocument(owner, from, "", { title: "Board" });
  await add(pageId, { type: "query" });
  await add(pageId, { type: "query", query: "pie" }, { bucketId: driveId });
  await add(pageId, { type: "media", fileId: file.id });
  await add(pageId, { type: "embed", pageId: file.parentId });
  await add(pageId, { type: "note", text: `See [it](/p/${file.id}).` });
  const zip = await exportZip(owner, from);
  const { pages, warnings } = await importZip(owner, to, zip);
  const [folder, copy] = pages.map(({ id }) => id);
  const [own, other, media, embed] = await run(copy ?? "");
  const fileId = own?.results?.[0]?.files?.[0]?.id;
  expect([warnings, fileId === file.id]).toEqual([[], false]);
  expect([other?.results?.[0]?.files?.[0]?.id, media?.target?.id, embed?.target?.id]).toEqual([
    hidden.id,
    fileId,
    folder,
  ]);
  expect(await textOf(owner, copy ?? "")).toContain(`See [it](/p/${fileId}).`);
  expect(await unzip(await exportZip(owner, to))).toEqual(await unzip(zip));
});

describe("create_page's queryText", () => {
  test.each(["apple", "build logs", "design files from last week", "title: #1"])(
    "takes %j",
    async (queryText) => {
      const home = await newDrive(owner);
      const input = { driveId: home, bucketId: driveId, title: "Saved", content: "Intro", queryText };
      const { id } = await api("POST /api/pages", input);
      expect((await get(id)).blocks).toMatchObject([
        { startLine: 3, block: { query: queryText, bucketId: driveId } },
      ]);
    },
  );

  test.each([
    "Create a page with my beach photos",
    "can you collect the invoices",
    "all of the photos that we took at the beach last summer, with a chart of sizes and a short introduction",
  ])("refuses %j", async (queryText) => {
    await expect(api("POST /api/pages", { driveId, title: "No", queryText })).rejects.toThrow(
      "short library search",
    );
  });
});

describe("an agent", () => {
  const lastResult = () => model.requests.at(-1)?.messages.findLast(({ role }) => role === "tool")?.text;

  test("makes several calls in one step, and one undo takes them back but keeps typing", async () => {
    const start = `Intro\n\n${fence("id: old\ntype: note\ntext: Old")}End\n`;
    const { pageId } = await newDocument(owner, driveId, start);
    model.script(
      call("get_page", { pageId }),
      async () => {
        await type(pageId, "Intro", "Typed intro");
        const calls = [
          call("add_page_block", { pageId, block: { id: "one", type: "query" } }),
          call("add_page_block", { pageId, block: { type: "graph" } }),
          call("update_page_block", { pageId, blockId: "one", block: { query: "apple" } }),
          call("delete_page_block", { pageId, blockId: "old" }),
        ];
        return { calls: calls.flatMap((reply) => reply.calls ?? []) };
      },
      "Done.",
    );
    const turn = await send(owner, await newAgent(owner, driveId));
    expect((await turn.answer(true)).summary).toBe("Remove the Note block from “Notes”?");
    await turn.next("done");
    expect((await get(pageId)).blocks).toMatchObject([
      { block: { query: "apple", bucketId: driveId } },
      { type: "graph" },
    ]);
    await api("POST /api/runs/{runId}/undo", { runId: turn.runId });
    expect(await textOf(owner, pageId)).toBe(start.replace("Intro", "Typed intro"));
  });

  test("does not overwrite a field that someone changed after its read", async () => {
    const { pageId } = await newDocument(owner, driveId, fence("id: a\ntype: note\ntext: Old"));
    model.script(
      call("get_page", { pageId }),
      async () => {
        await type(pageId, "Old", "Typed");
        return call("update_page_block", { pageId, blockId: "a", block: { text: "Mine" } });
      },
      "Done.",
    );
    await ask(owner, await newAgent(owner, driveId));
    expect(lastResult()).toContain('"code":"conflict"');
    expect(await textOf(owner, pageId)).toContain("Typed");
  });

  test("must read again before it rewrites a page that it gave a block", async () => {
    const { pageId } = await newDocument(owner, driveId, "Intro\n");
    model.script(
      call("get_page", { pageId }),
      call("add_page_block", { pageId, block: { type: "query" } }),
      call("update_page", { pageId, content: "New intro\n" }),
      "Done.",
    );
    await ask(owner, await newAgent(owner, driveId));
    expect(lastResult()).toContain("Read all of it first");
    expect((await get(pageId)).blocks).toHaveLength(1);
  });
});
