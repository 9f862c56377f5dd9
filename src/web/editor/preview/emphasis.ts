import type { Construct } from "./canvas.ts";

/** Draws text that stands between a pair of marks. */
export function wrapped(className: string): Construct[string] {
  return (node, canvas) => {
    const { firstChild: open, lastChild: close } = node;
    if (!open || !close) return;
    canvas.style({ from: open.to, to: close.from }, className);
    canvas.hint(open, node);
    canvas.hint(close, node);
  };
}

export const emphasis: Construct = {
  Emphasis: wrapped("md-italic"),
  StrongEmphasis: wrapped("md-bold"),
  Strikethrough: wrapped("md-strike"),
  Escape: (node, canvas) => canvas.hint({ from: node.from, to: node.from + 1 }, node),
};
