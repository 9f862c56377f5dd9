import { lazy, type ReactNode, Suspense } from "react";

// Offline, and never loaded before, the bar is left out rather than taking the screen down with it.
const Bar = lazy(() => import("./Bar.tsx").catch(() => ({ default: (): ReactNode => null })));

/** The workspace beside the open conversation, over a `status` row and the agent's bar. None of them covers it. */
export function WithPanel({ children, status }: { children: ReactNode; status: ReactNode }): ReactNode {
  return (
    <div className="grid min-w-0 flex-1 grid-cols-[minmax(0,1fr)_auto] grid-rows-[minmax(0,1fr)_auto] max-lg:has-data-agent-window:*:[main]:invisible">
      <main className="col-start-1 row-start-1 flex min-w-0 flex-col">{children}</main>
      <div className="col-span-2">{status}</div>
      <Suspense fallback={<div className="col-span-2 h-9 border-t" />}>
        <Bar />
      </Suspense>
    </div>
  );
}
