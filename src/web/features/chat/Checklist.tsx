import { Circle, CircleAlert, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { Build, Turn } from "../../../shared/conversations.ts";
import { isOpen } from "../../../shared/turns.ts";
import { cx } from "../../ui/cx.ts";
import { Spinner } from "../../ui/Spinner.tsx";
import { PageLink } from "../pages/navigation.tsx";

const PHASES: Record<Build["phase"], string> = {
  plan: "Planned",
  mutate: "Building",
  verify: "Running the page",
  fix: "Fixing",
  done: "Built and checked",
  unfinished: "Not right yet",
};
const MARKS = {
  planned: { icon: Circle, name: "To do", tone: "text-muted" },
  done: { icon: CircleCheck, name: "Done", tone: "text-success" },
  wrong: { icon: CircleAlert, name: "Wrong", tone: "text-warning" },
} as const;

function Row({
  state,
  label,
  type,
  problem,
}: Omit<Build["items"][number], "label"> & { label: ReactNode }): ReactNode {
  const { icon: Icon, name, tone } = MARKS[state];
  return (
    <li className="flex gap-2">
      <Icon role="img" aria-label={name} className={cx("mt-0.5", tone)} />
      <div className="wrap-anywhere min-w-0 flex-1">
        {label || type}
        {label && <span className="ml-1.5 text-muted text-xs">{type}</span>}
        {problem && <p className="line-clamp-4 text-muted text-xs">{problem}</p>}
      </div>
    </li>
  );
}

/** A page build's progress: its page, and each block as the page last ran. */
export function Checklist({ build, state }: { build: Build; state: Turn["state"] }): ReactNode {
  const { title, pageId, phase, step, steps, items } = build;
  const settled = phase === "done" || phase === "unfinished";
  const doing = settled || state === "running" ? PHASES[phase] : isOpen(state) ? "Waiting" : "Not finished";
  const link = pageId && (
    <PageLink pageId={pageId} className="font-medium hover:underline">
      {title}
    </PageLink>
  );
  return (
    <section aria-label="Page build" className="rounded-lg border text-[13px]">
      <header className="flex h-8 items-center gap-2 border-b px-3">
        {!settled && state === "running" && <Spinner className="size-3.5!" />}
        <span className="flex-1 truncate font-medium">{doing}</span>
        <span className="text-muted text-xs tabular-nums">
          Step {step} of {steps}
        </span>
      </header>
      <ul className="flex flex-col gap-1.5 px-3 py-2">
        {title && <Row type="Page" label={link || title} state={pageId ? "done" : "planned"} />}
        {items.map((item, index) => (
          <Row key={index} {...item} />
        ))}
      </ul>
    </section>
  );
}
