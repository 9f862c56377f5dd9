import { useQuery } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffect, useMemo, useState } from "react";
import type { WatchedWorkspace } from "../../../../shared/studies/monitor.ts";
import { api } from "../../../api.ts";
import { IconButton } from "../../../ui/Button.tsx";
import { Loaded } from "../../../ui/Loaded.tsx";
import type { Authors } from "./authors.ts";
import { type Edit, replayOf } from "./history.ts";
import { Nothing } from "./parts.tsx";
import { Sheet } from "./Sheet.tsx";

/** A few edits play slowly enough to follow, and any number is through in about `wholeMs`. */
const PACE = { slowestMs: 400, fastestMs: 50, wholeMs: 30_000 };

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

const marked = (colour: string): CSSProperties => ({
  background: `color-mix(in srgb, ${colour} 22%, transparent)`,
  borderBottom: `2px solid ${colour}`,
});

interface Props {
  workspace: WatchedWorkspace;
  authors: Authors;
}

function Player({ edits, workspace, authors }: Props & { edits: Edit[] }): ReactNode {
  const total = edits.length;
  const [count, setCount] = useState(total);
  const [playing, setPlaying] = useState(false);
  const frameAfter = useMemo(() => replayOf(edits), [edits]);
  const frame = useMemo(() => frameAfter(count), [frameAfter, count]);
  const writers = useMemo(() => [...new Set(edits.map(({ author }) => author))], [edits]);
  const running = playing && count < total;

  useEffect(() => {
    if (!running) return;
    const pause = Math.min(PACE.slowestMs, Math.max(PACE.fastestMs, PACE.wholeMs / 3 / total));
    const step = Math.ceil((total * pause) / PACE.wholeMs);
    const timer = setInterval(() => setCount((before) => Math.min(total, before + step)), pause);
    return () => clearInterval(timer);
  }, [running, total]);

  function spansOf(fieldId: string | null): ReactNode {
    let end = 0;
    const spans = (frame.get(fieldId) ?? []).map(({ author, text }) => {
      const { name, colour } = authors(author);
      end += text.length;
      return (
        <span key={end - text.length} title={name} style={marked(colour)}>
          {text}
        </span>
      );
    });
    return spans.length > 0 && spans;
  }
  const last = edits[count - 1];
  const position = `${count.toLocaleString()} of ${total.toLocaleString()}`;
  const made = last && `${authors(last.author).name} at ${clock.format(new Date(last.timestamp))}`;
  return (
    <>
      <Sheet workspace={workspace}>{(field) => spansOf(field?.id ?? null)}</Sheet>
      <div className="flex flex-col gap-1.5 border-t px-3 py-2 text-xs">
        <ul aria-label="Authors" className="flex flex-wrap gap-2">
          {writers.map((id) => (
            <li key={id} className="px-1" style={marked(authors(id).colour)}>
              {authors(id).name}
            </li>
          ))}
        </ul>
        <div className="flex items-center gap-2">
          <IconButton
            icon={running ? Pause : Play}
            label={running ? "Pause" : "Play"}
            onClick={() => {
              if (count === total) setCount(0);
              setPlaying(!running);
            }}
          />
          <input
            type="range"
            aria-label="Edits"
            aria-valuetext={position}
            max={total}
            value={count}
            className="min-w-0 flex-1 accent-accent"
            onChange={({ target }) => {
              setPlaying(false);
              setCount(target.valueAsNumber);
            }}
          />
        </div>
        <p className="flex justify-between gap-2 text-muted tabular-nums">
          <span className="truncate">{made ?? "Before the first edit"}</span>
          <span className="shrink-0">{position}</span>
        </p>
      </div>
    </>
  );
}

/** How a workspace was written until now, from the same rows that an export gives. */
export function Replay({ studyId, ...subject }: Props & { studyId: string }): ReactNode {
  const { id, groupId, testRun } = subject.workspace;
  const query = useQuery({
    queryKey: ["study-replay", id],
    async queryFn({ signal }) {
      const input = { studyId, groupId, file: "workspace-edits", format: "json", includeTest: true } as const;
      const response = await api.fetch("GET /api/studies/{studyId}/export", input, { signal });
      const edits: Edit[] = await response.json();
      return edits.filter((edit) => edit.testRun === testRun);
    },
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(edits) =>
        edits.length > 0 ? (
          <Player edits={edits} {...subject} />
        ) : (
          <Nothing>Nothing has been written yet.</Nothing>
        )
      }
    </Loaded>
  );
}
