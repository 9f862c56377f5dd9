import type { SyntaxNode } from "@lezer/common";
import { type Canvas, type Construct, SyntaxHint } from "./canvas.ts";

const levelOf = (node: SyntaxNode): string => node.name.slice(-1);

function hashed(node: SyntaxNode, canvas: Canvas): void {
  const [open, close] = node.getChildren("HeaderMark");
  if (!open || !canvas.spaced(open)) return;
  const line = canvas.state.doc.lineAt(node.from);
  canvas.styleLines(node, `md-heading md-h${levelOf(node)}`);
  const hint = new SyntaxHint(canvas.touched(line) ? canvas.text(open) : "", "margin");
  canvas.hideThrough(open, canvas.lead(line).marker ?? hint);
  if (close) canvas.hint(close, line);
}

function underlined(node: SyntaxNode, canvas: Canvas): void {
  const underline = node.getChild("HeaderMark");
  // One dash under a paragraph is someone starting a list.
  if (!underline || canvas.text(underline).trim() === "-") return;
  const to = canvas.state.doc.lineAt(underline.from).from - 1;
  canvas.styleLines({ from: node.from, to }, `md-heading md-h${levelOf(node)}`);
  canvas.styleLines(underline, canvas.touched(node) ? "md-quiet" : "md-quiet md-unseen");
}

export const headings: Construct = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`ATXHeading${level}`, hashed])),
  SetextHeading1: underlined,
  SetextHeading2: underlined,
};
