import { openSearchPanel, search } from "@codemirror/search";
import type { Extension, StateEffect } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";

const SCROLL_KEYS = new Set(["PageDown", "PageUp", "ArrowDown", "ArrowUp", "Home", "End", " "]);

/** Where the reader left each page, for as long as this tab is open. */
export const places = new Map<string, StateEffect<unknown>>();

/** Whether a key pressed outside the text is meant for this editor: that of the focused pane, or else the main one. */
function isAddressed(view: EditorView, target: Element): boolean {
  const pane = target.closest("[data-pane]") ?? document.querySelector("[data-pane]:not([hidden])");
  return !target.closest("[role=dialog], [role=menu]") && pane?.contains(view.dom) === true;
}

/**
 * Finding and scrolling by keyboard, before the reader has clicked into the text. The browser can do neither:
 * only the lines in view are in the DOM, and it is the editor that scrolls, not the window.
 */
export const reading: Extension = [
  search({ top: true, scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: "center" }) }),
  ViewPlugin.define((view) => {
    function onKey(event: KeyboardEvent): void {
      const { target, key } = event;
      if (event.defaultPrevented || !(target instanceof Element) || !isAddressed(view, target)) return;
      if (key === "f" && (event.ctrlKey || event.metaKey) && !event.altKey) {
        event.preventDefault();
        openSearchPanel(view);
      } else if (target === document.body && SCROLL_KEYS.has(key)) view.scrollDOM.focus();
    }
    window.addEventListener("keydown", onKey);
    return { destroy: () => window.removeEventListener("keydown", onKey) };
  }),
];
