import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { Snippet } from "../../shared/search.ts";
import { findPassage } from "../features/pages/passage.ts";

const mark = StateEffect.define<{ from: number; to: number }>();
const MARK = Decoration.mark({ class: "cm-searchMatch cm-searchMatch-selected" });

/** Marks what a search found, until the caret moves. Selecting it instead would let the next key replace it. */
export const foundMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, selection, changes }) {
    for (const effect of effects)
      if (effect.is(mark)) return Decoration.set(MARK.range(effect.value.from, effect.value.to));
    return selection ? Decoration.none : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function showPassage(view: EditorView, snippet: Snippet | undefined): void {
  const range = findPassage(view.state.doc.toString(), snippet);
  if (!range) return;
  view.dispatch({
    selection: { anchor: range.from },
    effects: [mark.of(range), EditorView.scrollIntoView(range.from, { y: "center" })],
  });
}
