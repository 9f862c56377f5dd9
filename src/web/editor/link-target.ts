import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode, Tree } from "@lezer/common";
import { enclosing } from "./language.ts";
import type { Span } from "./preview/canvas.ts";

/** A link or image as written in the document. */
export interface Link extends Span {
  label: Span;
  url: string;
  image: boolean;
}

const definitionsByTree = new WeakMap<Tree, Map<string, string>>();

function address(state: EditorState, node: SyntaxNode): string {
  return state
    .sliceDoc(node.from, node.to)
    .replace(/^<(.*)>$/, "$1")
    .replace(/\\([()])/g, "$1");
}

/** The address that a `[name]: address` line gives. */
function definition(state: EditorState, name: string): string | undefined {
  const tree = syntaxTree(state);
  let definitions = definitionsByTree.get(tree);
  if (!definitions) {
    definitions = new Map();
    for (const node of tree.topNode.getChildren("LinkReference")) {
      const [label, url] = [node.getChild("LinkLabel"), node.getChild("URL")];
      if (label && url)
        definitions.set(state.sliceDoc(label.from + 1, label.to - 1).toLowerCase(), address(state, url));
    }
    definitionsByTree.set(tree, definitions);
  }
  return definitions.get(name.toLowerCase());
}

/** Reads a Link, Image or URL node. Brackets that name no address are not a link. */
export function readLink(state: EditorState, node: SyntaxNode): Link | undefined {
  const { from, to } = node;
  if (node.name === "URL") {
    const text = address(state, node);
    const scheme = /^[a-z][\w+-]*:/i.test(text) ? "" : text.startsWith("www.") ? "https://" : "mailto:";
    return { from, to, label: { from, to }, url: scheme + text, image: false };
  }
  const [open, close, parenthesis] = node.getChildren("LinkMark");
  if (!open || !close) return undefined;
  const label = { from: open.to, to: close.from };
  const written = node.getChildren("URL").find((url) => url.from > close.from);
  const name = state.sliceDoc(close.to + 1, to - 1) || state.sliceDoc(label.from, label.to);
  const url = parenthesis ? written && address(state, written) : definition(state, name);
  return url ? { from, to, label, url, image: node.name === "Image" } : undefined;
}

export function linkAt(state: EditorState, pos: number): Link | undefined {
  const node = enclosing(state, pos, "Link", "Image") ?? enclosing(state, pos, "URL");
  return node && node.parent?.name !== "LinkReference" ? readLink(state, node) : undefined;
}

/** Makes a title or file name safe between a link's brackets. */
export function escapeLabel(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\[\]*_`<|~]/g, "\\$&");
}

/** Makes an address safe between a link's parentheses. */
export function escapeUrl(url: string): string {
  return url.replace(/[\s<>|]/g, encodeURIComponent).replace(/[()]/g, "\\$&");
}
