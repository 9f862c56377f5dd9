import { Check, CircleAlert, Clock, Pause, Play, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../ui/Button.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { formatSize } from "../library/format.ts";
import { pause, remove, resume, type Transfer } from "./queue.ts";

const MARKS: Record<Transfer["state"], ReactNode> = {
  waiting: <Clock role="img" aria-label="Waiting" className="text-muted" />,
  sending: <Spinner />,
  paused: <Pause role="img" aria-label="Paused" className="text-muted" />,
  failed: <CircleAlert role="img" aria-label="Failed" className="text-danger" />,
  done: <Check role="img" aria-label="Uploaded" className="text-success" />,
};

const PAUSE = { icon: Pause, label: "Pause", act: pause };
const ACTIONS = {
  waiting: PAUSE,
  sending: PAUSE,
  paused: { icon: Play, label: "Resume", act: resume },
  failed: { icon: RotateCw, label: "Retry", act: resume },
  done: undefined,
};

export function TransferRow({ transfer }: { transfer: Transfer }): ReactNode {
  const { file, state, sent, error } = transfer;
  const folders = file.path.split("/");
  const name = folders.pop();
  const amount =
    sent > 0 && state !== "done" ? `${formatSize(sent)} of ${formatSize(file.size)}` : formatSize(file.size);
  const action = ACTIONS[state];
  return (
    <div className="flex min-h-12 items-center gap-2.5 py-1.5 pr-2 pl-3">
      {MARKS[state]}
      <div className="min-w-0 flex-1">
        <p className="truncate" title={file.path}>
          {name}
        </p>
        {error ? (
          <p className="wrap-anywhere text-danger text-xs">{error}</p>
        ) : (
          <p className="truncate text-muted text-xs tabular-nums">
            {amount}
            {folders.length > 0 && ` · ${folders.join(" / ")}`}
          </p>
        )}
      </div>
      {action && (
        <div className="flex gap-0.5">
          <IconButton icon={action.icon} label={action.label} onClick={() => action.act([transfer])} />
          <IconButton icon={X} label="Cancel" onClick={() => remove([transfer])} />
        </div>
      )}
    </div>
  );
}
