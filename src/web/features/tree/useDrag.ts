import { type ComponentProps, type DragEvent, useEffect, useState } from "react";
import { pageUrl } from "../../../shared/links.ts";
import type { TreeItem } from "../../../shared/pages.ts";
import { carried } from "../library/carried.ts";
import { movePage } from "../pages/changes.ts";
import { canHoldNew } from "../pages/menus.tsx";
import { loadedList } from "../pages/queries.ts";
import { setExpanded } from "./expanded.ts";
import type { NodeRow } from "./rows.ts";

const OPEN_AFTER_MS = 700;

export type Zone = "before" | "inside" | "after";

let dragged: TreeItem | undefined;

const accepts = (row: NodeRow | undefined): boolean =>
  !!row && (row.page ? canHoldNew(row.page) : row.drive.can.edit);

const isWithin = (row: NodeRow | undefined, pageId: string): boolean =>
  !!row && (row.id === pageId || isWithin(row.parent, pageId));

/** A row's edges put the page next to it, and its middle inside it. */
function zoneAt(event: DragEvent, row: NodeRow): Zone | undefined {
  const pages = carried.get()?.pages;
  if (pages) return accepts(row) && !pages.some(({ id }) => isWithin(row, id)) ? "inside" : undefined;
  if (!dragged || isWithin(row, dragged.id)) return undefined;
  const { top, height } = event.currentTarget.getBoundingClientRect();
  const down = (event.clientY - top) / height;
  const edge = accepts(row) ? 0.25 : 0.5;
  if (accepts(row.parent) && down < edge) return "before";
  if (accepts(row.open ? row : row.parent) && row.page && down >= 1 - edge) return "after";
  return accepts(row) ? "inside" : undefined;
}

function drop(page: TreeItem, row: NodeRow, zone: Zone): void {
  const firstOther = (items: { id: string }[] = []): string | undefined =>
    items.find(({ id }) => id !== page.id)?.id;
  if (zone === "inside" || !row.parent) void movePage(page, row.place);
  else if (zone === "before") void movePage(page, row.parent.place, row.id);
  // Just under an open row is the start of its children.
  else if (row.open) void movePage(page, row.place, firstOther(loadedList(row.place)?.items));
  else void movePage(page, row.parent.place, firstOther(row.siblings.slice(row.index + 1)));
}

/** Makes a row something to drag and to drop on. `zone` is where a drop would land now. */
export function useDrag(row: NodeRow): { zone?: Zone; handlers: ComponentProps<"div"> } {
  const [zone, setZone] = useState<Zone>();
  useEffect(() => {
    if (zone !== "inside" || row.open !== false) return;
    const timer = setTimeout(() => setExpanded([row.id], true), OPEN_AFTER_MS);
    return () => clearTimeout(timer);
  }, [zone, row.id, row.open]);

  const over = (event: DragEvent): void => {
    const at = zoneAt(event, row);
    if (at) event.preventDefault();
    setZone(at);
  };
  const handlers: ComponentProps<"div"> = {
    draggable: row.page?.can.edit,
    onDragStart: ({ dataTransfer }) => {
      dragged = row.page;
      dataTransfer.setData("text/plain", location.origin + pageUrl(row.id));
    },
    onDragEnd: () => {
      dragged = undefined;
    },
    onDragEnter: over,
    onDragOver: over,
    onDragLeave: ({ currentTarget, relatedTarget }) => {
      if (!currentTarget.contains(relatedTarget as Node | null)) setZone(undefined);
    },
    onDrop: (event) => {
      event.preventDefault();
      const at = zoneAt(event, row);
      if (dragged && at) drop(dragged, row, at);
      else if (at) carried.get()?.dropOn(row.place, row.title);
      dragged = undefined;
      setZone(undefined);
    },
  };
  return { zone, handlers };
}
