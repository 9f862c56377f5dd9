import { expect, test } from "vitest";
import { ask, newAgent, send, turnsOf } from "../../../../test/support/chat.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import { invite, keyOf, newDocument, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();
const { owner } = await testServer(model.env);
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });
const FIVE = "one\ntwo\nthree\nfour\nfive\n";

async function type(pageId: string, from: string, to: string) {
  const { content = "", version } = await editor.api("GET /api/pages/{pageId}", { pageId });
  await editor.api("PATCH /api/pages/{pageId}", {
    pageId,
    content: content.replace(from, to),
    baseVersion: version,
  });
}
const lines = (pageId: string, startLine: number, endLine: number | undefined, content: string) => ({
  name: "replace_lines",
  input: { pageId, startLine, endLine, content },
});
const undo = (runId: string, person = owner) => person.api("POST /api/runs/{runId}/undo", { runId });
const show = (pageId: string) => owner.api("GET /api/pages/{pageId}", { pageId, trashed: true });

test("a write from an earlier turn's read merges with typing, under the agent's name, and undo keeps the typing", async () => {
  const [agent, { pageId }] = [
    await newAgent(owner, driveId, { title: "Scribe" }),
    await newDocument(owner, driveId, FIVE),
  ];
  model.script(
    call("read_page", { pageId }),
    "Read.",
    { calls: [lines(pageId, 2, 2, "TWO")] },
    { calls: [lines(pageId, 4, 4, "FOUR")] },
    "Done.",
    "Noted.",
  );
  await ask(owner, agent);
  await type(pageId, "one", "zero\none");
  const { runId, all } = await ask(owner, agent);
  expect(await textOf(owner, pageId)).toBe("zero\none\nTWO\nthree\nFOUR\nfive\n");
  expect(model.requests.map((request) => request.raw).join()).not.toMatch(/baseVersion|\\"version\\"/);
  expect(all("change")).toMatchObject(
    [0, 1].map((index) => ({ index, kind: "edited", title: "Notes", hasText: true })),
  );
  expect(await editor.api("GET /api/runs/{runId}/changes/{index}", { runId, index: 0 })).toEqual({
    before: `zero\n${FIVE}`,
    after: `zero\n${FIVE.replace("two", "TWO")}`,
  });
  const { authors } = await owner.api("GET /api/pages/{pageId}/authorship", { pageId });
  expect(authors).toContainEqual({ id: runId, name: "Scribe", kind: "agent", askedBy: "Owner" });

  await type(pageId, "FOUR", "Fourth");
  expect(await undo(runId, editor)).toMatchObject({ skipped: [{ index: 1, passages: ["Fourth"] }] });
  expect(await textOf(owner, pageId)).toBe("zero\none\ntwo\nthree\nFourth\nfive\n");
  await type(pageId, "two", "TWO");
  expect(await undo(runId)).toEqual({ undone: 0, skipped: [] });
  expect(await textOf(owner, pageId)).toContain("TWO");
  expect((await turnsOf(owner, agent))[1]?.undone).toMatchObject({ by: { name: "Editor" }, complete: true });
  await ask(owner, agent);
  expect(model.requests.at(-1)?.question).toContain("have been undone");
});

test.each([
  [
    "top down",
    [
      [1, 1, "a\nb\nc"],
      [3, 4, ""],
      [5, 5, "V"],
    ],
    "a\nb\nc\ntwo\nV\n",
  ],
  [
    "bottom up",
    [
      [5, 5, "V"],
      [3, 4, ""],
      [1, 1, "a\r\nb"],
    ],
    "a\nb\ntwo\nV\n",
  ],
  [
    "inserting",
    [
      [2, 1, "x"],
      [2, 1, "y"],
      [2, 2, "II"],
    ],
    "one\nx\ny\nII\nthree\nfour\nfive\n",
  ],
  [
    "appending",
    [
      [6, undefined, "six"],
      [1, 1, ""],
      [6, undefined, "seven"],
    ],
    "two\nthree\nfour\nfive\nsix\nseven\n",
  ],
  [
    "overlapping",
    [
      [1, 3, "a"],
      [3, 4, "b"],
      [5, 5, "V"],
    ],
    "a\nfour\nV\n",
  ],
] as const)("line edits in one step all count the lines that were read: %s", async (_, edits, expected) => {
  const { pageId } = await newDocument(owner, driveId, FIVE);
  model.script(
    call("read_page", { pageId }),
    { calls: edits.map(([start, end, text]) => lines(pageId, start, end, text)) },
    "Done.",
  );
  await ask(owner, await newAgent(owner, driveId));
  expect(await textOf(owner, pageId)).toBe(expected);
});

