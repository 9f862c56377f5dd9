import type { Query } from "@tanstack/react-query";
import type { Page } from "../../../shared/pages.ts";
import { queryClient } from "../../queryClient.ts";
import { toastError } from "../../ui/toast.tsx";
import type { Place } from "./queries.ts";

/** An import sends a stream of events; the tree follows at this pace. */
const PAUSE_MS = 300;
const EVERYTHING = "*";

const due = new Set<string>();
let changing = 0;
let running = false;

/** A query about a drive's pages has a key of the form `[name, {driveId, ...}]`. */
function driveOf({ queryKey: [name, subject], state }: Query): string | undefined {
  if (name === "page") return (state.data as Page | undefined)?.driveId ?? EVERYTHING;
  return (subject as Partial<Place> | undefined)?.driveId;
}

function affected(query: Query, drives: Set<string>): boolean {
  const driveId = driveOf(query);
  if (driveId) return driveId === EVERYTHING || drives.has(EVERYTHING) || drives.has(driveId);
  const [name] = query.queryKey;
  return drives.has(EVERYTHING) && ["drives", "me", "members", "invitations"].includes(`${name}`);
}

/** One round at a time, and none during a change of our own, which an older answer would seem to undo. */
async function run(): Promise<void> {
  if (running) return;
  running = true;
  while (due.size > 0 && changing === 0) {
    const drives = new Set(due);
    due.clear();
    const predicate = (query: Query): boolean => affected(query, drives);
    // An answer already on its way may be older than the change, so it is awaited and then asked for again.
    await queryClient.refetchQueries({ predicate, fetchStatus: "fetching" }, { cancelRefetch: false });
    if (changing > 0) for (const driveId of drives) due.add(driveId);
    else await queryClient.invalidateQueries({ predicate });
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  running = false;
}

/** Asks again for what is shown of one drive, or of the whole workspace. */
export function refresh(driveId = EVERYTHING): void {
  due.add(driveId);
  void run();
}

/**
 * Shows a change to drives or pages at once, and sends it. If it is refused or lost, the cache is
 * put back and the user is told. Gives whether it was made.
 */
export async function change(show: () => void, send: () => Promise<unknown>): Promise<boolean> {
  const shown = {
    predicate: ({ queryKey }: Query) =>
      ["drives", "grants", "list", "page", "tasks"].includes(`${queryKey[0]}`),
  };
  changing++;
  void queryClient.cancelQueries({ predicate: (query) => shown.predicate(query) && !!query.state.data });
  const before = queryClient.getQueriesData(shown);
  show();
  const touched = before.filter(([key, data]) => queryClient.getQueryData(key) !== data);
  try {
    await send();
    return true;
  } catch (error) {
    for (const [key, data] of touched) queryClient.setQueryData(key, data);
    toastError(error);
    return false;
  } finally {
    changing--;
    refresh();
  }
}
