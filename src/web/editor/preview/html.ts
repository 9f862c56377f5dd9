import type { Construct } from "./canvas.ts";

const source: Construct[string] = (node, canvas) => canvas.style(node, "md-source");

/** HTML is never rendered: it stays text, set apart from the prose. */
export const html: Construct = { HTMLTag: source, HTMLBlock: source, Comment: source, CommentBlock: source };
