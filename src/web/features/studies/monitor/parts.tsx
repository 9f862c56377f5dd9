import type { ReactNode } from "react";
import type { SessionSummary } from "../../../../shared/studies/monitor.ts";
import { Badge } from "../../../ui/Badge.tsx";
import { cx } from "../../../ui/cx.ts";

export const STATUSES = {
  connected: { label: "Connected", colour: "bg-success" },
  away: { label: "Away", colour: "bg-chart-6" },
  completed: { label: "Completed", colour: "bg-chart-1" },
};

export const TABLE =
  "w-full text-left tabular-nums [&_tbody_tr]:border-t [&_td]:px-3 [&_td]:py-1.5 [&_th]:px-3 [&_th]:py-1.5 [&_th]:font-normal [&_thead]:text-muted [&_thead]:text-xs";
export const OPENER = "rounded text-left font-medium hover:text-accent hover:underline";

/** What a researcher knows someone by: their Prolific id, or the start of the session's id in the data. */
export const nameOf = ({ id, prolificPid }: SessionSummary): string =>
  prolificPid ?? `Session ${id.slice(0, 6)}`;

export function Dot({ status }: { status: SessionSummary["status"] }): ReactNode {
  return (
    <span aria-hidden className={cx("inline-block size-2 shrink-0 rounded-full", STATUSES[status].colour)} />
  );
}

export function Status({ status }: { status: SessionSummary["status"] }): ReactNode {
  return (
    <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <Dot status={status} />
      {STATUSES[status].label}
    </span>
  );
}

export function TestBadge({ testRun }: { testRun: string | null | undefined }): ReactNode {
  return testRun && <Badge>{testRun.startsWith("preview") ? "Preview" : "Simulation"}</Badge>;
}

interface PanelProps {
  title: string;
  /** Beside the title. */
  controls?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, controls, className, children }: PanelProps): ReactNode {
  return (
    <section aria-label={title} className={cx("flex min-w-0 flex-col rounded-lg border", className)}>
      <div className="flex min-h-11 flex-wrap items-center gap-2 border-b px-3 py-1.5">
        <h2 className="mr-auto font-medium">{title}</h2>
        {controls}
      </div>
      {children}
    </section>
  );
}

export function Nothing({ children }: { children: ReactNode }): ReactNode {
  return <p className="m-auto px-3 py-6 text-center text-muted">{children}</p>;
}

export function Liveness({ connected }: { connected: boolean }): ReactNode {
  return (
    <p role="status" className="flex items-center gap-1.5 text-muted text-xs">
      <Dot status={connected ? "connected" : "away"} />
      {connected ? "Live" : "Connecting…"}
    </p>
  );
}
