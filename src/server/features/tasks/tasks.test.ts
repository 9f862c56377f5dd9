import { expect, test } from "vitest";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const { owner } = await testServer();
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });

async function newList() {
  const { id: pageId } = await owner.api("POST /api/pages", { driveId, title: "Launch", type: "TASK_LIST" });
  return {
    pageId,
    save: (fields: object, who = owner) => who.api("PATCH /api/pages/{pageId}/tasks", { pageId, ...fields }),
    tasks: async () => (await owner.api("GET /api/pages/{pageId}/tasks", { pageId })).items,
  };
}

test("tasks are added, reordered and deleted", async () => {
  const { pageId, save, tasks } = await newList();
  const [a, b] = [
    await save({ title: "a" }),
    await owner.api("POST /api/pages/{pageId}/tasks", { pageId, title: "b" }),
  ];
  await save({ title: "c", beforeId: b.id });
  await save({ taskId: a.id, beforeId: null });
  await owner.api("DELETE /api/pages/{pageId}/tasks/{taskId}", { pageId, taskId: b.id });
  expect((await tasks()).map(({ title }) => title)).toEqual(["c", "a"]);
});

test("two people's changes to different fields of a task both hold", async () => {
  const { save, tasks } = await newList();
  const { id: taskId } = await save({ title: "Book a room", dueDate: "2031-02-28" });
  await Promise.all([
    save({ taskId, status: "done", dueDate: null }),
    save({ taskId, assignee: "editor" }, editor),
  ]);
  expect(await tasks()).toEqual([
    {
      id: taskId,
      title: "Book a room",
      status: "done",
      dueDate: null,
      assignee: { id: editor.id, name: "Editor" },
    },
  ]);
});

test("bad input is refused with a way to mend it", async () => {
  const [{ save, tasks }, other] = [await newList(), await newList()];
  await invite(owner, "Outsider");
  const twins = [
    await invite(owner, "Twin", { driveId, role: "viewer" }),
    await invite(owner, "Twin", { driveId, role: "viewer" }),
  ];
  await expect(save({})).rejects.toThrow("needs a title");
  await expect(save({ title: "a", dueDate: "2031-02-30" })).rejects.toThrow("dueDate: must be a date like");
  await expect(save({ title: "a", assignee: "Outsider" })).rejects.toThrow(`Editor <${editor.email}>`);
  await expect(save({ title: "a", assignee: "Twin" })).rejects.toThrow("Several people");
  await expect(save({ taskId: (await other.save({ title: "a" })).id, status: "done" })).rejects.toMatchObject(
    { status: 404 },
  );
  await expect(save({ pageId: (await newDocument(owner, driveId)).id, title: "a" })).rejects.toThrow(
    "Only a TASK_LIST",
  );
  expect(await tasks()).toEqual([]);
  expect((await save({ title: "a", assignee: twins[1].email })).assignee?.id).toBe(twins[1].id);
});

test("a list is read and searched as lines that agree", async () => {
  const { pageId, save } = await newList();
  await save({ title: "Order lunch", status: "done" });
  const { id } = await save({
    title: "Hire a xylophone",
    status: "in_progress",
    assignee: editor.id,
    dueDate: "2031-05-01",
  });
  const line = `- [ ] Hire a xylophone (in progress, assigned to Editor, due 2031-05-01) {${id}}`;
  expect((await owner.api("GET /api/pages/{pageId}/lines", { pageId, lineStart: 2 })).content).toBe(
    `2\t${line}\n`,
  );
  const { items } = await owner.api("GET /api/search", { q: "xylo.hone", mode: "regex", driveId });
  expect(items).toMatchObject([{ id: pageId, lines: [{ line: 2 }] }]);
});
