import fc from "fast-check";
import { expect, test } from "vitest";
import { audited } from "../../../../../test/support/audit.ts";
import { call, gate, scriptedModel } from "../../../../../test/support/model.ts";
import { invite } from "../../../../../test/support/people.ts";
import { testServer } from "../../../../../test/support/server.ts";
import { exported, openWorkspace, participate, publishStudy } from "../../../../../test/support/study.ts";
import { openDocument, rawSocket } from "../../../../../test/support/sync.ts";
import { CloseCode } from "../../../../shared/sync.ts";

const model = await scriptedModel();
const server = await testServer(model.env);
const { owner, url } = server;

const fields = [
  { id: "score", label: "Score", type: "number" },
  { id: "why", label: "Why", type: "textarea" },
];
const bot = {
  id: "bot",
  model: "small",
  system: "Help.",
  tools: [{ name: "write_workspace", description: "Write" }],
};

async function work(props, people = 1) {
  const components = [
    { type: "chat", id: "c", props: { agents: ["bot"] } },
    { type: "live-workspace", id: "w", props, events: { onEdit: { type: "edited" } } },
  ];
  const task = { id: "task", components, buttons: [{ text: "End", action: { type: "end" } }] };
  const lobby = people > 1 ? [{ id: "lobby", components: [{ type: "matchmaking" }] }] : [];
  const study = await publishStudy(owner, { agents: [bot], pages: [...lobby, task] });
  const members = [];
  while (members.length < people) members.push(await participate(url, study.configId));
  await expect.poll(() => members.every((member) => member.chats.has("c"))).toBe(true);
  const final = async () => (await exported(owner, study.id, "workspace-documents"))[0];
  return { ...study, final, members, me: members[0], open: await Promise.all(members.map(openWorkspace)) };
}

async function replayed(studyId) {
  const texts = {};
  for (const { field, position, codePoint, deleted, inserted } of await exported(
    owner,
    studyId,
    "workspace-edits",
  )) {
    const text = texts[field] ?? "";
    expect([text.slice(position, position + deleted.length), [...text.slice(0, position)].length]).toEqual([
      deleted,
      codePoint,
    ]);
    texts[field] = text.slice(0, position) + inserted + text.slice(position + deleted.length);
  }
  return texts;
}

test("a group's text is seeded once, and an agent's write merges with typing", async () => {
  const { me, open, final, id } = await work(
    { scope: "group", initialContent: "Price: open\n\nNotes:\n" },
    2,
  );
  const thinking = gate();
  model.script(
    () => thinking.opened.then(() => call("write_workspace", { content: "Price: 40\n\nNotes:\n" })),
    "Done.",
  );
  await me.say("c", "Fill it in").saved;
  await expect.poll(() => model.requests[0]?.system).toContain("Price: open\n\nNotes:\n");
  open[1].text.insert(open[1].text.length, "typed 🙂 meanwhile");
  await expect.poll(open[0].read).toContain("meanwhile");
  thinking.open();
  const content = "Price: 40\n\nNotes:\ntyped 🙂 meanwhile";
  await expect.poll(open[1].read).toBe(content);
  const [{ session_state }] = await exported(owner, id, "sessions");
  expect(await final()).toMatchObject({
    groupId: session_state.chat_group_id,
    mode: "freeform",
    content,
    fields: null,
    updatedBy: "agent:bot",
  });
  expect(await replayed(id)).toEqual({ null: content });
});

