import type { Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";

/** The editor reads the confirmed text from the page a moment after the composition ends. */
const SETTLE_MS = 60;

/**
 * Holds other people's edits back while an input method composes. Chromium drops a composition whose
 * text node is rewritten, which would leave the half-typed letters in the document.
 */
export function holdWhileComposing(hold: (held: boolean) => void): Extension {
  return ViewPlugin.define(
    (view) => ({
      timer: 0,
      start(): void {
        clearTimeout(this.timer);
        hold(true);
      },
      end(): void {
        clearTimeout(this.timer);
        this.timer = window.setTimeout(() => {
          hold(false);
          // Decorations wait for the composition too.
          view.dispatch({});
        }, SETTLE_MS);
      },
      destroy(): void {
        clearTimeout(this.timer);
        queueMicrotask(() => hold(false));
      },
    }),
    {
      eventObservers: {
        compositionstart() {
          this.start();
        },
        compositionend() {
          this.end();
        },
        blur() {
          this.end();
        },
      },
    },
  );
}
