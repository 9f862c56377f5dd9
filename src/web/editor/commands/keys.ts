import { acceptCompletion } from "@codemirror/autocomplete";
import { standardKeymap } from "@codemirror/commands";
import { deleteMarkupBackward, insertNewlineContinueMarkupCommand } from "@codemirror/lang-markdown";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { type Command, keymap } from "@codemirror/view";
import { yUndoManagerKeymap } from "y-codemirror.next";
import { linkAt } from "../link-target.ts";
import { openLink } from "../open-link.ts";
import { toggleTask } from "../preview/checkboxes.ts";
import { editLink } from "../toolbar-state.ts";
import { closeFence, leaveQuote, lineAboveHeading, toggleBlock } from "./blocks.ts";
import { caretInText, deleteVisible, leaveLine, stepOutOfMarks } from "./hidden-syntax.ts";
import { toggleStyle } from "./inline.ts";
import { leaveList, shiftItems } from "./lists.ts";
import { enterInTable, escapePipes, guardCellEdge, stepCell, stepRow, toCellEdge } from "./tables.ts";

const firstOf =
  (...commands: Command[]): Command =>
  (view) =>
    commands.some((command) => command(view));

const followOrTick: Command = (view) => {
  const { head } = view.state.selection.main;
  const link = linkAt(view.state, head);
  if (link) openLink(view, link.url);
  return link !== undefined || toggleTask(view, head);
};

const formatting: Record<string, Command> = {
  "Mod-b": toggleStyle("bold"),
  "Mod-i": toggleStyle("italic"),
  "Mod-Shift-x": toggleStyle("strike"),
  "Mod-e": toggleStyle("code"),
  "Mod-k": editLink,
  "Mod-Alt-0": toggleBlock("text"),
  "Mod-Alt-1": toggleBlock("h1"),
  "Mod-Alt-2": toggleBlock("h2"),
  "Mod-Alt-3": toggleBlock("h3"),
  "Mod-Shift-7": toggleBlock("numbered"),
  "Mod-Shift-8": toggleBlock("bullet"),
  "Mod-Shift-9": toggleBlock("task"),
  "Mod-Enter": followOrTick,
};

const continueList = insertNewlineContinueMarkupCommand({ nonTightLists: false });
const editable =
  (command: Command): Command =>
  (view) =>
    !view.state.readOnly && command(view);

export const keys: Extension = [
  caretInText,
  escapePipes,
  keymap.of([
    // The app has shortcuts of its own, which must not also fire.
    ...Object.entries(formatting).map(([key, run]) => ({ key, run, stopPropagation: true })),
    {
      key: "Enter",
      run: editable(
        firstOf(
          stepOutOfMarks,
          enterInTable,
          closeFence,
          lineAboveHeading,
          leaveList("empty"),
          leaveQuote,
          continueList,
        ),
      ),
    },
    {
      key: "Backspace",
      run: editable(
        firstOf(deleteVisible(-1), guardCellEdge("from"), leaveList("always"), deleteMarkupBackward),
      ),
    },
    { key: "Delete", run: editable(firstOf(deleteVisible(1), guardCellEdge("to"))) },
    // Outside lists, tables and code, Tab moves the focus as it does everywhere else.
    {
      key: "Tab",
      run: firstOf(acceptCompletion, stepCell(1), shiftItems("in")),
      shift: firstOf(stepCell(-1), shiftItems("out")),
    },
    { key: "Home", run: toCellEdge("from", false), shift: toCellEdge("from", true) },
    { key: "End", run: toCellEdge("to", false), shift: toCellEdge("to", true) },
    { key: "ArrowUp", run: stepRow(-1) },
    { key: "ArrowDown", run: stepRow(1) },
    { key: "ArrowLeft", run: leaveLine(-1) },
    { key: "ArrowRight", run: leaveLine(1) },
    ...yUndoManagerKeymap.map((binding) => ({ ...binding, run: binding.run && editable(binding.run) })),
    ...searchKeymap,
    ...standardKeymap,
  ]),
];
