import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronUp, Pause, Play, RotateCw, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { IconButton } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { formatCount, formatSize } from "../library/format.ts";
import { pause, remove, resume, type Transfer, transfers } from "./queue.ts";
import { TransferRow } from "./TransferRow.tsx";

/** What needs attention comes first. */
const ORDER = ["failed", "sending", "paused", "waiting", "done"] as const;
/** Up to this many, rows keep their places, so that none moves from under the pointer. */
const FEW = 6;

function Rows({ rows }: { rows: Transfer[] }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => rows[index]?.id ?? index,
    estimateSize: () => 48,
    overscan: 4,
  });
  return (
    <div ref={scroller} className="max-h-[min(15rem,30dvh)] overflow-y-auto border-t">
      <ul className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => (
          <li
            key={key}
            ref={list.measureElement}
            data-index={index}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            {rows[index] && <TransferRow transfer={rows[index]} />}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** A row of the layout, so that it covers nothing. Its list opens by itself only for a failure or an outage. */
export default function Tray({ all }: { all: Transfer[] }): ReactNode {
  const [chosen, setOpen] = useState<boolean>();
  const by: Record<Transfer["state"], Transfer[]> = {
    failed: [],
    sending: [],
    paused: [],
    waiting: [],
    done: [],
  };
  let sent = 0;
  let size = 0;
  for (const transfer of all) {
    by[transfer.state].push(transfer);
    sent += transfer.sent;
    size += transfer.file.size;
  }
  const open = chosen ?? all.some(({ error }) => error);
  const active = by.sending.length + by.waiting.length;
  const unfinished = active + by.paused.length;
  const done = by.done.length;
  const title =
    active > 0
      ? `Uploading ${formatCount(all.length, "file")}`
      : unfinished > 0
        ? "Uploads paused"
        : done === all.length
          ? `Uploaded ${formatCount(done, "file")}`
          : `${formatCount(by.failed.length, "upload")} failed`;

  async function close(): Promise<void> {
    const question = {
      title: `Stop ${formatCount(unfinished, "upload")}?`,
      description: "Files that have already arrived stay.",
      action: "Stop uploading",
      danger: true,
    };
    if (unfinished === 0 || (await confirm(question))) remove(transfers.get());
  }

  return (
    <section aria-label="Uploads" data-keep-clear className="relative border-t bg-subtle">
      <div className="flex min-h-9 items-center gap-0.5 py-1 pr-2 pl-3">
        <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-2">
          <h2 aria-live="polite" className="truncate font-medium">
            {title}
          </h2>
          <p className="truncate text-muted text-xs tabular-nums">
            {done === all.length
              ? formatSize(size)
              : `${done.toLocaleString()} of ${all.length.toLocaleString()} · ${formatSize(sent)} of ${formatSize(size)}`}
          </p>
        </div>
        {by.failed.length > 0 && (
          <IconButton icon={RotateCw} label="Retry all that failed" onClick={() => resume(by.failed)} />
        )}
        {unfinished > 0 && (
          <IconButton
            icon={active > 0 ? Pause : Play}
            label={active > 0 ? "Pause all" : "Resume all"}
            onClick={() => (active > 0 ? pause(all) : resume(by.paused))}
          />
        )}
        <IconButton
          icon={open ? ChevronDown : ChevronUp}
          label={open ? "Hide the list" : "Show the list"}
          onClick={() => setOpen(!open)}
        />
        <IconButton icon={X} label={unfinished > 0 ? "Cancel all" : "Close"} onClick={close} />
      </div>
      {unfinished > 0 && (
        <div
          className="absolute -top-px h-0.5 bg-accent transition-[width]"
          style={{ width: `${size && (100 * sent) / size}%` }}
        />
      )}
      {open && <Rows rows={all.length > FEW ? ORDER.flatMap((state) => by[state]) : all} />}
    </section>
  );
}
