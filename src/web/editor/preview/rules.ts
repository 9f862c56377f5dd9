import type { Construct } from "./canvas.ts";

export const rules: Construct = {
  HorizontalRule: (node, canvas) =>
    canvas.styleLines(node, canvas.touched(node) ? "md-quiet md-rule-source" : "md-rule md-unseen"),
};
