import type { ChatUpdate } from "../../../shared/studies/participation.ts";
import { queryClient } from "../../queryClient.ts";
import { useEventStream } from "../../useEventStream.ts";

const PAUSE_MS = { least: 500, most: 5000 };

/** The key of a query that is asked again whenever the study's sessions change. */
export const liveKey = (studyId: string, ...rest: unknown[]): unknown[] => ["study-live", studyId, ...rest];

const due = new Set<string>();
let running = false;

/** One round at a time, and fewer the slower the server answers, however fast the changes come. */
async function refreshLive(studyId: string): Promise<void> {
  due.add(studyId);
  if (running) return;
  running = true;
  // The loop also reaches what falls due meanwhile.
  for (const id of due) {
    due.delete(id);
    const queryKey = liveKey(id);
    // An answer already on its way may be older than the change, so it is awaited and then asked for again.
    await queryClient.refetchQueries({ queryKey, fetchStatus: "fetching" }, { cancelRefetch: false });
    const started = performance.now();
    await queryClient.invalidateQueries({ queryKey });
    const pause = Math.min(Math.max(PAUSE_MS.least, 4 * (performance.now() - started)), PAUSE_MS.most);
    await new Promise((resume) => setTimeout(resume, pause));
  }
  running = false;
}

/** Keeps a study's live queries current, and follows one chat, over one stream. Gives whether it is connected. */
export function useStudyEvents(
  studyId: string | null,
  chat?: { id: string; onUpdate(update: ChatUpdate): void },
): boolean {
  const url = `/api/studies/${studyId}/events${chat ? `?chatId=${chat.id}` : ""}`;
  const refresh = (): void => void (studyId && refreshLive(studyId));
  return useEventStream(studyId && url, {
    events: ["changed", "chat"],
    url: () => url,
    onEvent: ({ name, data }) => (name === "chat" ? chat?.onUpdate(data as ChatUpdate) : refresh()),
    // The chat may have been deleted, which the queries will tell.
    onError: refresh,
  });
}
