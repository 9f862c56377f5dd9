import { useQuery } from "@tanstack/react-query";
import type { Input } from "../../../shared/client.ts";
import type { PanelChat } from "../../../shared/panel.ts";
import { type View, viewOf } from "../../../shared/turns.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { createStore } from "../../ui/store.ts";
import { toastError } from "../../ui/toast.tsx";
import { draftOf } from "../chat/draft.ts";
import { CHATS, dockedQuery } from "./queries.ts";

const UPDATE = "PATCH /api/workspace/{workspaceId}/agent/conversations/{conversationId}";
type Changes = Omit<Input<typeof UPDATE>, "workspaceId" | "conversationId">;

/**
 * The conversation that this tab shows. It starts as the one that was left open, on whichever device, and then is
 * the tab's own. `focus` rises each time that someone asks for it.
 */
export const front = createStore<{ id: string | null; focus: number } | undefined>(undefined);

/** Changes that show at once, over what the server last said, until it has said them too. */
const ahead = createStore<Record<string, PanelChat>>({});
let saving = Promise.resolve();

function merged(chats: PanelChat[], changed: Record<string, PanelChat>): PanelChat[] {
  const all = new Map(Object.entries(changed));
  for (const chat of chats) all.set(chat.id, { ...chat, ...changed[chat.id], turn: chat.turn });
  return [...all.values()]
    .filter(({ uiState }) => viewOf(uiState).view !== "closed")
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

/** The conversations in the bar, oldest first; undefined until they have loaded. */
export function useDocked(workspaceId: string): PanelChat[] | undefined {
  const { data } = useQuery(dockedQuery(workspaceId));
  const changed = ahead.use();
  return data && merged(data, changed);
}

/** Sends changes in the order that they were made. One that is refused is taken back. */
function save(chat: PanelChat, send: () => Promise<unknown>): void {
  ahead.set({ ...ahead.get(), [chat.id]: chat });
  const mine = saving.then(send).then(() => {}, toastError);
  saving = mine;
  void mine.then(async () => {
    if (saving === mine) await queryClient.invalidateQueries({ queryKey: ["panel"] });
    if (saving === mine) ahead.set({});
  });
}

/** What can be done with the member's conversations. */
export class Dock {
  readonly workspaceId: string;

  constructor(workspaceId: string) {
    this.workspaceId = workspaceId;
  }

  #docked(): PanelChat[] {
    return merged(queryClient.getQueryData(dockedQuery(this.workspaceId).queryKey) ?? [], ahead.get());
  }

  update(chat: PanelChat, changes: Changes): void {
    const place = { workspaceId: this.workspaceId, conversationId: chat.id };
    save({ ...chat, ...ahead.get()[chat.id], ...changes }, () => api(UPDATE, { ...place, ...changes }));
  }

  setView(chat: PanelChat, view: Partial<View>): void {
    this.update(chat, { uiState: { ...viewOf((ahead.get()[chat.id] ?? chat).uiState), ...view } });
    if (view.view && view.view !== "open" && front.get()?.id === chat.id) front.set({ id: null, focus: 0 });
  }

  open(chat: PanelChat): void {
    for (const other of this.#docked())
      if (other.id !== chat.id && viewOf(other.uiState).view === "open")
        this.setView(other, { view: "minimized" });
    this.setView(chat, { view: "open" });
    front.set({ id: chat.id, focus: (front.get()?.focus ?? 0) + 1 });
  }

  /** Opens a conversation with nothing in it: one that was never used, or else a new one. */
  async start(): Promise<void> {
    const { workspaceId } = this;
    await saving;
    const { items } = await api(CHATS, { workspaceId, limit: 20 });
    const unused = items.find(({ turn }) => !turn);
    this.open(
      unused ?? (await api("POST /api/workspace/{workspaceId}/agent/conversations", { workspaceId })),
    );
  }

  delete(chat: PanelChat): void {
    const place = { workspaceId: this.workspaceId, conversationId: chat.id };
    if (front.get()?.id === chat.id) front.set({ id: null, focus: 0 });
    draftOf(chat.id).set({ text: "", mentions: [] });
    save({ ...chat, uiState: null }, () =>
      api("DELETE /api/workspace/{workspaceId}/agent/conversations/{conversationId}", place),
    );
  }
}
