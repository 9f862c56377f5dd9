import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { PanelChat } from "../../../shared/panel.ts";
import { viewOf } from "../../../shared/turns.ts";
import { Spinner } from "../../ui/Spinner.tsx";

const MARKS = {
  Working: <Spinner className="size-3.5!" />,
  "Needs confirmation": <TriangleAlert className="size-3.5! text-warning" />,
  Done: <CircleCheck className="size-3.5! text-success" />,
  Failed: <CircleAlert className="size-3.5! text-danger" />,
};

/** What its owner has yet to see of a conversation. */
export function standingOf({ turn, uiState }: PanelChat): keyof typeof MARKS | undefined {
  if (turn?.state === "paused") return "Needs confirmation";
  if (turn?.state === "queued" || turn?.state === "running") return "Working";
  if (!turn || turn.state === "stopped" || viewOf(uiState).seen === turn.runId) return undefined;
  return turn.state === "failed" ? "Failed" : "Done";
}

export function Standing({ chat }: { chat: PanelChat }): ReactNode {
  const standing = standingOf(chat);
  return (
    standing && (
      <span role="img" aria-label={standing} title={standing} className="flex">
        {MARKS[standing]}
      </span>
    )
  );
}
