import {
  autocompletion,
  type Completion,
  type CompletionSource,
  startCompletion,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { BLOCKS as LIVE_BLOCKS } from "../../shared/blocks/grammar.ts";
import type { Block } from "../../shared/blocks/types.ts";
import { pageUrl } from "../../shared/links.ts";
import { api } from "../api.ts";
import { withBlocks } from "./blocks/load.ts";
import { insertBlock, setBlock } from "./commands/blocks.ts";
import { inCode } from "./language.ts";
import { escapeLabel } from "./link-target.ts";
import { chooseFiles } from "./uploads.ts";

const TABLE = "| Name | Notes |\n| --- | --- |\n|  |  |";

function startPageLink(view: EditorView): void {
  view.dispatch(view.state.replaceSelection("[["));
  startCompletion(view);
}

/** A name, what to type for the same result, the action, and another word that finds it. */
type Entry = [string, string, (view: EditorView) => void, string?];

const live = (type: Block["type"]): Entry => [
  LIVE_BLOCKS[type].label,
  "",
  (view) => withBlocks(({ addBlock }) => addBlock(view, type)),
  type,
];

const BLOCKS: Entry[] = [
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
  ["Image or file", "", chooseFiles],
  ["Link to page", "[[", startPageLink],
  ...(["query", "graph", "note", "media", "embed", "ui"] as const).map(live),
  ["Plain text", "", (view) => setBlock(view, "text")],
];

const blockOptions = BLOCKS.map(
  ([label, detail, run, also], index): Completion => ({
    ...(also ? { label: `${label} ${also}`, displayLabel: label } : { label }),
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

const pageMenu: CompletionSource = async (context) => {
  const typed = context.matchBefore(/\[\[[^[\]]*/);
  if (!typed || inCode(context.state, context.pos)) return null;
  const notice = (label: string): Completion[] => [{ label, type: "notice", apply: () => {} }];
  const search = async (q: string): Promise<Completion[]> => {
    const { items } = await api("GET /api/search", { q, limit: 8 });
    if (items.length === 0) return notice("No page matches");
    return items.map(({ id, title, path }) => ({
      label: title,
      detail: path.slice(0, Math.max(0, path.length - title.length - 1)),
      apply: `[${escapeLabel(title)}](${pageUrl(id)})`,
    }));
  };
  const query = typed.text.slice(2).trim();
  const options = query
    ? await search(query).catch(() => notice("Pages cannot be searched just now"))
    : notice("Type to find a page");
  return { from: typed.from, options, filter: false };
};

/** `/` offers blocks, and `[[` offers pages. */
export const menus: Extension = autocompletion({
  override: [slashMenu, pageMenu],
  icons: false,
  activateOnTypingDelay: 30,
  interactionDelay: 0,
  optionClass: ({ type }) => (type === "notice" ? "md-notice" : ""),
});
