import type { ReactNode } from "react";

export function Badge({ children }: { children: ReactNode }): ReactNode {
  return <span className="shrink-0 rounded bg-hover px-1.5 py-0.5 text-muted text-xs">{children}</span>;
}
