import type { PageRef } from "../../../shared/conversations.ts";
import { memberStore } from "../../offline/stored.ts";
import type { Store } from "../../ui/store.ts";

export interface Draft {
  text: string;
  mentions: PageRef[];
  /** The last try at sending. The same text goes under the same id, in case only the answer was lost. */
  attempt?: { id: string; content: string };
}

const drafts = new Map<string, Store<Draft>>();

/** What the member is writing in one conversation. It outlasts a reload, but not their session. */
export function draftOf(key: string): Store<Draft> {
  const store = drafts.get(key) ?? memberStore<Draft>(`draft.${key}`, { text: "", mentions: [] });
  drafts.set(key, store);
  return store;
}
