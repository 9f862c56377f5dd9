import type { Construct } from "./canvas.ts";

const INDENT_REM = 1.125;

export const quotes: Construct = {
  Blockquote(node, canvas) {
    for (const line of canvas.lines(node)) {
      const lead = canvas.lead(line);
      lead.bars.push(lead.indent);
      lead.indent += INDENT_REM;
    }
  },
  QuoteMark: (node, canvas) => canvas.hideThrough(node),
};
