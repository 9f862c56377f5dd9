import type { Attachment } from "../../../shared/conversations.ts";
import { memberStore } from "../../offline/stored.ts";
import type { Store } from "../../ui/store.ts";
import type { Mentioned } from "./mentions.ts";

export interface Draft {
  text: string;
  mentions: Mentioned[];
  images?: Attachment[];
  /** The last try at sending. The same message goes under the same id, in case only the answer was lost. */
  attempt?: { id: string; message: string };
}

const drafts = new Map<string, Store<Draft>>();

/** What the member is writing in one conversation. It outlasts a reload, but not their session. */
export function draftOf(key: string): Store<Draft> {
  const store = drafts.get(key) ?? memberStore<Draft>(`draft.${key}`, { text: "", mentions: [] });
  drafts.set(key, store);
  return store;
}

/** Adds text to a draft, and goes to its field. */
export function startWith(key: string, field: HTMLElement | null, text?: string): void {
  const draft = draftOf(key);
  if (text) draft.set({ ...draft.get(), text: `${draft.get().text} ${text}`.trimStart() });
  field?.focus();
}
