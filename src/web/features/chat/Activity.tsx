import {
  Blocks,
  ChevronRight,
  CircleAlert,
  CirclePause,
  Eye,
  FilePlus,
  FolderInput,
  ListChecks,
  ListTree,
  type LucideIcon,
  MessagesSquare,
  Pencil,
  Search,
  Trash2,
  Undo2,
  Wrench,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ToolCall } from "../../../shared/conversations.ts";
import { cx } from "../../ui/cx.ts";
import { Spinner } from "../../ui/Spinner.tsx";
import { PageLink } from "../pages/navigation.tsx";
import { Markdown } from "./Markdown.tsx";

type Wording = [icon: LucideIcon, plain: string, doing: string, done: string];

const SEARCH: Wording = [Search, "search for", "Searching for", "Searched for"];
const EDIT: Wording = [Pencil, "edit", "Editing", "Edited"];
const listing = (what: string): Wording => [ListTree, `list ${what}`, `Listing ${what}`, `Listed ${what}`];

const WORDING: Record<string, Wording> = {
  read_page: [Eye, "read", "Reading", "Read"],
  list_pages: listing("pages"),
  list_drives: listing("drives"),
  list_trash: listing("the trash"),
  list_agents: listing("agents"),
  multi_drive_list_agents: listing("agents"),
  search: SEARCH,
  regex_search: SEARCH,
  glob_search: SEARCH,
  multi_drive_search: SEARCH,
  get_page: [Eye, "read", "Reading", "Read"],
  run_page: [Eye, "check the blocks of", "Checking the blocks of", "Checked the blocks of"],
  add_page_block: [Blocks, "add a block to", "Adding a block to", "Added a block to"],
  update_page_block: [Blocks, "change a block in", "Changing a block in", "Changed a block in"],
  delete_page_block: [Trash2, "remove a block from", "Removing a block from", "Removed a block from"],
  create_page: [FilePlus, "create", "Creating", "Created"],
  update_page: EDIT,
  replace_lines: EDIT,
  rename_page: [Pencil, "rename", "Renaming", "Renamed"],
  move_page: [FolderInput, "move", "Moving", "Moved"],
  restore: [Undo2, "restore", "Restoring", "Restored"],
  trash: [Trash2, "trash", "Trashing", "Trashed"],
  delete_page: [Trash2, "delete", "Deleting", "Deleted"],
  ask_agent: [MessagesSquare, "ask", "Asking", "Asked"],
};

export const toolLabel = (name: string): string =>
  name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** The first of these fields that holds text, in a tool's input or output. */
function textIn(value: unknown, ...names: string[]): string | undefined {
  const fields: Record<string, unknown> = Object(value);
  return names.map((name) => fields[name]).find((field) => typeof field === "string");
}

/** `update_task` adds a task as well as changing one, and its subject is the list. */
function taskWording(input: unknown): Wording {
  const title = textIn(input, "title");
  const task = title ? `“${title}”` : "a task";
  return textIn(input, "taskId")
    ? [ListChecks, `update ${task} in`, `Updating ${task} in`, `Updated ${task} in`]
    : [ListChecks, `add ${task} to`, `Adding ${task} to`, `Added ${task} to`];
}

function Subject({ call: { name, page, input } }: { call: ToolCall }): ReactNode {
  const words =
    textIn(input, "query", "searchQuery", "pattern") ??
    (page || name === "update_task" ? undefined : textIn(input, "title"));
  if (words) return `“${words}”`;
  if (!page) return textIn(input, "pageId") ? "a page" : textIn(input, "agentId") && "an agent";
  return (
    <>
      {name.startsWith("list_") && "in "}
      <PageLink pageId={page.id} className="font-medium hover:text-ink hover:underline">
        {page.title}
      </PageLink>
    </>
  );
}

interface Props {
  call: ToolCall;
  /** All the turn's calls, among which are those of an agent that this one consulted. */
  calls: ToolCall[];
  paused: boolean;
}

/** One quiet line for a tool call. A consultation unfolds under its line. */
export function Activity({ call, calls, paused }: Props): ReactNode {
  const { name, state, input, output, error } = call;
  const [unfolded, setUnfolded] = useState<boolean>();
  const spoken = name.replaceAll("_", " ");
  const [Icon, plain, doing, done] = (name === "update_task" ? taskWording(input) : WORDING[name]) ?? [
    Wrench,
    `use ${spoken}`,
    `Using ${spoken}`,
    `Used ${spoken}`,
  ];
  const verb = { running: paused ? `Waiting to ${plain}` : doing, done, error: `Did not ${plain}` }[state];
  const Mark = { running: paused ? CirclePause : Spinner, done: Icon, error: CircleAlert }[state];
  const question = name === "ask_agent" ? textIn(input, "question") : undefined;
  const answer = textIn(output, "answer");
  const foldable = Boolean(question || error);
  const open = unfolded ?? Boolean(question);
  return (
    <div className="text-[13px] text-muted">
      <div className="flex min-h-6 items-center gap-2">
        <Mark aria-hidden className="size-3.5!" />
        <span className="truncate">
          {verb} <Subject call={call} />
        </span>
        {foldable && (
          <button
            type="button"
            aria-label={question ? "Consultation" : "Reason"}
            aria-expanded={open}
            className="-ml-1 rounded p-1 hover:bg-hover"
            onClick={() => setUnfolded(!open)}
          >
            <ChevronRight aria-hidden className={cx("size-3.5!", open && "rotate-90")} />
          </button>
        )}
      </div>
      {foldable && open && (
        <blockquote className="wrap-anywhere my-1 ml-1.5 flex flex-col gap-1 border-l pl-3.5">
          {question && <p className="whitespace-pre-wrap italic">{question}</p>}
          {calls
            .filter(({ parentCallId }) => parentCallId === call.callId)
            .map((inner) => (
              <Activity key={inner.callId} call={inner} calls={calls} paused={paused} />
            ))}
          {answer && (
            <div className="text-ink">
              <Markdown text={answer} />
            </div>
          )}
          {error && <p className="line-clamp-6">{error}</p>}
        </blockquote>
      )}
    </div>
  );
}
