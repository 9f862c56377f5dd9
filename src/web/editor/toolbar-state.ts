import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { type Command, EditorView, showTooltip, type Tooltip } from "@codemirror/view";
import { placeInTable } from "./commands/tables.ts";
import { inCodeBlock } from "./language.ts";
import { linkAt } from "./link-target.ts";

export type ToolbarMode = "format" | "link" | "link-form" | "table";

export const showLinkForm = StateEffect.define<boolean>();

const linkForm = StateField.define<boolean>({
  create: () => false,
  update: (open, { effects, selection }) =>
    effects.find((effect) => effect.is(showLinkForm))?.value ?? (open && !selection),
});

/** With no selection and no link at the caret, the key is left to the app's command palette. */
export const editLink: Command = (view) => {
  const { empty, head } = view.state.selection.main;
  if (view.state.readOnly || (empty && !linkAt(view.state, head))) return false;
  view.dispatch({ effects: showLinkForm.of(true) });
  return true;
};

/** Which controls float by the selection, if any. */
export function toolbarMode(state: EditorState): ToolbarMode | undefined {
  const { empty, head, from } = state.selection.main;
  if (state.readOnly) return undefined;
  if (state.field(linkForm)) return "link-form";
  if (!empty) return inCodeBlock(state, from) ? undefined : "format";
  const link = linkAt(state, head);
  // A bare address shows itself already.
  if (link && link.label.from > link.from) return "link";
  return placeInTable(state) && "table";
}

/** Keeps `dom` by the selection whenever there is a toolbar mode. */
export function toolbarAnchor(dom: HTMLElement): Extension {
  const create: Tooltip["create"] = () => ({ dom, offset: { x: 0, y: 8 }, resize: false });
  dom.className = "md-toolbar";
  return [
    linkForm,
    showTooltip.compute(["selection", "doc", linkForm], (state) => {
      const mode = toolbarMode(state);
      if (!mode) return null;
      const { from, head } = state.selection.main;
      const table = mode === "table" && placeInTable(state);
      if (table) return { pos: state.doc.line(table.first).from, above: true, create };
      const oneLine = state.doc.lineAt(from).to >= head;
      return { pos: oneLine ? from : head, above: mode === "format" && oneLine, create };
    }),
    // The toolbar would otherwise open under a pointer that is still dragging.
    EditorView.domEventObservers({
      mousedown() {
        dom.dataset.dragging = "";
        window.addEventListener("mouseup", () => delete dom.dataset.dragging, { once: true });
        window.addEventListener("dragend", () => delete dom.dataset.dragging, { once: true });
      },
    }),
  ];
}
