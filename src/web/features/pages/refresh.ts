import type { Query } from "@tanstack/react-query";
import type { Page } from "../../../shared/pages.ts";
import { queryClient } from "../../queryClient.ts";
import { toastError } from "../../ui/toast.tsx";
import type { Place } from "./queries.ts";

const EVERYTHING = "*";

/** Queries that are refreshed together. An import sends a stream of events, which each lane follows at its own pace. */
interface Lane {
  holds: (query: Query, drives: Set<string>) => boolean;
  pauseMs: number;
  due: Set<string>;
  running?: boolean;
  /** Ends the pause between two rounds. */
  hurry?: () => void;
}

let changing = 0;

/** A query about a drive's pages has a key of the form `[name, {driveId, ...}]`. */
function driveOf({ queryKey: [name, subject], state }: Query): string | undefined {
  if (name === "page") return (state.data as Page | undefined)?.driveId ?? EVERYTHING;
  return (subject as Partial<Place> | undefined)?.driveId ?? (name === "library" ? EVERYTHING : undefined);
}

function affected(query: Query, drives: Set<string>): boolean {
  const driveId = driveOf(query);
  if (driveId) return driveId === EVERYTHING || drives.has(EVERYTHING) || drives.has(driveId);
  const [name] = query.queryKey;
  return drives.has(EVERYTHING) && ["drives", "me", "members", "invitations"].includes(`${name}`);
}

const ofLibrary = (query: Query): boolean => query.queryKey[0] === "library";
const tree: Lane = {
  holds: (query, drives) => !ofLibrary(query) && affected(query, drives),
  pauseMs: 300,
  due: new Set(),
};
const library: Lane = {
  holds: (query, drives) => ofLibrary(query) && affected(query, drives),
  pauseMs: 1000,
  due: new Set(),
};

const panel: Lane = { holds: (query) => query.queryKey[0] === "panel", pauseMs: 200, due: new Set() };

/** One round at a time, and none during a change of our own, which an older answer would seem to undo. */
async function run(lane: Lane): Promise<void> {
  if (lane.running) return;
  lane.running = true;
  while (lane.due.size > 0 && changing === 0) {
    const drives = new Set(lane.due);
    lane.due.clear();
    const hurried = new Promise<void>((resolve) => {
      lane.hurry = resolve;
    });
    const predicate = (query: Query): boolean => lane.holds(query, drives);
    // An answer already on its way may be older than the change, so it is awaited and then asked for again.
    await queryClient.refetchQueries({ predicate, fetchStatus: "fetching" }, { cancelRefetch: false });
    const started = performance.now();
    if (changing > 0) for (const driveId of drives) lane.due.add(driveId);
    else await queryClient.invalidateQueries({ predicate });
    // A server that is slow to answer is asked less often.
    const pause = Math.min(Math.max(lane.pauseMs, 2 * (performance.now() - started)), 5 * lane.pauseMs);
    await Promise.race([hurried, new Promise((resolve) => setTimeout(resolve, pause))]);
  }
  lane.running = false;
}

/** Asks again for what the library shows of a drive's files. */
export function refreshFiles(driveId: string): void {
  library.due.add(driveId);
  void run(library);
}

/** Asks again for the member's conversations with the agent. */
export function refreshPanel(): void {
  panel.due.add(EVERYTHING);
  void run(panel);
}

/** Asks again for what is shown of one drive, or of the whole workspace. */
export function refresh(driveId = EVERYTHING): void {
  tree.due.add(driveId);
  void run(tree);
  refreshFiles(driveId);
  if (driveId === EVERYTHING) refreshPanel();
}

/**
 * Shows a change to drives or pages at once, and sends it. If it is refused or lost, the cache is
 * put back and the user is told. Gives whether it was made.
 */
export async function change(show: () => void, send: () => Promise<unknown>): Promise<boolean> {
  const shown = {
    predicate: ({ queryKey }: Query) =>
      ["drives", "grants", "library", "list", "page", "tasks"].includes(`${queryKey[0]}`),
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
    library.hurry?.();
  }
}
