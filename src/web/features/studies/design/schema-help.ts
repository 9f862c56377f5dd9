import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  startCompletion,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { EditorView, hoverTooltip } from "@codemirror/view";
import { helpAt, offersAt } from "./schema-offers.ts";

function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
  const found = offersAt(state.doc.toString(), pos);
  // Unasked, keys wait for a first letter; values are offered straight after the colon.
  if (!found || (!explicit && found.from === pos && found.kind === "key")) return null;
  return {
    from: found.from,
    validFor: /^[\w-]*$/,
    options: found.offers.map(({ label, description }) => ({
      label,
      detail: description,
      apply: found.kind === "key" && state.sliceDoc(pos, pos + 1) !== ":" ? `${label}: ` : label,
    })),
  };
}

const hover = hoverTooltip((view, pos) => {
  const help = helpAt(view.state.doc.toString(), pos);
  if (!help) return null;
  const dom = document.createElement("div");
  dom.className = "yaml-help";
  dom.textContent = help.text;
  return { pos: help.from, end: help.to, above: true, create: () => ({ dom }) };
});

const valuesAfterKey = EditorView.updateListener.of(({ transactions, state, view }) => {
  const { head } = state.selection.main;
  if (
    transactions.some((one) => one.isUserEvent("input.complete")) &&
    state.sliceDoc(head - 2, head) === ": "
  )
    queueMicrotask(() => startCompletion(view));
});

/** Completion, and help on hover, from the definitions that lint uses. */
export const schemaHelp: Extension = [
  autocompletion({ override: [complete], icons: false }),
  hover,
  valuesAfterKey,
];
