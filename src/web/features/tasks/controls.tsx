import { CalendarDays, Circle, CircleCheck, CircleDashed, type LucideIcon, UserRound } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { Task, TaskStatus } from "../../../shared/tasks.ts";
import { Avatar } from "../../ui/Avatar.tsx";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Field, Input } from "../../ui/Field.tsx";
import { InlineText } from "../../ui/InlineText.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { Popover } from "../../ui/Popover.tsx";
import { STATUS_LABELS, STATUSES, type TaskChange, type TaskList } from "./queries.ts";

export interface ControlProps {
  task: Task;
  /** Absent for viewers. */
  onChange: ((change: TaskChange) => void) | undefined;
}

const STATUS_ICONS: Record<TaskStatus, [LucideIcon, string]> = {
  todo: [Circle, "text-muted"],
  in_progress: [CircleDashed, "text-warning"],
  done: [CircleCheck, "text-success"],
};

export function StatusIcon({ status }: { status: TaskStatus }): ReactNode {
  const [Icon, colour] = STATUS_ICONS[status];
  return <Icon aria-hidden className={colour} />;
}

function Chip({ className, ...rest }: ComponentProps<"button">): ReactNode {
  return (
    <button
      type="button"
      className={cx(
        "flex h-7 min-w-7 shrink-0 items-center justify-center gap-1.5 rounded-md px-1.5 text-xs enabled:hover:bg-hover",
        className,
      )}
      {...rest}
    />
  );
}

export function StatusControl({ task, onChange }: ControlProps): ReactNode {
  const items = STATUSES.map((status) => ({
    label: STATUS_LABELS[status],
    icon: STATUS_ICONS[status][0],
    checked: status === task.status,
    onSelect: () => onChange?.({ status }),
  }));
  return (
    <Menu items={items}>
      <Chip aria-label={`Status: ${STATUS_LABELS[task.status]}`} disabled={!onChange}>
        <StatusIcon status={task.status} />
      </Chip>
    </Menu>
  );
}

export function AssigneeControl({
  task: { assignee },
  onChange,
  people,
}: ControlProps & Pick<TaskList, "people">): ReactNode {
  if (!assignee && !onChange) return null;
  const items = [null, ...people].map((person) => ({
    label: person?.name ?? "Nobody",
    checked: person?.id === assignee?.id,
    onSelect: () => onChange?.({ assignee: person }),
  }));
  return (
    <Menu items={items} align="end">
      <Chip
        aria-label={`Assignee: ${assignee?.name ?? "nobody"}`}
        disabled={!onChange}
        className="text-muted"
      >
        {assignee ? <Avatar author={assignee} size="sm" /> : <UserRound aria-hidden />}
        {assignee && <span className="max-w-28 truncate">{assignee.name}</span>}
      </Chip>
    </Menu>
  );
}

export function DueControl({ task: { dueDate, status }, onChange }: ControlProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (!dueDate && !onChange) return null;
  // With a time and no zone, a date is read as the reader's own day.
  const end = dueDate ? new Date(`${dueDate}T23:59:59`) : undefined;
  const year = end?.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const label = end?.toLocaleDateString(undefined, { month: "short", day: "numeric", year });
  const late = status !== "done" && end !== undefined && end < new Date();
  const save = (date: string | null): void => {
    onChange?.({ dueDate: date });
    setOpen(false);
  };
  const trigger = (
    <Chip
      aria-label={`Due: ${label ?? "no date"}${late ? ", overdue" : ""}`}
      disabled={!onChange}
      className={late ? "text-danger" : "text-muted"}
    >
      <CalendarDays aria-hidden />
      {label}
    </Chip>
  );
  return (
    <Popover label="Due date" trigger={trigger} open={open} onOpenChange={setOpen} align="end">
      <form className="flex flex-col gap-3" action={(form) => save(String(form.get("date")) || null)}>
        <Field label="Due on">
          <Input type="date" name="date" max="9999-12-31" defaultValue={dueDate ?? ""} />
        </Field>
        <div className="flex justify-end gap-2">
          {dueDate && <Button onClick={() => save(null)}>Clear</Button>}
          <Button type="submit" variant="primary">
            Set
          </Button>
        </div>
      </form>
    </Popover>
  );
}

function caretToEnd({ target }: { target: HTMLTextAreaElement }): void {
  target.selectionStart = target.value.length;
}

export function TitleControl({ task, onChange }: ControlProps): ReactNode {
  const save = (typed: string): void => {
    if (typed.trim()) onChange?.({ title: typed.trim() });
  };
  return (
    // A press on a field selects text and starts no drag, so the label takes the pointer until a click.
    // biome-ignore lint/a11y/noLabelWithoutControl: InlineText is its field
    <label
      className={cx(
        "wrap-anywhere min-w-0 flex-1 rounded p-1 focus-within:bg-subtle [&_textarea:not(:focus)]:pointer-events-none",
        task.status === "done" && "text-muted line-through [&>span]:line-through",
      )}
    >
      {onChange ? (
        <InlineText aria-label="Task" value={task.title} onSave={save} onFocus={caretToEnd} />
      ) : (
        task.title
      )}
    </label>
  );
}
