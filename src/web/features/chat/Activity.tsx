import {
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
import { type Action, subjectOf, textIn, wordingOf } from "../../../shared/tool-wording.ts";
import { cx } from "../../ui/cx.ts";
import { Spinner } from "../../ui/Spinner.tsx";
import { PageLink } from "../pages/navigation.tsx";
import { Markdown } from "./Markdown.tsx";

const ICONS: Record<Action, LucideIcon> = {
  read: Eye,
  list: ListTree,
  search: Search,
  create: FilePlus,
  edit: Pencil,
  move: FolderInput,
  restore: Undo2,
  trash: Trash2,
  ask: MessagesSquare,
  check: ListChecks,
  use: Wrench,
};

export const toolLabel = (name: string): string =>
  name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

function Subject({ call }: { call: ToolCall }): ReactNode {
  const { name, page } = call;
  const words = subjectOf(call);
  if (words || !page) return words;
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
  const [action, plain, doing, done] = wordingOf(name, input);
  const verb = { running: paused ? `Waiting to ${plain}` : doing, done, error: `Did not ${plain}` }[state];
  const Mark = { running: paused ? CirclePause : Spinner, done: ICONS[action], error: CircleAlert }[state];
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