test("two people keep their text in one field, a number stays one value, and a clash goes back to the agent", async () => {
  const { me, open, final, id } = await work({ scope: "group", mode: "structured", fields }, 2);
  const thinking = gate();
  model.script(
    () => thinking.opened.then(() => call("write_workspace", { fields: { score: 1 } })),
    call("write_workspace", { fields: { score: "high" } }),
    call("write_workspace", { fields: { score: -2.5 } }),
    "Done.",
  );
  await me.say("c", "Score it").saved;
  await expect.poll(() => model.requests).toHaveLength(1);
  for (const [index, { doc }] of open.entries()) {
    doc.getText("field:why").insert(0, ["one", "two"][index]);
    doc.getMap("numbers").set("score", ["5", "7"][index]);
  }
  await expect
    .poll(async () => (await final()).fields)
    .toEqual({ score: expect.toBeOneOf([5, 7]), why: expect.toBeOneOf(["onetwo", "twoone"]) });
  thinking.open();
  await expect
    .poll(() => model.requests[3]?.results.map(({ error }) => error?.code))
    .toEqual(["conflict", "invalid", undefined]);
  const { why } = model.requests[1].results[0].error.current.fields;
  expect(await final()).toMatchObject({ content: null, fields: { score: -2.5, why } });
  await expect.poll(() => open[0].doc.getMap("numbers").get("score")).toBe("-2.5");
  open[0].doc.getMap("numbers").set("score", "many");
  await expect.poll(final).toMatchObject({ fields: { score: null }, updatedBy: me.id });
  expect(await replayed(id)).toEqual({ score: "many", why });
  await me.act({ type: "event", componentId: "w", hook: "onEdit", data: { fields: "forged" } });
  const { groupId } = await final();
  expect((await exported(owner, id, "events")).slice(-2).map(({ type, data }) => [type, data])).toEqual([
    ["edited", { groupId, fields: { score: null, why } }],
    ["workspace_edit", { groupId }],
  ]);
  expect(await audited(owner, { pageId: id, topic: "agent" })).toEqual([
    expect.stringMatching(/^The study's agent “\w+” wrote in a workspace of the study “/),
  ]);
});

test("editableBy holds in both directions", async () => {
  const theirs = await work({ editableBy: "agent", initialContent: "Fixed" });
  theirs.open[0].text.insert(0, "Mine ");
  const mine = await work({ editableBy: "participant" });
  model.script(call("write_workspace", { content: "The agent's" }), "Sorry.");
  await mine.me.say("c", "Write").saved;
  await expect.poll(() => model.requests[1]?.results[0].error.code).toBe("forbidden");
  expect(model.requests[0].tools).toEqual([]);
  expect([await theirs.final(), await mine.final()]).toMatchObject([
    { content: "Fixed", groupId: `${theirs.me.id}:task` },
    { content: "" },
  ]);
});

test("only its participant, while on its page, and the study's editors can open a workspace", async () => {
  const { me, open, configId, final } = await work({ mode: "structured", fields });
  const { documentId } = me.shown("live-workspace")[0].props;
  const other = await participate(url, configId);
  const asOther = { "sec-websocket-protocol": `coterie, ${other.token}` };
  await expect(rawSocket({ url, headers: asOther } as never, documentId)).rejects.toBe(404);
  await expect(rawSocket(await invite(owner, "Outsider"), documentId)).rejects.toBe(404);
  const watching = await openDocument(owner, documentId);
  watching.doc.getText("field:why").insert(0, "The researcher's");
  const forger = await openWorkspace(me);
  forger.doc.getText("field:other").insert(0, "No such field");
  await expect.poll(() => forger.closeCodes).toEqual([CloseCode.malformed]);
  open[0].doc.getText("field:why").insert(0, "Mine");
  await expect.poll(() => watching.doc.getText("field:why").toString()).toContain("Mine");
  await me.click("End");
  await expect.poll(() => open[0].closeCodes).toEqual([CloseCode.noAccess]);
  expect((await final()).fields).toEqual({ score: null, why: "Mine" });
});

test("the edits replay to the final text, through concurrent typing and compaction", async () => {
  const { open, final, id } = await work({ scope: "group" }, 2);
  const edit = fc.record({
    who: fc.nat(1),
    at: fc.nat(),
    cut: fc.nat(3),
    word: fc.constantFrom("a", "é ", "🙂", "\n", "x".repeat(900), ""),
  });
  for (const [index, { who, at, cut, word }] of fc.sample(edit, { seed: 6, numRuns: 600 }).entries()) {
    const { text, read } = open[who];
    const points = [...read()];
    const start = at % (points.length + 1);
    const offset = points.slice(0, start).join("").length;
    text.delete(offset, points.slice(start, start + cut).join("").length);
    text.insert(offset, word);
    if (index % 100 === 0) await expect.poll(() => open[0].read() === open[1].read()).toBe(true);
  }
  await expect
    .poll(async () => new Set([(await final()).content, open[0].read(), open[1].read()]).size)
    .toBe(1);
  expect(await replayed(id)).toEqual({ null: open[0].read() });
  expect(await server.services.db.selectFrom("documentSegments").select("lastSeq").execute()).not.toEqual([]);
});
