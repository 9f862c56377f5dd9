import type { Line } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import { cellsOf, contentOf } from "../table-cells.ts";
import type { Canvas, Construct } from "./canvas.ts";

const SAMPLED_ROWS = 30;

/** Each column's share of the width, in steps, so that typing seldom moves a border. */
function columnWidths(canvas: Canvas, header: Line, last: number): string[] {
  const longest = cellsOf(header).map(() => 8);
  for (let number = header.number; number <= Math.min(last, header.number + SAMPLED_ROWS); number++) {
    if (number === header.number + 1) continue;
    const line = canvas.state.doc.line(number);
    cellsOf(line).forEach((cell, column) => {
      const shown = canvas.text(cell).replace(/\]\(.*?\)/g, "");
      if (column < longest.length) longest[column] = Math.max(longest[column] ?? 0, shown.trim().length);
    });
  }
  const least = `min(5.5rem, ${Math.floor(80 / longest.length)}%)`;
  // Text wraps, so its width grows as the root of its length.
  return longest.map((length) => `minmax(${least}, ${Math.ceil(Math.sqrt(length) / 4)}fr)`);
}

function alignment(rule: string): string {
  if (!rule.endsWith(":")) return "start";
  return rule.startsWith(":") ? "center" : "end";
}

/** Each row stays an editable line, laid out as a grid, so the caret and remote edits need nothing special. */
export const tables: Construct = {
  Table(node, canvas) {
    const { doc } = canvas.state;
    const header = doc.lineAt(node.from);
    const rule = doc.line(header.number + 1);
    const widths = columnWidths(canvas, header, doc.lineAt(node.to).number);
    const alignments = cellsOf(rule).map((cell) => alignment(canvas.text(cell).trim()));
    for (const line of canvas.lines(node)) {
      if (line.number === rule.number) {
        canvas.styleLines(line, canvas.touched(line) ? "md-quiet" : "md-folded");
        continue;
      }
      const cells = cellsOf(line);
      if (cells.length === 0) continue;
      canvas.styleLines(line, line.number === header.number ? "md-row md-header-row" : "md-row", {
        style: `grid-template-columns: ${widths.join(" ")}`,
      });
      let shownTo = line.from;
      cells.forEach((cell, column) => {
        if (cell.from === cell.to) return;
        const style = `grid-column: ${column + 1}; text-align: ${alignments[column] ?? "start"}`;
        canvas.boxes.push(
          Decoration.mark({ class: "md-cell", attributes: { style } }).range(cell.from, cell.to),
        );
        canvas.replace({ from: shownTo, to: cell.from });
        const content = contentOf(line, cell);
        canvas.style({ from: cell.from, to: content.from }, "md-padding");
        canvas.style({ from: content.to + 1, to: cell.to }, "md-padding");
        shownTo = cell.to;
      });
      canvas.replace({ from: shownTo, to: line.to });
    }
  },
};
