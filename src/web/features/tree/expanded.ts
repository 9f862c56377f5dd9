import { memberStore } from "../../offline/stored.ts";

/** The drives and pages that the member has opened or closed. Drives start open, and pages closed. */
export const expanded = memberStore<Record<string, boolean>>("expanded", {});

export function setExpanded(ids: string[], open: boolean): void {
  const now = expanded.get();
  if (ids.some((id) => now[id] !== open))
    expanded.set({ ...now, ...Object.fromEntries(ids.map((id) => [id, open])) });
}
