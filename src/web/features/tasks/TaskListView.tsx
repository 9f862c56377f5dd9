import { Columns3, List, ListTodo } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Page } from "../../../shared/pages.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { PageTitle } from "../pages/PageTitle.tsx";
import { StatusIcon } from "./controls.tsx";
import { STATUS_LABELS, STATUSES, type TaskList, useTasks } from "./queries.ts";
import { TaskGroup } from "./TaskGroup.tsx";

function Board({ page, list }: { page: Page; list: TaskList }): ReactNode {
  return (
    <div className="grid gap-3 @2xl:grid-cols-3">
      {STATUSES.map((status) => (
        <section
          key={status}
          aria-label={STATUS_LABELS[status]}
          className="flex min-w-0 flex-col rounded-xl bg-sidebar p-2 @2xl:min-h-64"
        >
          <h2 className="flex items-center gap-2 px-2 pt-1 pb-3 font-medium">
            <StatusIcon status={status} /> {STATUS_LABELS[status]}
            <span className="font-normal text-muted">
              {list.items.filter((task) => task.status === status).length}
            </span>
          </h2>
          <TaskGroup page={page} list={list} status={status} />
        </section>
      ))}
    </div>
  );
}

export default function TaskListView({ page }: { page: Page }): ReactNode {
  const tasks = useTasks(page);
  const viewKey = `board:${page.id}`;
  const [board, setBoard] = useState(() => localStorage.getItem(viewKey) === "true");
  const choose = (value: boolean): void => {
    localStorage.setItem(viewKey, String(value));
    setBoard(value);
  };
  return (
    <div
      className={cx(
        "@container py-8 md:py-12",
        board ? "mx-auto w-full max-w-6xl px-5 md:px-10" : "page-column",
      )}
    >
      <PageTitle page={page} />
      <Loaded query={tasks}>
        {(list) => (
          <>
            <div className="my-4 flex items-center gap-1">
              <Button
                variant="ghost"
                size="sm"
                icon={List}
                aria-pressed={!board}
                onClick={() => choose(false)}
              >
                List
              </Button>
              <Button
                variant="ghost"
                size="sm"
                icon={Columns3}
                aria-pressed={board}
                onClick={() => choose(true)}
              >
                Board
              </Button>
              {list.items.length > 0 && (
                <span className="ml-auto text-muted text-xs">
                  {list.items.filter(({ status }) => status === "done").length} of {list.items.length} done
                </span>
              )}
            </div>
            {board ? <Board page={page} list={list} /> : <TaskGroup page={page} list={list} />}
            {!board && list.items.length === 0 && (
              <EmptyState
                icon={ListTodo}
                title="No tasks yet"
                description={
                  page.can.edit ? "Type one above, or ask an agent to plan them." : "An editor can add them."
                }
              />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
