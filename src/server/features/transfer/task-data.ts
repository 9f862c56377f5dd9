import { generateNKeysBetween } from "fractional-indexing";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { TaskStatus } from "../../../shared/tasks.ts";
import { inBatches } from "../../platform/database.ts";
import { newId } from "../../platform/ids.ts";
import { markStale } from "../../platform/stale.ts";
import { Title } from "../fields.ts";
import { parseInput } from "../operation.ts";
import { assignable } from "../tasks/changes.ts";
import { escapeText } from "./markdown.ts";
import type { PageData } from "./page-data.ts";

const Tasks = z
  .array(
    z.object({
      title: Title,
      status: TaskStatus,
      dueDate: z.iso.date().nullable(),
      /** An email address, which means the same person on another server. */
      assignee: z.string().nullable(),
    }),
  )
  .max(LIMITS.tasks);

export const taskData: PageData = {
  save: ({ db }, pageId) =>
    db
      .selectFrom("tasks")
      .leftJoin("users", "users.id", "tasks.assigneeId")
      .select(["title", "status", "dueDate", "users.email as assignee"])
      .where("pageId", "=", pageId)
      .orderBy("position")
      .execute(),

  markdown: (data) =>
    (Tasks.safeParse(data).data ?? [])
      .map(({ title, status }) => `- [${status === "done" ? "x" : " "}] ${escapeText(title)}\n`)
      .join(""),

  async restore({ db }, pageId, data, { scopeId }) {
    const tasks = parseInput(Tasks, data);
    const people = new Map((await assignable(db, { scopeId })).map(({ email, id }) => [email, id]));
    const positions = generateNKeysBetween(null, null, tasks.length);
    const rows = tasks.map(({ assignee, ...task }, index) => ({
      ...task,
      id: newId(),
      pageId,
      assigneeId: people.get(assignee ?? "") ?? null,
      position: positions[index] ?? "",
    }));
    for (const batch of inBatches(rows)) await db.insertInto("tasks").values(batch).execute();
    await markStale(db, [pageId]);
    return [
      ...new Set(tasks.flatMap(({ assignee }) => (assignee && !people.has(assignee) ? assignee : []))),
    ].map((email) => `${email} cannot open this list here, so their tasks are unassigned.`);
  },
};
