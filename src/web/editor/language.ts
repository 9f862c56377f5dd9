import { markdown, markdownLanguage } from "@codemirror/lang-markdown";
import {
  LanguageDescription,
  LanguageSupport,
  StreamLanguage,
  syntaxHighlighting,
  syntaxTree,
} from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { codeColors } from "./code-colors.ts";

const codeLanguages = [
  LanguageDescription.of({
    name: "javascript",
    alias: ["js", "jsx", "mjs", "ts", "tsx", "typescript", "json", "jsonc"],
    load: async () =>
      (await import("@codemirror/lang-javascript")).javascript({ jsx: true, typescript: true }),
  }),
  LanguageDescription.of({
    name: "python",
    alias: ["py"],
    load: async () => (await import("@codemirror/lang-python")).python(),
  }),
  LanguageDescription.of({
    name: "yaml",
    alias: ["yml", "block"],
    load: async () => (await import("@codemirror/lang-yaml")).yaml(),
  }),
  LanguageDescription.of({
    name: "shell",
    alias: ["sh", "bash", "zsh"],
    load: async () =>
      new LanguageSupport(StreamLanguage.define((await import("@codemirror/legacy-modes/mode/shell")).shell)),
  }),
];

/** GitHub-flavoured Markdown, with colours inside fenced code. */
export const language: Extension = [
  markdown({
    base: markdownLanguage,
    extensions: { remove: ["Subscript", "Superscript", "Emoji"] },
    codeLanguages,
    addKeymap: false,
    completeHTMLTags: false,
  }),
  syntaxHighlighting(codeColors),
];

/** The innermost node with one of these names that touches the position. */
export function enclosing(state: EditorState, pos: number, ...names: string[]): SyntaxNode | undefined {
  for (const side of [-1, 1] as const) {
    let node: SyntaxNode | null = syntaxTree(state).resolve(pos, side);
    for (; node; node = node.parent) if (names.includes(node.name)) return node;
  }
  return undefined;
}

export function inCodeBlock(state: EditorState, pos: number): boolean {
  return enclosing(state, pos, "FencedCode", "CodeBlock") !== undefined;
}

/** Whether text typed here would be code, in a block or between backticks. */
export function inCode(state: EditorState, pos: number): boolean {
  const span = enclosing(state, pos, "InlineCode");
  return inCodeBlock(state, pos) || (span !== undefined && span.from < pos && pos < span.to);
}
