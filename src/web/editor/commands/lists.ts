import { indentLess, indentMore } from "@codemirror/commands";
import type { ChangeSpec, EditorState } from "@codemirror/state";
import type { Command } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { enclosing, inCodeBlock } from "../language.ts";
import { leadOf } from "./blocks.ts";

const column = (state: EditorState, pos: number): number => pos - state.doc.lineAt(pos).from;
const markOf = (item: SyntaxNode): SyntaxNode => item.getChild("ListMark") ?? item;

function previousItem(item: SyntaxNode): SyntaxNode | null {
  let node = item.prevSibling;
  while (node && node.name !== "ListItem") node = node.prevSibling;
  return node;
}

/** The number that an item takes when it follows `after`, or starts a list. */
function numberAfter(state: EditorState, after: SyntaxNode | null | undefined): number {
  return after ? (Number.parseInt(state.sliceDoc(markOf(after).from, markOf(after).to), 10) || 0) + 1 : 1;
}

/** Moves the selected list items, with their children, one level in or out. In code it indents lines. */
export function shiftItems(direction: "in" | "out"): Command {
  return (view) => {
    const { state } = view;
    const { from, to } = state.selection.main;
    if (state.readOnly) return false;
    if (inCodeBlock(state, from)) return (direction === "in" ? indentMore : indentLess)(view);
    const item = enclosing(state, state.doc.lineAt(from).to, "ListItem");
    if (!item) return false;
    const neighbour = direction === "in" ? previousItem(item) : item.parent?.parent;
    if (neighbour?.name !== "ListItem") return true;

    const mark = markOf(item);
    const now = column(state, mark.from);
    const wanted = column(state, direction === "in" ? markOf(neighbour).to + 1 : markOf(neighbour).from);
    let last = item;
    while (last.nextSibling && last.nextSibling.from < to) last = last.nextSibling;
    const specs: ChangeSpec[] = [];
    const end = state.doc.lineAt(last.to).number;
    for (let number = state.doc.lineAt(item.from).number; number <= end; number++) {
      const line = state.doc.line(number);
      const at = Math.min(now, wanted, /^[\s>]*/.exec(line.text)?.[0].length ?? 0);
      const spaces = /^\s*/.exec(line.text.slice(at))?.[0].length ?? 0;
      if (!line.text.trim()) continue;
      if (wanted > now) specs.push({ from: line.from + at, insert: " ".repeat(wanted - now) });
      else specs.push({ from: line.from + at, to: line.from + at + Math.min(spaces, now - wanted) });
    }
    if (item.parent?.name === "OrderedList") {
      // Only a list that starts at 1 may follow a line of text.
      const after = direction === "in" ? neighbour.getChild("OrderedList")?.lastChild : neighbour;
      specs.push({ from: mark.from, to: mark.to - 1, insert: String(numberAfter(state, after)) });
    }
    view.dispatch({ changes: specs, userEvent: "input.indent" });
    return true;
  };
}

/**
 * At the start of an item: moves it out a level, and from the top level makes it a paragraph.
 * That takes a blank line, or Markdown would read it as more of the item above.
 */
export function leaveList(when: "empty" | "always"): Command {
  return (view) => {
    const { state } = view;
    const { head, empty } = state.selection.main;
    const line = state.doc.lineAt(head);
    const item = enclosing(state, line.to, "ListItem");
    if (!empty || !item || markOf(item).from < line.from || head !== line.from + leadOf(line).length)
      return false;
    if (when === "empty" && head < line.to) return false;
    if (item.parent?.parent?.name === "ListItem") return shiftItems("out")(view);
    const { from } = markOf(item);
    const insert =
      previousItem(item) && /[^\s>]/.test(state.doc.line(line.number - 1).text)
        ? `\n${state.sliceDoc(line.from, from)}`
        : "";
    view.dispatch({
      changes: { from, to: head, insert },
      selection: { anchor: from + insert.length },
      userEvent: "delete",
    });
    return true;
  };
}
