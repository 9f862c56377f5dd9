import { EditorSelection, EditorState, findClusterBreak } from "@codemirror/state";
import type { Command } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { enclosing, inCodeBlock } from "../language.ts";
import { readLink } from "../link-target.ts";
import type { Span } from "../preview/canvas.ts";
import { frontMatterEnd } from "../preview/front-matter.ts";
import { cellsOf, contentOf } from "../table-cells.ts";
import { leadOf } from "./blocks.ts";
import { STYLE_NODES } from "./inline.ts";

/** The part of the line at `pos` where typing leaves its hidden marks working. */
function typable(state: EditorState, pos: number): Span {
  const line = state.doc.lineAt(pos);
  if (inCodeBlock(state, line.to) || pos < frontMatterEnd(state.doc)) return line;
  const cells = enclosing(state, line.to, "Table") ? cellsOf(line) : [];
  const [first, last] = [cells[0], cells.at(-1)];
  if (first && last) return { from: contentOf(line, first).from, to: last.to };
  return { from: line.from + leadOf(line).length, to: line.to };
}

/** Keeps the caret from resting before a bullet or heading mark, or outside a row's cells. */
export const caretInText = EditorState.transactionFilter.of((transaction) => {
  const range = transaction.selection?.main;
  if (!range?.empty || transaction.docChanged || !transaction.isUserEvent("select")) return transaction;
  const state = transaction.startState;
  const { from, to } = typable(state, range.head);
  if (range.head >= from && range.head <= to) return transaction;
  if (range.head < from) return [transaction, { selection: EditorSelection.cursor(from, 1) }];
  return [transaction, { selection: EditorSelection.cursor(to - 1, -1) }];
});

/** The arrow keys' way past the places that `caretInText` refuses. */
export function leaveLine(step: 1 | -1): Command {
  return (view) => {
    const { state } = view;
    const { head, empty } = state.selection.main;
    const line = state.doc.lineAt(head);
    const { from, to } = typable(state, head);
    const blocked = step < 0 ? head <= from && from > line.from : head >= to && to < line.to;
    const anchor = step < 0 ? line.from - 1 : line.to + 1;
    if (!empty || !blocked || anchor < 0 || anchor > state.doc.length) return false;
    view.dispatch({ selection: { anchor }, scrollIntoView: true, userEvent: "select" });
    return true;
  };
}

/** The visible text of styled text or a link. */
function inside(state: EditorState, node: SyntaxNode): Span | undefined {
  if (node.name === "Link") return readLink(state, node)?.label;
  const { firstChild, lastChild } = node;
  return firstChild && lastChild ? { from: firstChild.to, to: lastChild.from } : undefined;
}

/** Styled text and links that touch the position, innermost first. */
function wrappersAt(state: EditorState, pos: number): { outer: Span; inner: Span }[] {
  const names = [...STYLE_NODES, "Link"];
  const found = [];
  for (let node: SyntaxNode | null | undefined = enclosing(state, pos, ...names); node; node = node.parent) {
    const inner = names.includes(node.name) && inside(state, node);
    if (inner && inner.from < inner.to) found.push({ outer: node, inner });
  }
  return found;
}

/** Backspace and Delete remove the character that one sees, and marks only with the last of their text. */
export function deleteVisible(step: 1 | -1): Command {
  return (view) => {
    const { state } = view;
    const { head, empty } = state.selection.main;
    if (!empty || state.readOnly) return false;
    const [near, far] = step < 0 ? (["to", "from"] as const) : (["from", "to"] as const);
    let pos = head;
    for (let moved = true; moved; ) {
      const wrappers = wrappersAt(state, pos);
      const next =
        wrappers.find(({ outer }) => outer[near] === pos)?.inner[near] ??
        wrappers.find(({ inner }) => inner[far] === pos)?.outer[far];
      moved = next !== undefined;
      pos = next ?? pos;
    }
    const line = state.doc.lineAt(pos);
    const other = line.from + findClusterBreak(line.text, pos - line.from, step > 0);
    let doomed = { from: Math.min(pos, other), to: Math.max(pos, other) };
    const wrappers = wrappersAt(state, pos);
    for (const { outer, inner } of wrappers)
      if (inner.from === doomed.from && inner.to === doomed.to) doomed = { from: outer.from, to: outer.to };
    if (doomed.to - doomed.from > Math.abs(other - pos)) {
      view.dispatch({ changes: doomed, userEvent: "delete" });
      return true;
    }
    // The ordinary command then deletes from here.
    if (pos !== head) view.dispatch({ selection: { anchor: pos } });
    return false;
  };
}

/** Enter at the edge of styled text breaks the line outside its marks. */
export const stepOutOfMarks: Command = (view) => {
  const { head, empty } = view.state.selection.main;
  let anchor = head;
  for (const { outer, inner } of empty ? wrappersAt(view.state, head) : []) {
    if (anchor === inner.to) anchor = outer.to;
    else if (anchor === inner.from) anchor = outer.from;
  }
  if (anchor !== head) view.dispatch({ selection: { anchor } });
  return false;
};
