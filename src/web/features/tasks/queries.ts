import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Output } from "../../../shared/client.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import type { Task, TaskStatus } from "../../../shared/tasks.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { toast } from "../../ui/toast.tsx";
import { change } from "../pages/refresh.ts";

export type TaskList = Output<"GET /api/pages/{pageId}/tasks">;
export type TaskChange = Partial<Omit<Task, "id">> & { beforeId?: string | null };

export const STATUS_LABELS: Record<TaskStatus, string> = {
  todo: "To do",
  in_progress: "In progress",
  done: "Done",
};
export const STATUSES = Object.keys(STATUS_LABELS) as TaskStatus[];

/** With the drive in its key, the list is asked for again whenever that drive changes. */
const keyOf = ({ driveId, id }: PageSummary): unknown[] => ["tasks", { driveId, pageId: id }];

export function useTasks(page: PageSummary): UseQueryResult<TaskList> {
  return useQuery({
    queryKey: keyOf(page),
    queryFn: () => api("GET /api/pages/{pageId}/tasks", { pageId: page.id }),
  });
}

function show(page: PageSummary, update: (tasks: Task[]) => Task[]): void {
  queryClient.setQueryData<TaskList>(keyOf(page), (list) => list && { ...list, items: update(list.items) });
}

function placed(tasks: Task[], task: Task, beforeId: string | null | undefined): Task[] {
  const others = tasks.filter(({ id }) => id !== task.id);
  const at = others.findIndex(({ id }) => id === beforeId);
  return others.toSpliced(at < 0 ? others.length : at, 0, task);
}

/** Tasks typed in quick succession are sent one at a time, so that they keep their order. */
let lastAdded: Promise<unknown> = Promise.resolve();

export function addTask(
  page: PageSummary,
  { assignee, ...fields }: TaskChange & { title: string },
): Promise<boolean> {
  const send = async (): Promise<void> => {
    const task = await api("POST /api/pages/{pageId}/tasks", {
      ...fields,
      pageId: page.id,
      assignee: assignee?.id,
    });
    show(page, (tasks) => placed(tasks, task, fields.beforeId));
  };
  const added = lastAdded.then(() => change(() => {}, send));
  lastAdded = added;
  return added;
}

export function updateTask(page: PageSummary, task: Task, { beforeId, ...fields }: TaskChange): void {
  const edited = (tasks: Task[]): Task[] =>
    tasks.map((each) => (each.id === task.id ? { ...each, ...fields } : each));
  void change(
    () => show(page, (tasks) => edited(beforeId === undefined ? tasks : placed(tasks, task, beforeId))),
    () =>
      api("PATCH /api/pages/{pageId}/tasks", {
        ...fields,
        beforeId,
        pageId: page.id,
        taskId: task.id,
        assignee: fields.assignee === null ? null : fields.assignee?.id,
      }),
  );
}

export async function deleteTask(
  page: PageSummary,
  { id: taskId, ...task }: Task,
  nextId: string | undefined,
): Promise<void> {
  const deleted = await change(
    () => show(page, (tasks) => tasks.filter(({ id }) => id !== taskId)),
    () => api("DELETE /api/pages/{pageId}/tasks/{taskId}", { pageId: page.id, taskId }),
  );
  const undo = (): void => {
    const nextRemains = queryClient
      .getQueryData<TaskList>(keyOf(page))
      ?.items.some(({ id }) => id === nextId);
    void addTask(page, { ...task, beforeId: nextRemains ? nextId : null });
  };
  if (deleted) toast(`Deleted “${task.title}”`, { action: { label: "Undo", onClick: undo } });
}
