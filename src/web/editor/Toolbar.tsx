import type { EditorState } from "@codemirror/state";
import type { Command, EditorView } from "@codemirror/view";
import {
  BetweenHorizontalStart,
  BetweenVerticalStart,
  Bold,
  Code,
  Heading1,
  Heading2,
  Italic,
  Link,
  List,
  ListTodo,
  type LucideIcon,
  Strikethrough,
  TextQuote,
} from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../ui/Button.tsx";
import { type BlockStyle, blockStyleAt, toggleBlock } from "./commands/blocks.ts";
import { hasStyle, type InlineStyle, toggleStyle } from "./commands/inline.ts";
import { addRow, changeColumn, removeRow } from "./commands/tables.ts";
import { LinkCard, LinkForm } from "./LinkControls.tsx";
import { editLink, toolbarMode } from "./toolbar-state.ts";

const MOD = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl+";

const INLINE: [InlineStyle, string, LucideIcon, string][] = [
  ["bold", "Bold", Bold, "B"],
  ["italic", "Italic", Italic, "I"],
  ["strike", "Strikethrough", Strikethrough, "Shift+X"],
  ["code", "Code", Code, "E"],
];
const BLOCKS: [BlockStyle, string, LucideIcon][] = [
  ["h1", "Heading 1", Heading1],
  ["h2", "Heading 2", Heading2],
  ["bullet", "Bulleted list", List],
  ["task", "To-do list", ListTodo],
  ["quote", "Quote", TextQuote],
];
const TABLE: [string, Command, LucideIcon?][] = [
  ["Add row", addRow, BetweenHorizontalStart],
  ["Add column", changeColumn("add"), BetweenVerticalStart],
  ["Delete row", removeRow],
  ["Delete column", changeColumn("remove")],
];

export interface ToolbarProps {
  view: EditorView;
  state: EditorState;
}

function Formats({ view, state }: ToolbarProps): ReactNode {
  const block = blockStyleAt(state, state.selection.main.from);
  return (
    <>
      {INLINE.map(([style, label, icon, key]) => (
        <IconButton
          key={style}
          icon={icon}
          label={label}
          shortcut={MOD + key}
          aria-pressed={hasStyle(state, style)}
          onClick={() => toggleStyle(style)(view)}
        />
      ))}
      <IconButton icon={Link} label="Link" shortcut={`${MOD}K`} onClick={() => editLink(view)} />
      <span className="mx-1 h-4 border-l" />
      {BLOCKS.map(([style, label, icon]) => (
        <IconButton
          key={style}
          icon={icon}
          label={label}
          aria-pressed={block === style}
          onClick={() => toggleBlock(style)(view)}
        />
      ))}
    </>
  );
}

/** The controls that float by the selection. */
export function Toolbar({ view, state }: ToolbarProps): ReactNode {
  const mode = toolbarMode(state);
  if (!mode) return null;
  if (mode === "link-form") return <LinkForm view={view} state={state} />;
  return (
    <div
      role="toolbar"
      aria-label="Formatting"
      className="floating flex max-w-[92vw] flex-wrap items-center gap-0.5 p-1 text-sm"
      onMouseDown={(event) => event.preventDefault()}
    >
      {mode === "format" && <Formats view={view} state={state} />}
      {mode === "link" && <LinkCard view={view} state={state} />}
      {mode === "table" &&
        TABLE.map(([label, run, icon]) => (
          <Button key={label} variant="ghost" size="sm" icon={icon} onClick={() => run(view)}>
            {label}
          </Button>
        ))}
    </div>
  );
}
