import { expect, test } from "vitest";
import { audited } from "../../../../test/support/audit.ts";
import { listen } from "../../../../test/support/chat.ts";
import { upload } from "../../../../test/support/indexing.ts";
import { call, scriptedModel } from "../../../../test/support/model.ts";
import {
  CHAT,
  exchange,
  faultsIn,
  newChat,
  onPage,
  panelScript,
  switchOn,
  tell,
} from "../../../../test/support/panel.ts";
import { newDocument, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const model = await scriptedModel();
const agent = panelScript(model);
const server = await testServer(model.env);
const { owner } = server;
const bucketId = await switchOn(owner, await newDrive(owner));
await upload(owner, bucketId, "invoice.txt", "Due in May.");

const BROKEN = "```block\nid: chart\ntype: graph\nchart: donut\n```\n";
const addQuery = (query: string) =>
  onPage((pageId) => call("add_page_block", { pageId, block: { type: "query", query } }));
const build = async (content = "請求書のページを作って") =>
  exchange(owner, await newChat(owner, bucketId), content);

test("the builder runs the page itself, has a bad block and an empty search fixed, and one undo takes it all back", async () => {
  const blocks = [
    { type: "graph", purpose: "By type" },
    { type: "query", purpose: "The invoices" },
  ];
  agent.script(
    call("plan_page", { title: "Invoices", purpose: null, blocks }),
    call("create_page", { title: "Invoices", content: BROKEN }),
    addQuery("walrus"),
    "It is ready.",
    onPage((pageId, request) => {
      const [chart, query] = faultsIn(request);
      expect([chart?.problem, query?.problem]).toEqual([
        expect.stringContaining("chart"),
        "The search “walrus” is empty.",
      ]);
      const mend = (blockId = "", block: object) => ({
        name: "update_page_block",
        input: { pageId, blockId, block },
      });
      return {
        calls: [
          mend(chart?.blockId, { chart: "bar", by: "type" }),
          mend(query?.blockId, { query: "invoice" }),
        ],
      };
    }),
    "Now it is.",
  );
  const turn = await build();
  const builds = turn.all("build");
  expect(builds.map(({ phase }) => phase).join(" ")).toBe(
    "plan verify fix verify fix fix verify mutate done",
  );
  expect(builds[0]?.items.map(({ state }) => state)).toEqual(["planned", "planned"]);
  const { pageId = "", items, step } = builds.at(-1) ?? {};
  expect([step, items]).toMatchObject([
    6,
    [
      { label: "By type", state: "done" },
      { label: "The invoices", state: "done" },
    ],
  ]);
  const home = (await owner.api("GET /api/drives")).items.find(({ personal }) => personal);
  expect((await owner.api("GET /api/pages/{pageId}", { pageId })).driveId).toBe(home?.id);

  expect((await audited(owner, { runId: turn.runId }))[0]).toMatch(
    /^The library agent, asked by Owner, created “/,
  );
  expect((await owner.api("POST /api/runs/{runId}/undo", turn)).skipped).toEqual([]);
  await expect(textOf(owner, pageId)).rejects.toMatchObject({ status: 404 });
});

test("a build stops after its twelfth step and says what is still wrong, which the next turn knows", async () => {
  const chat = await newChat(owner, bucketId);
  agent.script(call("list_files"), call("create_page", { title: "Hard", queryText: "walrus" }));
  agent.otherwise(onPage((pageId) => call("get_page", { pageId })));
  const turn = await exchange(owner, chat, "Build it");
  expect(agent.requests()).toHaveLength(1 + 12);
  expect(turn.all("build").at(-1)).toMatchObject({ phase: "unfinished", step: 12, steps: 12 });
  expect(turn.text()).toMatch(/limit of 12 steps\. This is still wrong in \[Hard\].*“walrus” is empty/s);

  agent.otherwise("I will.");
  expect((await exchange(owner, chat, "Go on")).all("build")).toEqual([]);
  expect(
    agent
      .requests()
      .at(-1)
      ?.messages.map(({ role }) => role)
      .slice(0, 3),
  ).toEqual(["system", "user", "assistant"]);
  expect(agent.requests().at(-1)?.messages.at(-2)?.text).toContain("still wrong");
});

test("a model that claims success is asked once more, and then contradicted", async () => {
  agent.script(
    call("plan_page", { title: "Half", blocks: [{ type: "note", purpose: "A word" }] }),
    call("create_page", { title: "Half" }),
  );
  const turn = await build();
  expect(agent.requests()).toHaveLength(4);
  expect(turn.text()).toMatch(
    /^Done\.\n\nDone\.\n\nThis is still wrong.*It is empty.*“A word”: It was planned/s,
  );
});

test("a block that was refused counts as wrong, and a whole request is no queryText", async () => {
  agent.script(
    call("create_page", {
      title: "Bills",
      queryText: "Please make me a page with all the invoices that we have",
    }),
    call("create_page", { title: "Bills", queryText: "invoice" }),
    onPage((pageId) =>
      call("add_page_block", { pageId, block: { type: "ui", components: [{ type: "script" }] } }),
    ),
  );
  const turn = await build();
  expect(agent.requests()[1]?.results[0].error.message).toContain("short library search");
  expect(turn.all("build").at(-1)).toMatchObject({
    phase: "unfinished",
    items: [{ state: "done" }, { state: "wrong" }],
  });
});

test("changing a page's prose is no build, and a build answers only for its own blocks", async () => {
  const { pageId } = await newDocument(owner, bucketId, `Teh plan.\n\n${BROKEN}`);
  agent.script(
    call("get_page", { pageId }),
    call("replace_lines", { pageId, startLine: 1, content: "The plan." }),
  );
  expect((await build("Fix the typo")).all("build")).toEqual([]);
  agent.script(call("get_page", { pageId }), addQuery("invoice"));
  expect((await build()).all("build").at(-1)).toMatchObject({
    pageId,
    phase: "done",
    items: [{ label: "invoice" }],
  });
});

test("a build goes on after a card and a restart, with its plan and its count of steps", async () => {
  const chat = await newChat(owner, bucketId);
  agent.script(
    call("plan_page", { title: "Kept", blocks: [{ type: "query", purpose: "Invoices" }] }),
    call("create_page", { title: "Kept", content: BROKEN }),
    onPage((pageId) => call("delete_page_block", { pageId, blockId: "chart" })),
    addQuery("invoice"),
  );
  const card = await (await tell(owner, chat, "Build it")).next("confirm");
  await server.restart();
  await switchOn(owner, bucketId);
  expect((await owner.api(`GET ${CHAT}`, chat)).turn?.state).toBe("paused");
  const stream = listen(await owner.api.fetch(`GET ${CHAT}/events`, chat));
  await stream.next("confirm");
  await owner.api("POST /api/runs/{runId}/confirm", { ...card, approve: true });
  await stream.next("done");
  expect(stream.all("build").at(-1)).toMatchObject({
    phase: "done",
    step: 5,
    items: [{ label: "Invoices", state: "done" }],
  });
});
