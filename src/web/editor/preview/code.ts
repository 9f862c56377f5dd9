import type { Construct } from "./canvas.ts";
import { wrapped } from "./emphasis.ts";

const LITERAL = { spellcheck: "false" };

export const code: Construct = {
  InlineCode: wrapped("md-code"),
  CodeBlock: (node, canvas) => canvas.styleLines(node, "md-code-line", LITERAL),
  FencedCode(node, canvas) {
    const [open, close] = node.getChildren("CodeMark");
    if (!open) return;
    canvas.styleLines(node, "md-code-line", LITERAL);
    canvas.styleLines(open, "md-fence md-fence-open");
    if (close) canvas.styleLines(close, "md-fence md-fence-close");
    if (canvas.touched(node)) return;
    canvas.style(open, "md-unseen");
    if (close) canvas.style(close, "md-unseen");
  },
};
