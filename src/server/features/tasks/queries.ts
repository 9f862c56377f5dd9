import type { Task } from "../../../shared/tasks.ts";
import type { Db } from "../../platform/database.ts";

/** A list's tasks in order, or just one of them. */
export async function findTasks(db: Db, pageId: string, taskId?: string): Promise<Task[]> {
  const rows = await db
    .selectFrom("tasks")
    .leftJoin("users", "users.id", "tasks.assigneeId")
    .select(["tasks.id", "title", "status", "dueDate", "assigneeId", "users.name"])
    .where("pageId", "=", pageId)
    .$if(taskId !== undefined, (query) => query.where("tasks.id", "=", taskId ?? ""))
    .orderBy("position")
    .execute();
  return rows.map(({ assigneeId, name, ...task }) => ({
    ...task,
    assignee: assigneeId && name ? { id: assigneeId, name } : null,
  }));
}

export function taskLine({ title, status, assignee, dueDate }: Task): string {
  const details = [
    status === "in_progress" && "in progress",
    assignee && `assigned to ${assignee.name}`,
    dueDate && `due ${dueDate}`,
  ].filter(Boolean);
  return `- [${status === "done" ? "x" : " "}] ${title}${details.length > 0 ? ` (${details.join(", ")})` : ""}`;
}

/** A list as agents and search see it: one line for each task, ending in its id. */
export async function taskListText(db: Db, pageId: string): Promise<string> {
  return (await findTasks(db, pageId)).map((task) => `${taskLine(task)} {${task.id}}\n`).join("");
}
