import { type ChangeSpec, EditorSelection, type EditorState } from "@codemirror/state";
import type { Command } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { enclosing, inCodeBlock } from "../language.ts";
import type { Span } from "../preview/canvas.ts";
import { leadOf } from "./blocks.ts";

const STYLES = {
  bold: { node: "StrongEmphasis", mark: "**" },
  italic: { node: "Emphasis", mark: "*" },
  strike: { node: "Strikethrough", mark: "~~" },
  code: { node: "InlineCode", mark: "`" },
};
export type InlineStyle = keyof typeof STYLES;

export const STYLE_NODES = Object.values(STYLES).map(({ node }) => node);

/** The selected prose on each line. Marks cannot span blocks, or stand next to a space on their inside. */
function selectedRuns(state: EditorState): Span[] {
  const { from, to } = state.selection.main;
  const runs: Span[] = [];
  for (let pos = from; pos < to; ) {
    const line = state.doc.lineAt(pos);
    const start = Math.max(pos, line.from + leadOf(line).length);
    const text = state.sliceDoc(start, Math.max(start, Math.min(to, line.to)));
    const first = start + text.length - text.trimStart().length;
    if (text.trim() && !inCodeBlock(state, first)) runs.push({ from: first, to: first + text.trim().length });
    pos = line.to + 1;
  }
  return runs;
}

function styledNode(state: EditorState, style: InlineStyle, { from, to }: Span): SyntaxNode | undefined {
  const node = enclosing(state, Math.ceil((from + to) / 2), STYLES[style].node);
  const onlyMarks = (start: number, end: number): boolean => /^[*_~`]*$/.test(state.sliceDoc(start, end));
  return node && onlyMarks(from, node.from) && onlyMarks(node.to, to) ? node : undefined;
}

export function hasStyle(state: EditorState, style: InlineStyle): boolean {
  return styledNode(state, style, state.selection.main) !== undefined;
}

function withoutMarks({ firstChild, lastChild }: SyntaxNode): Span[] {
  return [firstChild, lastChild].flatMap((mark) => (mark ? [{ from: mark.from, to: mark.to }] : []));
}

/** With nothing selected: starts styled text, or steps out of it at its end. */
function toggleAtCaret(state: EditorState, style: InlineStyle): { changes?: ChangeSpec; anchor?: number } {
  const { mark } = STYLES[style];
  const { head } = state.selection.main;
  const node = styledNode(state, style, { from: head, to: head });
  if (node && head === node.to) return { anchor: node.lastChild?.from };
  if (node) return head === node.lastChild?.from ? { anchor: node.to } : { changes: withoutMarks(node) };
  const before = state.sliceDoc(state.doc.lineAt(head).from, head);
  const end = head + mark.length;
  if (state.sliceDoc(head, end) === mark && before.includes(mark)) {
    if (before.endsWith(mark)) return { changes: { from: head - mark.length, to: end } };
    const from = head - (before.length - before.trimEnd().length);
    return {
      changes: [
        { from, insert: mark },
        { from: head, to: end },
      ],
      anchor: end,
    };
  }
  return { changes: { from: head, insert: mark + mark }, anchor: end };
}

export function toggleStyle(style: InlineStyle): Command {
  return (view) => {
    const { state } = view;
    const { empty, head } = state.selection.main;
    if (state.readOnly) return false;
    if (empty) {
      if (inCodeBlock(state, head)) return true;
      const { changes, anchor } = toggleAtCaret(state, style);
      view.dispatch({
        changes,
        selection: anchor === undefined ? undefined : { anchor },
        userEvent: "input",
      });
      return true;
    }
    const runs = selectedRuns(state);
    const nodes = runs.map((run) => styledNode(state, style, run));
    const { mark, node: name } = STYLES[style];
    const specs: ChangeSpec[] = nodes.every(Boolean)
      ? nodes.flatMap((node) => (node ? withoutMarks(node) : []))
      : runs.flatMap((run, index): ChangeSpec[] => {
          if (nodes[index]) return [];
          // A selection that overlaps styled text joins it.
          const [left, right] = [enclosing(state, run.from, name), enclosing(state, run.to, name)];
          const inner = new Map<number, SyntaxNode>();
          for (const found of state.sliceDoc(run.from, run.to).matchAll(/[*_~`]/g)) {
            const node = enclosing(state, run.from + found.index, name);
            if (node) inner.set(node.from, node);
          }
          for (const node of [left, right]) if (node) inner.set(node.from, node);
          return [
            { from: Math.min(run.from, left?.from ?? run.from), insert: mark },
            [...inner.values()].flatMap(withoutMarks),
            { from: Math.max(run.to, right?.to ?? run.to), insert: mark },
          ];
        });
    const changes = state.changes(specs);
    const [first, last] = [runs[0], runs.at(-1)];
    if (!first || !last) return true;
    const selection = EditorSelection.range(changes.mapPos(first.from, 1), changes.mapPos(last.to, -1));
    view.dispatch({ changes, selection, userEvent: "input" });
    return true;
  };
}
