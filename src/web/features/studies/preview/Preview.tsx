import { useQuery } from "@tanstack/react-query";
import { CircleX, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "../../../../shared/transfer.ts";
import { api } from "../../../api.ts";
import { Button } from "../../../ui/Button.tsx";
import { cx } from "../../../ui/cx.ts";
import { Select } from "../../../ui/Field.tsx";
import { EmptyState, ErrorState, LoadingState } from "../../../ui/states.tsx";
import type { ViewProps } from "../tabs.ts";
import type { Draft } from "../useDraft.ts";
import { useStudyEvents } from "../useStudyEvents.ts";
import { Seat } from "./Seat.tsx";

const COUNTS = [1, 2, 3, 4];
const COLUMNS = [
  "",
  "@xl:grid-cols-2",
  "@xl:grid-cols-2 @4xl:grid-cols-3",
  "@xl:grid-cols-2 @7xl:grid-cols-4",
];
const SHOWN_ERRORS = 10;

function Errors({ draft }: { draft: Draft }): ReactNode {
  const errors = draft.problems.filter(({ severity }) => severity === "error").slice(0, SHOWN_ERRORS);
  return (
    <EmptyState icon={CircleX} title={`Fix ${counted(draft.errors, "error")} to preview`}>
      <ul className="flex flex-col gap-1.5 text-left">
        {errors.map(({ from, line, message }) => (
          <li key={`${from} ${message}`} className="flex gap-3">
            <span className="w-16 shrink-0 text-muted tabular-nums">Line {line}</span>
            <span className="wrap-anywhere">{message}</span>
          </li>
        ))}
      </ul>
    </EmptyState>
  );
}

/** Several participants side by side, in a test run of the page's present text. */
export default function Preview({ page, study, live, draft, active }: ViewProps): ReactNode {
  const { session } = live;
  const { unsaved } = session.status.use();
  const [chosen, setChosen] = useState<number>();
  const [restarts, setRestarts] = useState(0);
  const wanted = chosen ?? Math.min(draft.groupSize, COUNTS.length);
  const { data: run, error } = useQuery({
    queryKey: ["study-preview", page.id, restarts],
    async queryFn() {
      const input = { studyId: page.id, kind: "preview", participants: wanted } as const;
      return { text: draft.text, ...(await api("POST /api/studies/{studyId}/test-runs", input)) };
    },
    // The server runs the text that it has, so it must have all of it, and lint must have seen all of it.
    enabled: active && !unsaved && draft.errors === 0 && draft.text === session.text.toString(),
    staleTime: "static",
    gcTime: 0,
  });
  useStudyEvents(active && run ? page.id : null);
  const count = run?.tokens.length ?? wanted;
  const isStale = run !== undefined && run.text !== draft.text;
  const restart = (): void => setRestarts(restarts + 1);

  return (
    <>
      {draft.errors > 0 && <Errors draft={draft} />}
      <div hidden={draft.errors > 0} className="flex flex-1 flex-col gap-3 px-4 py-3 md:px-6">
        <div className="flex flex-wrap items-center gap-2">
          <Select
            aria-label="Participants"
            value={count}
            onChange={({ target }) => {
              setChosen(Number(target.value));
              restart();
            }}
          >
            {COUNTS.map((each) => (
              <option key={each} value={each}>
                {counted(each, "participant")}
              </option>
            ))}
          </Select>
          <Button icon={RotateCcw} variant={isStale ? "primary" : "secondary"} onClick={restart}>
            Restart
          </Button>
          <p role="status" className={cx("text-xs", isStale ? "text-warning" : "text-muted")}>
            {isStale
              ? "The study has changed. Restart to see it as it is now."
              : count < draft.groupSize
                ? `A group needs ${draft.groupSize} participants, so none will form.`
                : "Nothing here goes into your data. Agents answer for real."}
          </p>
        </div>
        {run && study ? (
          <div
            className={cx("grid flex-1 auto-rows-[minmax(30rem,1fr)] grid-cols-1 gap-3", COLUMNS[count - 1])}
          >
            {run.tokens.map((token, index) => (
              <Seat key={token} name={`Window ${index + 1}`} study={study} token={token} />
            ))}
          </div>
        ) : error ? (
          <ErrorState title="The preview did not start" error={error} onRetry={restart} />
        ) : (
          <LoadingState label="Starting the preview" />
        )}
      </div>
    </>
  );
}
