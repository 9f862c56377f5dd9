import { ArrowDown, ArrowUp, Ellipsis, Plus, Trash2 } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import type { Task, TaskStatus } from "../../../shared/tasks.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Menu } from "../../ui/Menu.tsx";
import { AssigneeControl, DueControl, StatusControl, TitleControl } from "./controls.tsx";
import { addTask, deleteTask, type TaskChange, type TaskList, updateTask } from "./queries.ts";

const DRAG_TYPE = "application/x-coterie-task";
const SHOWN = 200;

interface Props {
  page: PageSummary;
  list: TaskList;
  /** Makes it a board's column: cards of this status only. */
  status?: TaskStatus;
}

function NewTask({ page, status }: Omit<Props, "list">): ReactNode {
  const [title, setTitle] = useState("");
  async function add(): Promise<void> {
    if (!title.trim()) return;
    setTitle("");
    if (!(await addTask(page, { title, status }))) setTitle((since) => since || title);
  }
  return (
    <form
      className="flex items-center gap-1 px-1 py-1"
      onSubmit={(event) => {
        event.preventDefault();
        void add();
      }}
    >
      <Plus aria-hidden className="mx-1.5 text-muted" />
      <input
        aria-label="New task"
        placeholder="Add a task"
        maxLength={LIMITS.titleChars}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
        className="h-7 min-w-0 flex-1 rounded px-1 -outline-offset-1 max-md:text-base"
      />
    </form>
  );
}

/** The tasks of the list view, or of one column of the board. Dropping a task here puts it before the one under it. */
export function TaskGroup({ page, list, status }: Props): ReactNode {
  const [limit, setLimit] = useState(SHOWN);
  /** The task that a drag would land before; null for the end. */
  const [over, setOver] = useState<string | null>();
  const { edit } = page.can;
  const tasks = list.items.filter((task) => !status || task.status === status);

  const dropProps = (beforeId: string | null) => ({
    onDragOver(event: DragEvent): void {
      if (!event.dataTransfer.types.includes(DRAG_TYPE)) return;
      event.preventDefault();
      event.stopPropagation();
      setOver(beforeId);
    },
    onDragLeave: (): void => setOver(undefined),
    onDrop(event: DragEvent): void {
      event.stopPropagation();
      setOver(undefined);
      const task = list.items.find(({ id }) => id === event.dataTransfer.getData(DRAG_TYPE));
      if (task && task.id !== beforeId) updateTask(page, task, { beforeId, ...(status && { status }) });
    },
  });

  function item(task: Task, at: number): ReactNode {
    const onChange = edit ? (change: TaskChange): void => updateTask(page, task, change) : undefined;
    const control = { task, onChange };
    const actions = [
      {
        label: "Move up",
        icon: ArrowUp,
        disabled: at === 0,
        onSelect: () => onChange?.({ beforeId: tasks[at - 1]?.id }),
      },
      {
        label: "Move down",
        icon: ArrowDown,
        disabled: !tasks[at + 1],
        onSelect: () => onChange?.({ beforeId: tasks[at + 2]?.id ?? null }),
      },
      {
        label: "Delete",
        icon: Trash2,
        danger: true,
        onSelect: () => deleteTask(page, task, tasks[at + 1]?.id),
      },
    ];
    return (
      <li
        key={task.id}
        aria-label={task.title}
        draggable={edit}
        onDragStart={(event) => event.dataTransfer.setData(DRAG_TYPE, task.id)}
        {...dropProps(task.id)}
        className={cx(
          "flex flex-wrap items-start justify-end gap-x-1 p-1",
          status ? "mb-2 rounded-lg border bg-raised" : "border-b",
          over === task.id && "shadow-[0_-2px_0_var(--color-accent)]",
        )}
      >
        <div className={cx("flex min-w-0 grow items-start gap-1", status ? "basis-full" : "basis-56")}>
          <StatusControl {...control} />
          <TitleControl {...control} />
        </div>
        <div className="flex min-w-0 items-center">
          <DueControl {...control} />
          <AssigneeControl {...control} people={list.people} />
          {edit && (
            <Menu items={actions} align="end">
              <IconButton icon={Ellipsis} label="Task actions" />
            </Menu>
          )}
        </div>
      </li>
    );
  }

  return (
    <div {...dropProps(null)} className="flex-1">
      <ul className={cx(over === null && "shadow-[0_2px_0_var(--color-accent)]")}>
        {tasks.slice(0, limit).map(item)}
      </ul>
      {tasks.length > limit && (
        <Button variant="ghost" className="my-1 w-full" onClick={() => setLimit(limit + SHOWN)}>
          Show more ({tasks.length - limit} left)
        </Button>
      )}
      {edit && <NewTask page={page} status={status} />}
    </div>
  );
}
