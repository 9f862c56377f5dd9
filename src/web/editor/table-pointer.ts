import { EditorSelection, type SelectionRange } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { cellsOf, contentOf } from "./table-cells.ts";

/** The position under the pointer, when that is in a table's cell. */
function posInCell(view: EditorView, { clientX: x, clientY: y }: MouseEvent): number | undefined {
  const dom = document.elementFromPoint(x, y)?.closest(".md-cell");
  if (!dom || !view.contentDOM.contains(dom)) return undefined;
  const start = view.posAtDOM(dom, 0);
  const line = view.state.doc.lineAt(start);
  const cell = cellsOf(line).find(({ to }) => to > start);
  if (!cell) return undefined;
  const { from, to } = contentOf(line, cell);
  // A browser that lacks this gets the end of the cell.
  const caret = document.caretPositionFromPoint?.(x, y);
  const pos = caret && dom.contains(caret.offsetNode) ? view.posAtDOM(caret.offsetNode, caret.offset) : to;
  return Math.max(from, Math.min(to, pos));
}

/** The editor finds a clicked position by assuming that a line's text flows, which a row's cells do not. */
export const tablePointer = EditorView.mouseSelectionStyle.of((view, press) => {
  const pressed = press.button === 0 ? posInCell(view, press) : undefined;
  if (pressed === undefined) return null;
  let anchor = press.shiftKey ? view.state.selection.main.anchor : pressed;
  const unitAt = (pos: number): SelectionRange =>
    (press.detail > 1 && view.state.wordAt(pos)) || EditorSelection.cursor(pos);
  return {
    get(event) {
      const head = posInCell(view, event) ?? view.posAtCoords({ x: event.clientX, y: event.clientY }, false);
      const [first, last] = [unitAt(anchor), unitAt(head)];
      return head < anchor
        ? EditorSelection.single(first.to, last.from)
        : EditorSelection.single(first.from, last.to);
    },
    update({ changes }) {
      anchor = changes.mapPos(anchor);
    },
  };
});
