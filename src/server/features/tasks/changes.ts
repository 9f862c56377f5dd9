import { generateKeyBetween } from "fractional-indexing";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { type Task, TaskStatus } from "../../../shared/tasks.ts";
import { readersOf } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { markStale } from "../../platform/stale.ts";
import { reportChange } from "../audit/writes.ts";
import { Id, Title } from "../fields.ts";
import { type PageRow, requiringType } from "../pages/queries.ts";
import type { TreeContext } from "../pages/tree.ts";
import { findTasks } from "./queries.ts";

export const TaskFields = z.object({
  title: Title.optional(),
  status: TaskStatus.optional(),
  assignee: z
    .string()
    .max(LIMITS.titleChars)
    .nullish()
    .describe("The name, email address or id of someone who can open the list; null for nobody."),
  dueDate: z.iso.date("must be a date like 2031-12-24").nullish().describe("YYYY-MM-DD; null for none."),
  beforeId: Id.nullish().describe("The task to go before; null for last."),
});

export const requireTaskList = requiringType(["TASK_LIST"], "has tasks");

/** The people who can open a list, and so can be given its tasks. */
export async function assignable(
  db: Db,
  { scopeId }: Pick<PageRow, "scopeId">,
): Promise<{ id: string; name: string; email: string }[]> {
  const readers = [...(await readersOf(db, scopeId))];
  return db
    .selectFrom("users")
    .select(["id", "name", "email"])
    .where("id", "in", readers)
    .orderBy("name")
    .execute();
}

async function findAssignee(db: Db, list: PageRow, wanted: string): Promise<string> {
  const people = await assignable(db, list);
  const key = wanted.trim().normalize("NFC").toLowerCase();
  const [match, ...others] = people.filter(({ id, name, email }) =>
    [id, name.toLowerCase(), email].includes(key),
  );
  if (match && others.length === 0) return match.id;
  const choices = (match ? [match, ...others] : people)
    .slice(0, 30)
    .map(({ name, email }) => `${name} <${email}>`);
  const problem = match
    ? `Several people are called "${wanted}"; give an email address`
    : `"${wanted}" is nobody who can open this list. Choose from`;
  throw new Refusal("invalid", `${problem}: ${choices.join(", ")}.`);
}

async function positionBefore(db: Db, pageId: string, beforeId: string | null | undefined): Promise<string> {
  const tasks = db.selectFrom("tasks").select("position").where("pageId", "=", pageId);
  const next = beforeId
    ? ((await tasks.where("id", "=", beforeId).executeTakeFirst()) ?? notFound("task"))
    : undefined;
  const previous = await (next ? tasks.where("position", "<", next.position) : tasks)
    .orderBy("position", "desc")
    .limit(1)
    .executeTakeFirst();
  return generateKeyBetween(previous?.position, next?.position);
}

/** Tells search and everyone watching that a list has changed. */
export async function listChanged(tree: TreeContext, list: PageRow): Promise<void> {
  await markStale(tree.db, [list.id]);
  tree.touch(list.driveId, list.scopeId);
}

/** Changes only the fields given, so that two people's changes to one task both hold. Creates it without `taskId`. */
export async function saveTask(
  tree: TreeContext,
  pageId: string,
  taskId: string | undefined,
  fields: z.infer<typeof TaskFields>,
): Promise<Task> {
  const { db } = tree;
  const { title, status, dueDate, assignee, beforeId } = fields;
  const list = await requireTaskList(tree, pageId, "editor");
  const before = taskId ? ((await findTasks(db, pageId, taskId))[0] ?? notFound("task")) : null;
  const assigneeId = assignee
    ? await findAssignee(db, list, assignee)
    : assignee === undefined
      ? undefined
      : null;
  const id = before?.id ?? newId();
  if (before) {
    const position = beforeId === undefined ? undefined : await positionBefore(db, pageId, beforeId);
    await db
      .updateTable("tasks")
      .set({ title: title ?? before.title, status, dueDate, assigneeId, position })
      .where("id", "=", id)
      .execute();
  } else {
    if (!title) throw new Refusal("invalid", "A new task needs a title. To change a task, give its taskId.");
    const { count } = await db
      .selectFrom("tasks")
      .select((eb) => eb.fn.countAll<number>().as("count"))
      .where("pageId", "=", pageId)
      .executeTakeFirstOrThrow();
    checkTaskCount(count + 1);
    await db
      .insertInto("tasks")
      .values({
        id,
        pageId,
        title,
        status: status ?? "todo",
        dueDate,
        assigneeId,
        position: await positionBefore(db, pageId, beforeId),
      })
      .execute();
  }
  const [after = notFound("task")] = await findTasks(db, pageId, id);
  await reportChange(tree, { kind: "task", pageId, before, after });
  await listChanged(tree, list);
  return after;
}

export function checkTaskCount(count: number): void {
  if (count > LIMITS.tasks)
    throw new Refusal("too_large", `A list holds at most ${LIMITS.tasks.toLocaleString("en")} tasks.`);
}

const columns = ({ title, status, dueDate, assignee }: Task) => ({
  title,
  status,
  dueDate,
  assigneeId: assignee?.id ?? null,
});

/** Reverses an agent's change to a task, field by field. Gives false if part is kept, because someone has changed it since. */
export async function revertTask(
  tree: TreeContext,
  { pageId, before, after }: { pageId: string; before: Task | null; after: Task },
): Promise<boolean> {
  const list = await requireTaskList(tree, pageId, "editor");
  const [current] = await findTasks(tree.db, pageId, after.id);
  if (!current) return true;
  const [now, written] = [columns(current), columns(after)];
  const names = ["title", "status", "dueDate", "assigneeId"] as const;
  await listChanged(tree, list);
  if (!before) {
    if (names.some((name) => now[name] !== written[name])) return false;
    await tree.db.deleteFrom("tasks").where("id", "=", after.id).execute();
    return true;
  }
  const old = columns(before);
  const changed = names.filter((name) => old[name] !== written[name] && old[name] !== now[name]);
  const untouched = changed.filter((name) => now[name] === written[name]);
  for (const name of untouched)
    await tree.db.updateTable("tasks").set(name, old[name]).where("id", "=", after.id).execute();
  return untouched.length === changed.length;
}
