import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Check, CircleAlert, CircleMinus, History, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Automation, AutomationRun } from "../../../shared/automations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { toast, toastError } from "../../ui/toast.tsx";
import { Markdown } from "../chat/Markdown.tsx";
import { libraryQuery } from "../library/queries.ts";
import { PageLink } from "../pages/navigation.tsx";
import { refreshFiles } from "../pages/refresh.ts";

const STEP = 20;
const DONE = { tag: "Tagged", move: "Moved", ask: "Answered" };
const STATES = {
  waiting: { label: "Waiting for the agent", icon: Spinner, tone: "text-muted" },
  done: { label: undefined, icon: Check, tone: "text-success" },
  skipped: { label: "Skipped", icon: CircleMinus, tone: "text-muted" },
  failed: { label: "Failed", icon: CircleAlert, tone: "text-danger" },
};

function Answer({
  turn,
  bucketId,
}: {
  turn: NonNullable<AutomationRun["turn"]>;
  bucketId: string;
}): ReactNode {
  const { runId, answer, error, needsApproval, canUndo } = turn;
  const undo = useMutation({
    mutationFn: () => api("POST /api/runs/{runId}/undo", { runId }),
    onSuccess({ skipped }) {
      toast(skipped[0] ? `Partly undone. ${skipped[0].reason}` : "The agent's changes were undone");
      refreshFiles(bucketId);
    },
    onError: toastError,
  });
  return (
    <div className="mt-1.5 flex flex-col items-start gap-1.5 empty:hidden">
      {answer && <Markdown text={answer} />}
      {error && <p className="text-danger text-xs">{error}</p>}
      {needsApproval.map((question) => (
        <p key={question} className="rounded-md bg-warning-soft px-2 py-1 text-xs">
          Nobody was there to answer: {question}
        </p>
      ))}
      {canUndo && (
        <Button size="sm" icon={Undo2} busy={undo.isPending} onClick={() => undo.mutate()}>
          Undo its changes
        </Button>
      )}
    </div>
  );
}

export function RunLog({
  automation: { id: automationId, bucketId },
}: {
  automation: Automation;
}): ReactNode {
  const [limit, setLimit] = useState(STEP);
  const log = useQuery({
    ...libraryQuery(bucketId, ["automation runs", automationId, limit], () =>
      api("GET /api/automations/{automationId}/runs", { automationId, limit }),
    ),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={log}>
      {({ items, nextCursor }) =>
        items.length === 0 ? (
          <EmptyState
            icon={History}
            title="No runs yet"
            description="Each new file that matches is listed here."
          />
        ) : (
          <>
            <ul aria-label="Runs" className="divide-y">
              {items.map(({ id, at, file, type, state, reason, turn }) => {
                const { label = DONE[type], icon: Icon, tone } = STATES[state];
                return (
                  <li key={id} className="flex gap-2 px-3 py-2">
                    <Icon className={cx("mt-0.5 shrink-0", tone)} />
                    <div className="wrap-anywhere min-w-0 flex-1">
                      <PageLink pageId={file.id} className="font-medium hover:underline">
                        {file.title}
                      </PageLink>{" "}
                      <span className="text-muted">{[label, reason].filter(Boolean).join(". ")}</span>
                      {turn && state !== "waiting" && <Answer turn={turn} bucketId={bucketId} />}
                    </div>
                    <span className="shrink-0 pt-0.5 text-muted text-xs">
                      <RelativeTime at={at} />
                    </span>
                  </li>
                );
              })}
            </ul>
            {nextCursor && limit < LIMITS.listItems && (
              <Button variant="ghost" size="sm" className="m-1" onClick={() => setLimit(limit + STEP)}>
                Show older
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}
