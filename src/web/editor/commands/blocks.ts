import type { ChangeSpec, EditorState, Line } from "@codemirror/state";
import type { Command, EditorView } from "@codemirror/view";
import { enclosing, inCodeBlock } from "../language.ts";

const PREFIXES = {
  text: "",
  h1: "# ",
  h2: "## ",
  h3: "### ",
  bullet: "- ",
  numbered: "1. ",
  task: "- [ ] ",
  quote: "> ",
};
export type BlockStyle = keyof typeof PREFIXES;

/** The quote, list, task and heading marks that start a line, with their indentation. */
export function leadOf(line: Line): string {
  return /^(?: *> ?)*(?:\s*(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?)?(?:#{1,6} )?/.exec(line.text)?.[0] ?? "";
}

export function blockStyleAt(state: EditorState, pos: number): BlockStyle {
  const lead = leadOf(state.doc.lineAt(pos)).trim();
  if (lead.endsWith("]")) return "task";
  if (/[-*+]$/.test(lead)) return "bullet";
  if (/[.)]$/.test(lead)) return "numbered";
  if (lead.endsWith(">")) return "quote";
  return (["h1", "h2", "h3"] as const).find((style) => PREFIXES[style].trim() === lead) ?? "text";
}

/** Turns the selected lines into this kind of block. */
export function setBlock(view: EditorView, style: BlockStyle): void {
  const { state } = view;
  const { from, to, empty } = state.selection.main;
  const specs: ChangeSpec[] = [];
  const last = state.doc.lineAt(empty ? to : to - 1).number;
  for (let number = state.doc.lineAt(from).number; number <= last; number++) {
    const line = state.doc.line(number);
    if ((!empty && !line.text.trim()) || inCodeBlock(state, line.to)) continue;
    const lead = leadOf(line);
    const nests = style === "bullet" || style === "numbered" || style === "task";
    const indentation = nests ? lead.length - lead.trimStart().length : 0;
    const insert = style === "numbered" ? `${specs.length + 1}. ` : PREFIXES[style];
    specs.push({ from: line.from + indentation, to: line.from + lead.length, insert });
  }
  const changes = state.changes(specs);
  view.dispatch({ changes, selection: state.selection.map(changes, 1), userEvent: "input" });
}

export function toggleBlock(style: BlockStyle): Command {
  return (view) => {
    if (view.state.readOnly) return false;
    setBlock(view, blockStyleAt(view.state, view.state.selection.main.from) === style ? "text" : style);
    return true;
  };
}

/** Adds a block at the caret's line with a blank line on each side, and selects a stretch of it. */
export function insertBlock(view: EditorView, text: string, anchor: number, head = anchor): void {
  const { doc, selection } = view.state;
  const line = doc.lineAt(selection.main.head);
  const filled = (number: number): boolean =>
    number >= 1 && number <= doc.lines && doc.line(number).text.trim() !== "";
  const before = filled(line.number) ? "\n\n" : filled(line.number - 1) ? "\n" : "";
  const after = filled(line.number + 1) || line.number === doc.lines ? "\n" : "";
  const start = line.to + before.length;
  view.dispatch({
    changes: { from: line.to, insert: before + text + after },
    selection: { anchor: start + anchor, head: start + head },
    scrollIntoView: true,
    userEvent: "input",
  });
}

/** Enter after an opening fence closes it too, so the rest of the page does not turn into code. */
export const closeFence: Command = (view) => {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const [, indentation = "", fence] = /^( *)(`{3,})[\w+-]*$/.exec(line.text) ?? [];
  if (!fence || !empty || head !== line.to || state.readOnly) return false;
  let fences = 0;
  for (const text of state.doc.iterLines()) if (/^ *```/.test(text)) fences++;
  const opens = (enclosing(state, head, "FencedCode")?.from ?? -1) >= line.from;
  if (fences % 2 === 0 || !opens) return false;
  const insert = `\n${indentation}\n${indentation}${fence}${head === state.doc.length ? "\n" : ""}`;
  view.dispatch({
    changes: { from: head, insert },
    selection: { anchor: head + 1 + indentation.length },
    userEvent: "input",
  });
  return true;
};

/** Enter on the empty last line of a quote ends it, with the blank line that Markdown needs for that. */
export const leaveQuote: Command = (view) => {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const leaves = empty && /^> ?$/.test(line.text) && enclosing(state, line.to, "Blockquote")?.to === line.to;
  if (leaves)
    view.dispatch({
      changes: { from: line.from, to: line.to, insert: "\n" },
      selection: { anchor: line.from + 1 },
      scrollIntoView: true,
      userEvent: "input",
    });
  return leaves;
};

/** Enter at the start of a heading moves the heading down, marks and all. */
export const lineAboveHeading: Command = (view) => {
  const { head, empty } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  const atStart = empty && head < line.to && /^#{1,6} $/.test(view.state.sliceDoc(line.from, head));
  if (atStart)
    view.dispatch({ changes: { from: line.from, insert: "\n" }, scrollIntoView: true, userEvent: "input" });
  return atStart;
};
