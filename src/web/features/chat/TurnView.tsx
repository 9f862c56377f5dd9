import { CircleAlert, EyeOff, Lock } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Sender, Turn } from "../../../shared/conversations.ts";
import { statusLine } from "../../../shared/tool-wording.ts";
import { isOpen } from "../../../shared/turns.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { toastError } from "../../ui/toast.tsx";
import { Activity } from "./Activity.tsx";
import { Changes } from "./Changes.tsx";
import { Checklist } from "./Checklist.tsx";
import { ConfirmCard } from "./ConfirmCard.tsx";
import { FileStrip } from "./FileStrip.tsx";
import { Markdown } from "./Markdown.tsx";
import { Question, Said } from "./Said.tsx";
import { Sources, TurnFooter } from "./TurnFooter.tsx";

const NOTICE = "wrap-anywhere flex gap-2 rounded-lg px-3 py-2 text-[13px] *:first:mt-0.5";

export function stopRun(runId: string): void {
  api("POST /api/runs/{runId}/stop", { runId }).catch(toastError);
}

/** What an open turn is waiting for, unless its text, a tool line or its card already shows it. */
function waitingFor({ state, status, parts, confirm, question }: Turn): string | undefined {
  if (state === "queued") return "Waiting for its turn";
  if (state === "paused") return confirm ? undefined : `Waiting for ${question.sender.name} to confirm`;
  if (state !== "running") return undefined;
  const calls = parts.filter((part) => part.type === "tool").filter((call) => call.state === "running");
  if (calls.some((call) => statusLine(call) === status)) return undefined;
  return status ?? (parts.at(-1)?.type === "text" || calls.length > 0 ? undefined : "Thinking");
}

function Parts({ turn: { parts, state } }: { turn: Turn }): ReactNode {
  const calls = parts.filter((part) => part.type === "tool");
  if (parts.length === 0) return null;
  return (
    <div className="[&>.answer:not(:first-child)]:mt-1.5 [&>.answer:not(:last-child)]:mb-1.5">
      {parts.map((part, index) =>
        part.type === "text" ? (
          <Markdown key={index} text={part.text} />
        ) : part.type === "files" ? (
          <FileStrip key={index} strip={part} />
        ) : (
          !part.parentCallId && (
            <Activity key={part.callId} call={part} calls={calls} paused={state === "paused"} />
          )
        ),
      )}
    </div>
  );
}

interface Props {
  turn: Turn;
  agent: Sender;
  /** Whether the reader may stop and undo. */
  canAct: boolean;
  /** Present if the turn can be asked again. */
  onRetried?: () => void;
}

/** A person's message and the agent's work on it. It is drawn again only when its own turn changes. */
export const TurnView = memo(function TurnView({ turn, agent, canAct, onRetried }: Props): ReactNode {
  const { runId, state, answer, confirm, error } = turn;
  const open = isOpen(state);
  const waiting = waitingFor(turn);
  return (
    <div aria-busy={state === "running"} data-turn={state} className="flex flex-col gap-4">
      <Question message={turn.question} />
      <Said sender={answer?.sender ?? agent} at={answer?.createdAt}>
        <Parts turn={turn} />
        {turn.build && <Checklist build={turn.build} state={state} />}
        {turn.hidden && (
          <p className={`${NOTICE} border border-dashed text-muted`}>
            <EyeOff aria-hidden /> This answer is hidden, because it used pages that you cannot open.
          </p>
        )}
        {turn.notes.length > 0 && (
          <p className={`${NOTICE} bg-subtle text-muted`}>
            <Lock aria-hidden />
            <span>
              <span className="font-medium text-ink">Only you see this.</span>{" "}
              {[...new Set(turn.notes)].join(" ")}
            </span>
          </p>
        )}
        {confirm && <ConfirmCard key={confirm.confirmId} runId={runId} confirm={confirm} />}
        {waiting && (
          <div className="flex min-h-6 items-center gap-2 text-[13px] text-muted">
            <span className="mx-1 size-1.5 shrink-0 rounded-full bg-accent motion-safe:animate-pulse" />
            {waiting}
            {canAct && state !== "running" && (
              <Button variant="ghost" size="sm" className="h-6! animate-late" onClick={() => stopRun(runId)}>
                Cancel
              </Button>
            )}
          </div>
        )}
        {error && (
          <p className={`${NOTICE} bg-danger-soft text-danger`}>
            <CircleAlert aria-hidden /> {error.message}
          </p>
        )}
        {state === "completed" && !turn.hidden && turn.parts.length === 0 && (
          <p className="text-muted">The model gave no answer.</p>
        )}
        {answer?.sources && answer.sources.length > 0 && <Sources pages={answer.sources} />}
        {turn.changes.length > 0 && <Changes turn={turn} canUndo={canAct && !open} />}
        {!open && <TurnFooter turn={turn} onRetried={onRetried} />}
      </Said>
    </div>
  );
});
