import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type * as Y from "yjs";
import { type Clash, locate } from "./sync/clashes.ts";

/** A block that React fills. */
class Slot extends WidgetType {
  readonly dom: HTMLElement;

  constructor(dom: HTMLElement) {
    super();
    this.dom = dom;
  }

  override eq(other: Slot): boolean {
    return other.dom === this.dom;
  }

  override get estimatedHeight(): number {
    return this.dom.offsetHeight || 88;
  }

  override toDOM(): HTMLElement {
    return this.dom;
  }
}

const setMarks = StateEffect.define<DecorationSet>();

export const clashMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { changes, effects }) =>
    effects.find((effect) => effect.is(setMarks))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Tints both versions of each clash, and makes room for its card under them. */
export function markClashes(
  doc: Text,
  text: Y.Text,
  cards: { clash: Clash; dom: HTMLElement }[],
): StateEffect<DecorationSet> {
  const marks = cards.flatMap(({ clash, dom }) => {
    const bounds = locate(text, clash);
    if (!bounds) return [];
    const tints = (["theirs", "mine"] as const)
      .filter((side) => bounds[side].from < bounds[side].to)
      .map((side) =>
        Decoration.mark({ class: `md-clash-${side}` }).range(bounds[side].from, bounds[side].to),
      );
    const card = Decoration.widget({ widget: new Slot(dom), block: true, side: 1 });
    return [...tints, card.range(doc.lineAt(bounds.mine.to - 1).to)];
  });
  return setMarks.of(Decoration.set(marks, true));
}
