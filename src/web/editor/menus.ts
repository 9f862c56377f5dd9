import { autocompletion, type Completion, type CompletionSource } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { insertBlock, setBlock } from "./commands/blocks.ts";
import { inCode } from "./language.ts";

const TABLE = "| Name | Notes |\n| --- | --- |\n|  |  |";

/** A name, what to type for the same result, and the action. */
const BLOCKS: [string, string, (view: EditorView) => void][] = [
  ["Heading 1", "#", (view) => setBlock(view, "h1")],
  ["Heading 2", "##", (view) => setBlock(view, "h2")],
  ["Heading 3", "###", (view) => setBlock(view, "h3")],
  ["Bulleted list", "-", (view) => setBlock(view, "bullet")],
  ["Numbered list", "1.", (view) => setBlock(view, "numbered")],
  ["To-do list", "- [ ]", (view) => setBlock(view, "task")],
  ["Quote", ">", (view) => setBlock(view, "quote")],
  ["Code block", "```", (view) => insertBlock(view, "```\n\n```", 4)],
  ["Table", "", (view) => insertBlock(view, TABLE, 2, 6)],
  ["Divider", "---", (view) => insertBlock(view, "---\n", 4)],
  ["Plain text", "", (view) => setBlock(view, "text")],
];

const blockOptions = BLOCKS.map(
  ([label, detail, run], index): Completion => ({
    label,
    detail,
    boost: -index,
    apply(view, _, from, to) {
      view.dispatch({ changes: { from: from - 1, to }, userEvent: "delete" });
      run(view);
    },
  }),
);

const slashMenu: CompletionSource = (context) => {
  const typed = context.matchBefore(/(?<=^|\s)\/(?:\w[\w-]*(?: \w*)?)?/);
  if (!typed || inCode(context.state, context.pos)) return null;
  return { from: typed.from + 1, options: blockOptions };
};

/** `/` offers blocks. */
export const menus: Extension = autocompletion({
  override: [slashMenu],
  icons: false,
  activateOnTypingDelay: 30,
  interactionDelay: 0,
  optionClass: ({ type }) => (type === "notice" ? "md-notice" : ""),
});
