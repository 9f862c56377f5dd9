import { z } from "zod";
import { Task } from "../../../shared/tasks.ts";
import { notFound } from "../../platform/errors.ts";
import { Id, listOf, Title, whole } from "../fields.ts";
import { Nothing, operation } from "../operation.ts";
import { changeTree } from "../pages/tree.ts";
import { assignable, listChanged, requireTaskList, saveTask, TaskFields } from "./changes.ts";
import { findTasks } from "./queries.ts";

export const taskOperations = [
  operation({
    name: "list_tasks",
    description: "Gives a task list's tasks in order, and the people whom they can be assigned to.",
    group: "pages",
    effect: "read",
    route: "GET /api/pages/{pageId}/tasks",
    input: z.object({ pageId: Id }),
    output: listOf(Task).extend({ people: z.array(Task.shape.assignee.unwrap()) }),
    async handler(context, { pageId }) {
      const people = await assignable(context.db, await requireTaskList(context, pageId, "viewer"));
      return {
        ...whole(await findTasks(context.db, pageId)),
        people: people.map(({ id, name }) => ({ id, name })),
      };
    },
  }),
  operation({
    name: "create_task",
    description: "Adds a task to a task list.",
    group: "pages",
    effect: "write",
    route: "POST /api/pages/{pageId}/tasks",
    status: 201,
    input: TaskFields.extend({ pageId: Id, title: Title }),
    output: Task,
    handler: (context, { pageId, ...fields }) =>
      changeTree(context, (tree) => saveTask(tree, pageId, undefined, fields)),
  }),
  operation({
    name: "update_task",
    description:
      "Changes the given fields of a task in a TASK_LIST page, or without taskId adds a task. read_page shows each task with its id in braces.",
    group: "write",
    effect: "write",
    route: "PATCH /api/pages/{pageId}/tasks",
    input: z.object({ pageId: Id, taskId: Id.optional(), ...TaskFields.shape }),
    output: Task,
    handler: (context, { pageId, taskId, ...fields }) =>
      changeTree(context, (tree) => saveTask(tree, pageId, taskId, fields)),
  }),
  operation({
    name: "delete_task",
    description: "Deletes a task.",
    group: "pages",
    effect: "destructive",
    route: "DELETE /api/pages/{pageId}/tasks/{taskId}",
    input: z.object({ pageId: Id, taskId: Id }),
    output: Nothing,
    handler: (context, { pageId, taskId }) =>
      changeTree(context, async (tree) => {
        await listChanged(tree, await requireTaskList(tree, pageId, "editor"));
        const { numDeletedRows } = await tree.db
          .deleteFrom("tasks")
          .where("id", "=", taskId)
          .where("pageId", "=", pageId)
          .executeTakeFirst();
        return numDeletedRows ? {} : notFound("task");
      }),
  }),
] as const;
