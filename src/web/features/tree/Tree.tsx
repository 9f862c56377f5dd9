import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Drive } from "../../../shared/pages.ts";
import { cx } from "../../ui/cx.ts";
import { usePhone } from "../../ui/usePhone.ts";
import { pageQuery } from "../pages/queries.ts";
import { useLoadMore } from "../pages/useLoadMore.ts";
import { setExpanded } from "./expanded.ts";
import { FilesRow } from "./FilesRow.tsx";
import { keyAction } from "./keyboard.ts";
import { type NodeRow, type NoteRow, type Row, useRows } from "./rows.ts";
import { indent, TreeRow } from "./TreeRow.tsx";

const DRIVE_GAP = 8;
const NOTES = { loading: "Loading…", more: "Loading…", empty: "No pages yet", failed: "Could not load" };

function Note({ row }: { row: NoteRow }): ReactNode {
  const kind = useLoadMore(row.place, row.cursor) ? "failed" : row.kind;
  return (
    <div
      role="treeitem"
      tabIndex={-1}
      aria-disabled
      aria-level={row.depth + 1}
      style={{ paddingLeft: indent(row.depth) + 22 }}
      className={cx("flex h-full items-center text-muted outline-none", kind === "loading" && "animate-late")}
    >
      {NOTES[kind]}
    </div>
  );
}

/** Draws only the rows in view, and the active one, which must stay in the document to keep the focus. */
function VirtualRows({ rows, currentId }: { rows: Row[]; currentId?: string }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [activeId, setActiveId] = useState(currentId);
  const [renamingId, setRenamingId] = useState<string>();
  const height = usePhone() ? 36 : 28;
  const activeAt = Math.max(
    0,
    rows.findIndex(({ id }) => id === activeId),
  );
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((at: number) => rows[at]?.id ?? at, [rows]),
    estimateSize: (at) => height + (rows[at + 1]?.depth === 0 ? DRIVE_GAP : 0),
    overscan: 8,
    rangeExtractor: useCallback<typeof defaultRangeExtractor>(
      (range) => [...new Set([...defaultRangeExtractor(range), activeAt])].sort((a, b) => a - b),
      [activeAt],
    ),
  });

  const revealed = useRef<string>(undefined);
  useEffect(() => {
    const at = revealed.current === currentId ? -1 : rows.findIndex(({ id }) => id === currentId);
    if (at < 0) return;
    revealed.current = currentId;
    virtualizer.scrollToIndex(at);
    if (!scroller.current?.contains(document.activeElement)) setActiveId(currentId);
  }, [rows, currentId, virtualizer]);

  const onKey = useCallback(
    (event: KeyboardEvent, row: NodeRow) => {
      const action = keyAction(
        event,
        row,
        rows.filter((other) => other.kind === "node"),
        {
          rename: ({ id }) => setRenamingId(id),
          focus: (target) => {
            if (!target) return;
            flushSync(() => setActiveId(target.id));
            scroller.current?.querySelector<HTMLElement>(`[data-row="${target.id}"]`)?.focus();
          },
        },
      );
      if (action) event.preventDefault();
      action?.();
    },
    [rows],
  );

  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto px-2 pb-6">
      <div
        role="tree"
        aria-label="Drives and pages"
        className="relative"
        style={{ height: virtualizer.getTotalSize() }}
      >
        {virtualizer.getVirtualItems().map(({ index, key, start }) => {
          const row = rows[index];
          return (
            <div key={key} className="absolute inset-x-0" style={{ top: start, height }}>
              {row?.kind === "node" && row.files ? (
                <FilesRow row={row} active={index === activeAt} onActivate={setActiveId} onKey={onKey} />
              ) : row?.kind === "node" ? (
                <TreeRow
                  row={row}
                  current={row.id === currentId}
                  active={index === activeAt}
                  renaming={row.id === renamingId}
                  onActivate={setActiveId}
                  onRename={setRenamingId}
                  onKey={onKey}
                />
              ) : (
                row && <Note row={row} />
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}

export function Tree({ drives }: { drives: Drive[] }): ReactNode {
  const { pageId, driveId } = useParams({ strict: false });
  const { data: page } = useQuery({ ...pageQuery(pageId ?? ""), enabled: !!pageId });
  const trail = page && [page.driveId, ...page.ancestors.map(({ id }) => id)].join(" ");
  useEffect(() => {
    if (pageId && trail) setExpanded(trail.split(" "), true);
  }, [pageId, trail]);
  return <VirtualRows rows={useRows(drives)} currentId={pageId ?? driveId} />;
}
