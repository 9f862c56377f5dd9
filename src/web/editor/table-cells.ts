import type { Line } from "@codemirror/state";
import type { Span } from "./preview/canvas.ts";

/** The cells of a table's row: the text between its unescaped pipes, padding included. */
export function cellsOf(line: Line): Span[] {
  const start = /^[\s>]*\|?/.exec(line.text)?.[0].length ?? 0;
  const cells: Span[] = [];
  let from = start;
  for (const match of line.text.matchAll(/\\.|\|/g)) {
    if (match[0] !== "|" || match.index < start) continue;
    cells.push({ from: line.from + from, to: line.from + match.index });
    from = match.index + 1;
  }
  if (line.text.slice(from).trim()) cells.push({ from: line.from + from, to: line.to });
  return cells;
}

/** A cell without its padding. In a blank cell, the place to type. */
export function contentOf(line: Line, cell: Span): Span {
  const text = line.text.slice(cell.from - line.from, cell.to - line.from);
  const padding = text.trim() ? text.length - text.trimStart().length : Math.min(1, text.length);
  return { from: cell.from + padding, to: cell.from + padding + text.trim().length };
}
