import { useMutation, useQuery } from "@tanstack/react-query";
import { Braces, FastForward } from "lucide-react";
import { type ReactNode, useState } from "react";
import { createClient } from "../../../../shared/client.ts";
import type { StudyDetails } from "../../../../shared/studies/configs.ts";
import { isRecord } from "../../../../shared/studies/state.ts";
import type { Json, State } from "../../../../shared/studies/study.ts";
import { Button, IconButton } from "../../../ui/Button.tsx";
import { toastError } from "../../../ui/toast.tsx";
import { liveKey } from "../useStudyEvents.ts";

function worded(value: Json): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (Array.isArray(value)) return value.map(worded).join(", ");
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${worded(inner)}`)
    .join(", ");
}

/** Each value under the dotted path that a `when` would name it by. */
const byPath = (state: State, above = ""): [string, string][] =>
  Object.entries(state).flatMap(([key, value]) =>
    isRecord(value) ? byPath(value, `${above}${key}.`) : [[above + key, worded(value)]],
  );

function StateList({ name, state }: { name: string; state: State }): ReactNode {
  const values = byPath(state);
  return (
    <section
      aria-label={name}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      tabIndex={0}
      className="max-h-40 overflow-y-auto border-b px-3 py-2 text-xs -outline-offset-2"
    >
      {values.length === 0 && <p className="text-muted">Nothing is in state yet.</p>}
      <dl className="grid grid-cols-[fit-content(50%)_1fr] gap-x-4 gap-y-1">
        {values.map(([path, value]) => (
          <div key={path} className="wrap-anywhere contents">
            <dt className="font-mono text-muted">{path}</dt>
            <dd>{value || <span className="text-muted">Blank</span>}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

/** One participant of a preview. It opens no socket of its own, which would count as their being present. */
export function Seat({
  name,
  study,
  token,
}: {
  name: string;
  study: StudyDetails;
  token: string;
}): ReactNode {
  const [showState, setShowState] = useState(false);
  const participant = createClient({ url: "", headers: { authorization: `Bearer ${token}` } });
  const { data: view, refetch } = useQuery({
    queryKey: liveKey(study.id, "seat", token),
    queryFn: () => participant("GET /api/participant/view"),
    gcTime: 0,
  });
  const skip = useMutation({
    mutationFn: (visit: number) =>
      participant("POST /api/participant/acts", { id: `skip-${Date.now()}`, visit, act: { type: "skip" } }),
    onSuccess: () => refetch(),
    onError: toastError,
  });
  return (
    <section aria-label={name} className="flex min-w-0 flex-col overflow-hidden rounded-lg border">
      <div className="flex h-10 shrink-0 items-center gap-2 border-b bg-sidebar pr-1.5 pl-3 text-xs">
        <h2 className="shrink-0 font-medium">{view?.group ? `Participant ${view.group.position}` : name}</h2>
        <p className="flex-1 truncate font-mono text-muted">{view?.test?.pageId}</p>
        {view?.ended && <span className="text-success">Completed</span>}
        {view?.test?.timed && !view.ended && (
          <Button size="sm" icon={FastForward} busy={skip.isPending} onClick={() => skip.mutate(view.visit)}>
            Skip wait
          </Button>
        )}
        <IconButton
          icon={Braces}
          label="Show state"
          aria-pressed={showState}
          onClick={() => setShowState(!showState)}
        />
      </div>
      {showState && <StateList name={`State of ${name}`} state={view?.test?.state ?? {}} />}
      <iframe title={name} src={`/s/${study.configId}#token=${token}`} className="w-full flex-1" />
    </section>
  );
}
