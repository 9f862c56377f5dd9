import { createStore } from "../../ui/store.ts";

/** The text that is selected in an open document, which an agent can be told of. */
export const selectedText = createStore<{ pageId: string; text: string } | undefined>(undefined);

export function noteSelected(pageId: string, text: string): void {
  const old = selectedText.get();
  if (old?.pageId === pageId ? old.text !== text : text)
    selectedText.set(text ? { pageId, text } : undefined);
}
