import { z } from "zod";

export const TaskStatus = z.enum(["todo", "in_progress", "done"]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const Task = z.object({
  id: z.string(),
  title: z.string(),
  status: TaskStatus,
  assignee: z.object({ id: z.string(), name: z.string() }).nullable(),
  dueDate: z.iso.date().nullable(),
});
export type Task = z.infer<typeof Task>;