test("a write needs a read that the model has seen, and a whole-text write a whole one", async () => {
  const { pageId, version } = await newDocument(owner, driveId, FIVE);
  const rewrite = { name: "update_page", input: { pageId, content: "new\n", baseVersion: version } };
  model.script(
    { calls: [{ name: "read_page", input: { pageId, lineEnd: 2 } }, lines(pageId, 1, 1, "x")] },
    { calls: [rewrite] },
    call("read_page", { pageId }),
    { calls: [rewrite] },
    "Done.",
  );
  const turn = await ask(owner, await newAgent(owner, driveId));
  expect(turn.all("tool").flatMap(({ error }) => error ?? [])).toEqual([
    expect.stringContaining("Read the page with read_page"),
    expect.stringContaining("only part of this page"),
  ]);
  expect(await textOf(owner, pageId)).toBe("new\n");
});

test.each([
  ["counts as a read when it is shown whole", "", "one\nagent\n"],
  ["needs a new read when it is too long to show", "filler line\n".repeat(8000), "one\ntyped\n"],
])("the text in a conflict %s", async (_, filler, start) => {
  const { pageId } = await newDocument(owner, driveId, FIVE + filler);
  model.script(
    call("read_page", { pageId }),
    async () => {
      await type(pageId, "one\ntwo", "one\ntyped");
      return { calls: [lines(pageId, 2, 2, "TWO")] };
    },
    { calls: [lines(pageId, 2, 2, "agent")] },
    "Done.",
  );
  await ask(owner, await newAgent(owner, driveId));
  expect(model.requests[2]?.results[1].error.code).toBe("conflict");
  expect((await textOf(owner, pageId))?.slice(0, 10)).toBe(start);
});

test("undo takes back created, renamed, moved, trashed and restored pages, and tasks", async () => {
  const parentId = (await newDocument(owner, driveId)).id;
  const add = async (title: string) => (await newDocument(owner, driveId, "", { title, parentId })).id;
  const [moved, renamed, trashed, restored] = [
    await add("A"),
    await add("B"),
    await add("C"),
    await add("D"),
  ];
  await owner.api("DELETE /api/pages/{pageId}", { pageId: restored });
  const list = await owner.api("POST /api/pages", { driveId, title: "Tasks", type: "TASK_LIST" });
  model.script(
    call("create_page", { title: "New", content: "draft\n", parentId }),
    ({ results: [created] }) => ({
      calls: [
        { name: "update_page", input: { pageId: created.id, content: "final\n" } },
        { name: "move_page", input: { pageId: moved, parentId: created.id } },
        { name: "rename_page", input: { pageId: renamed, title: "Other" } },
        { name: "trash", input: { pageId: trashed } },
        { name: "restore", input: { pageId: restored } },
        { name: "update_task", input: { pageId: list.id, title: "Call" } },
      ],
    }),
    "Done.",
  );
  const turn = await send(owner, await newAgent(owner, driveId));
  await turn.next("confirm");
  await expect(undo(turn.runId)).rejects.toMatchObject({ status: 409 });
  await turn.answer(true);
  await turn.next("done");
  expect(
    turn
      .all("change")
      .map(({ kind }) => kind)
      .join(),
  ).toBe("created,edited,moved,renamed,trashed,restored,task");

  expect(await undo(turn.runId)).toEqual({ undone: 7, skipped: [] });
  const { items } = await owner.api("GET /api/drives/{driveId}/pages", { driveId, parentId });
  expect(items.map(({ title }) => title)).toEqual(["A", "B", "C"]);
  expect((await owner.api("GET /api/pages/{pageId}/tasks", { pageId: list.id })).items).toEqual([]);
});

test("undo keeps a created page that people have written in or put pages under, and a later rename", async () => {
  const { pageId } = await newDocument(owner, driveId);
  const create = { name: "create_page", input: { title: "New", content: "draft\n" } };
  model.script(
    { calls: [create, create, { name: "rename_page", input: { pageId, title: "Agent's" } }] },
    "Done.",
  );
  const turn = await ask(owner, await newAgent(owner, driveId));
  const [written = "", parentId = ""] = turn.all("change").map((change) => change.pageId);
  await type(written, "draft", "draft, mine");
  await newDocument(editor, driveId, "", { parentId });
  await editor.api("PATCH /api/pages/{pageId}", { pageId, title: "Mine" });

  expect(await undo(turn.runId)).toMatchObject({
    undone: 0,
    skipped: [{ index: 2 }, { index: 1 }, { index: 0 }],
  });
  expect(await Promise.all([written, parentId, pageId].map(show))).toMatchObject([
    { trashedAt: null },
    { trashedAt: null },
    { title: "Mine" },
  ]);
});

