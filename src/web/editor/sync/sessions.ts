import { ApiError } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import { openPage } from "../../features/pages/navigation.tsx";
import { pageQuery } from "../../features/pages/queries.ts";
import { queryClient } from "../../queryClient.ts";
import { toast } from "../../ui/toast.tsx";
import { offerUnsavedText } from "../UnsavedText.tsx";
import { Session } from "./session.ts";

interface Entry {
  session: Session;
  holders: number;
  offered: boolean;
  clashesSeen: number;
}

const entries = new Map<string, Entry>();

window.addEventListener("beforeunload", (event) => {
  const statuses = [...entries.values()].map(({ session }) => session.status.get());
  if (statuses.some(({ unsaved, keptOnDevice }) => unsaved && !keptOnDevice)) event.preventDefault();
});

// A socket can take half a minute to notice a lost network. A new one tells at once, and still reaches a local server.
window.addEventListener("offline", () => {
  for (const { session } of entries.values()) {
    if (!session.provider.wsconnected) continue;
    session.provider.disconnect();
    session.provider.connect();
  }
});

async function isLost(pageId: string): Promise<boolean> {
  const status = await api("GET /api/pages/{pageId}", { pageId, content: false }).then(
    () => 200,
    (error: unknown) => (error instanceof ApiError ? error.status : 503),
  );
  // The rest of the app learns of a new role, a lost page or an ended sign-in by asking too.
  if (status < 500) void queryClient.invalidateQueries({ queryKey: pageQuery(pageId).queryKey });
  return status === 404;
}

function review(pageId: string, session: Session): void {
  const entry = entries.get(pageId);
  if (entry?.session !== session) return;
  const { unsaved, refusal, discarded } = session.status.get();
  const final = refusal === "noAccess" || refusal === "readOnly";
  if (unsaved && final && !entry.offered) {
    entry.offered = true;
    offerUnsavedText(session, queryClient.getQueryData(pageQuery(pageId).queryKey)?.title);
  }
  if (!discarded && (entry.holders > 0 || unsaved)) return;
  if (!discarded && session.clashes.get().length > entry.clashesSeen) {
    const action = { label: "Review", onClick: () => openPage(pageId) };
    toast("Your offline edits met someone else's changes. Both versions are saved.", { action });
  }
  entries.delete(pageId);
  session.close();
}

/** A page's one session in this tab. It outlives its last holder for as long as it has edits to send. */
export function holdSession(
  user: { id: string; name: string },
  pageId: string,
): { session: Session; release(): void } {
  const entry = entries.get(pageId) ?? {
    session: new Session(user, pageId, {
      changed: (session) => review(pageId, session),
      isLost: () => isLost(pageId),
    }),
    holders: 0,
    offered: false,
    clashesSeen: 0,
  };
  entries.set(pageId, entry);
  entry.holders++;
  const { session } = entry;
  // The page may have been restored, or the member's role raised, since the server refused.
  if (session.status.get().refusal) {
    entry.offered = false;
    session.reconnect();
  }
  return {
    session,
    release() {
      void session.started.then(() => {
        entry.holders--;
        entry.clashesSeen = session.clashes.get().length;
        review(pageId, session);
      });
    },
  };
}
