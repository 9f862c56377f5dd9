import type { EditorState, Line } from "@codemirror/state";
import { type Command, EditorView } from "@codemirror/view";
import { enclosing } from "../language.ts";
import type { Span } from "../preview/canvas.ts";
import { cellsOf, contentOf } from "../table-cells.ts";

interface Place {
  line: Line;
  column: number;
  /** Line numbers. The line after `first` is the rule under the header. */
  first: number;
  last: number;
}

export function placeInTable(state: EditorState): Place | undefined {
  const { head } = state.selection.main;
  const table = enclosing(state, head, "Table");
  if (!table || state.readOnly) return undefined;
  const line = state.doc.lineAt(head);
  const column = Math.max(
    0,
    cellsOf(line).findLastIndex((cell) => cell.from <= head),
  );
  return {
    line,
    column,
    first: state.doc.lineAt(table.from).number,
    last: state.doc.lineAt(table.to).number,
  };
}

function select(view: EditorView, line: Line, cell: Span | undefined): void {
  const { from, to } = cell ? contentOf(line, cell) : line;
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
}

export const addRow: Command = (view) => {
  const { doc } = view.state;
  const place = placeInTable(view.state);
  if (!place) return false;
  const above = doc.line(Math.max(place.line.number, place.first + 1));
  const start = `\n${/^[\s>]*/.exec(above.text)?.[0] ?? ""}|`;
  view.dispatch({
    changes: { from: above.to, insert: start + "  |".repeat(cellsOf(doc.line(place.first)).length) },
    selection: { anchor: above.to + start.length + 1 },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
};

export const removeRow: Command = (view) => {
  const place = placeInTable(view.state);
  if (!place || place.line.number <= place.first + 1) return false;
  view.dispatch({ changes: { from: place.line.from - 1, to: place.line.to }, userEvent: "delete" });
  return true;
};

export function changeColumn(action: "add" | "remove"): Command {
  return (view) => {
    const { doc } = view.state;
    const place = placeInTable(view.state);
    if (!place || (action === "remove" && cellsOf(doc.line(place.first)).length < 2)) return false;
    const changes = [];
    for (let number = place.first; number <= place.last; number++) {
      const line = doc.line(number);
      const cell = cellsOf(line)[place.column];
      if (!cell) continue;
      const blank = number === place.first + 1 ? "| --- " : "|  ";
      if (action === "add")
        changes.push({ from: cell.to, insert: cell.to === line.to ? `${blank}|` : blank });
      else changes.push({ from: cell.from, to: Math.min(line.to, cell.to + 1) });
    }
    view.dispatch({ changes, userEvent: "input" });
    return true;
  };
}

/** Tab and Shift-Tab. Past the last cell, a new row starts. */
export function stepCell(step: 1 | -1): Command {
  return (view) => {
    const place = placeInTable(view.state);
    if (!place) return false;
    const beside = cellsOf(place.line)[place.column + step];
    let number = place.line.number + step;
    if (number === place.first + 1) number += step;
    if (beside) select(view, place.line, beside);
    else if (number > place.last) addRow(view);
    else if (number >= place.first) {
      const line = view.state.doc.line(number);
      select(view, line, cellsOf(line).at(step === 1 ? 0 : -1));
    }
    return true;
  };
}

/** Enter adds a row; on a blank last row it leaves the table. */
export const enterInTable: Command = (view) => {
  const place = placeInTable(view.state);
  if (!place) return false;
  const { line, last } = place;
  if (line.number < last || /[^\s|>]/.test(line.text)) return addRow(view);
  view.dispatch({
    changes: { from: line.from, to: line.to, insert: "\n" },
    selection: { anchor: line.from + 1 },
    userEvent: "input",
  });
  return true;
};

/** Backspace and Delete stop at a cell's edge rather than remove a pipe that is not drawn. */
export function guardCellEdge(edge: "from" | "to"): Command {
  return (view) => {
    const { head, empty } = view.state.selection.main;
    const place = placeInTable(view.state);
    const cell = place && cellsOf(place.line)[place.column];
    if (!place || !cell || !empty) return false;
    if (edge === "from" && place.column === 0 && !/[^\s|>]/.test(place.line.text)) return removeRow(view);
    const content = contentOf(place.line, cell);
    return edge === "from" ? head <= content.from : head >= content.to;
  };
}

/** Up and Down keep to a column. The editor's own guess goes astray among cells that sit side by side. */
export function stepRow(step: 1 | -1): Command {
  return (view) => {
    const { doc, selection } = view.state;
    const line = doc.lineAt(selection.main.head);
    const place = placeInTable(view.state);
    const number = line.number + step * (place && line.number + step === place.first + 1 ? 2 : 1);
    if (!selection.main.empty || number < 1 || number > doc.lines) return false;
    const target = doc.line(number);
    const toRow = enclosing(view.state, target.to, "Table") !== undefined;
    if (
      !place &&
      (!toRow || doc.lineAt(view.moveVertically(selection.main, step > 0).head).number === line.number)
    )
      return false;
    const cell = toRow ? cellsOf(target)[place?.column ?? 0] : undefined;
    const anchor = cell ? contentOf(target, cell).to : target.from;
    view.dispatch({ selection: { anchor }, scrollIntoView: true, userEvent: "select" });
    return true;
  };
}

/** Home and End keep to the cell. */
export function toCellEdge(edge: "from" | "to", extend: boolean): Command {
  return (view) => {
    const place = placeInTable(view.state);
    const cell = place && cellsOf(place.line)[place.column];
    if (!place || !cell) return false;
    const head = contentOf(place.line, cell)[edge];
    view.dispatch({ selection: { anchor: extend ? view.state.selection.main.anchor : head, head } });
    return true;
  };
}

/** A pipe typed in a cell is text. After a row's last pipe, it is someone writing the table by hand. */
export const escapePipes = EditorView.inputHandler.of((view, from, to, text) => {
  const place = text === "|" ? placeInTable(view.state) : undefined;
  if (!place || to >= place.line.to || from <= place.line.from || place.line.number === place.first + 1)
    return false;
  view.dispatch({
    changes: { from, to, insert: "\\|" },
    selection: { anchor: from + 2 },
    userEvent: "input.type",
  });
  return true;
});