test("undo has the undoer's rights, and leaves the rest to someone who has more", async () => {
  const other = await newDrive(owner);
  await owner.api("PUT /api/drives/{driveId}/members/{userId}", {
    driveId: other,
    userId: editor.id,
    role: "viewer",
  });
  const { pageId } = await newDocument(owner, other);
  model.script(call("rename_page", { pageId, title: "Agent's" }), "Done.");
  const { runId } = await ask(owner, await newAgent(owner, driveId));
  expect((await undo(runId, editor)).skipped[0]?.reason).toContain("editor role");
  expect(await undo(runId)).toEqual({ undone: 1, skipped: [] });
  expect((await show(pageId)).title).toBe("Notes");
});

test("a key's scopes narrow its run", async () => {
  const agent = await newAgent(owner, driveId);
  const { pageId } = await newDocument(owner, driveId, "Only for readers");
  model.script(call("trash", { pageId }), "From an earlier turn.", "Blind.");
  await ask(await keyOf(owner, ["read", "write", "agent:run"]), agent);
  expect(model.requests[1]?.results[0].error.code).toBe("forbidden");
  await ask(await keyOf(owner, ["write", "agent:run"]), agent, `See [it](/p/${pageId})`);
  expect(model.requests[2]?.tools).not.toContain("read_page");
  expect(model.requests[2]?.raw).not.toMatch(/Only for readers|an earlier turn/);
  await expect(send(await keyOf(owner, ["agent:run"]), agent)).rejects.toMatchObject({ status: 403 });
});

test.each(["created", "restored"])(
  "undo does not trash a %s page that someone has worked on",
  async (kind) => {
    const agent = await newAgent(owner, driveId);
    const { id: folder } = await newDocument(owner, driveId);
    const work = {
      nothing: async () => {},
      text: (pageId: string) => type(pageId, "five", "mine"),
      title: (pageId: string) => editor.api("PATCH /api/pages/{pageId}", { pageId, title: "Mine" }),
      child: (parentId: string) => newDocument(editor, driveId, "", { parentId }),
      place: (pageId: string) => editor.api("PATCH /api/pages/{pageId}", { pageId, parentId: folder }),
    };
    for (const [name, act] of Object.entries(work)) {
      const old = await newDocument(owner, driveId, FIVE);
      await owner.api("DELETE /api/pages/{pageId}", { pageId: old.id });
      model.script(
        kind === "created"
          ? call("create_page", { title: "New", content: FIVE })
          : call("restore", { pageId: old.id }),
        ({ results }) => call("read_page", { pageId: results.at(-1).id }),
        ({ results }) => ({ calls: [lines(results.at(-1).id, 1, 1, "ONE")] }),
        "Done.",
      );
      const turn = await ask(owner, agent);
      const { pageId } = await turn.next("change");
      await act(pageId);
      await undo(turn.runId);
      expect([name, (await show(pageId)).trashedAt === null]).toEqual([name, name !== "nothing"]);
    }
  },
);

test("a write with a misnamed argument does nothing, and null stands for an argument left out", async () => {
  const { id: parentId } = await newDocument(owner, driveId);
  const { pageId } = await newDocument(owner, driveId, FIVE, { parentId });
  model.script(
    call("read_page", { pageId, lineStart: null, lineEnd: null }),
    call("move_page", { pageId, newParentId: parentId }),
    call("replace_lines", { pageId, startLine: 1, lineEnd: 3, content: "all" }),
    call("update_page", { pageId, title: "Kept", content: null }),
    "Done.",
  );
  await ask(owner, await newAgent(owner, driveId));
  expect(model.requests.at(-1)?.results).toMatchObject([
    { complete: true },
    { error: { message: expect.stringContaining('no "newParentId". It takes pageId, parentId') } },
    { error: { message: expect.stringContaining('no "lineEnd"') } },
    { title: "Kept" },
  ]);
  expect(await show(pageId)).toMatchObject({ parentId, content: FIVE });
});

test("undo does not move a page back into the open with what was written in it under restriction", async () => {
  const { id: parentId } = await newDocument(owner, driveId);
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: parentId, restricted: true });
  const [written, untouched] = [await newDocument(owner, driveId), await newDocument(owner, driveId)];
  const calls = [written, untouched].map(({ pageId }) => ({
    name: "move_page",
    input: { pageId, parentId },
  }));
  model.script({ calls }, "Done.");
  const { runId } = await ask(owner, await newAgent(owner, driveId, { parentId }));
  const { pageId } = written;
  await owner.api("PATCH /api/pages/{pageId}", {
    pageId,
    content: "Pay",
    baseVersion: (await show(pageId)).version,
  });
  expect(await undo(runId)).toMatchObject({ undone: 1, skipped: [{ pageId }] });
  expect([(await show(pageId)).parentId, (await show(untouched.id)).parentId]).toEqual([parentId, null]);
});
