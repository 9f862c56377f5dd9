import { useQueries } from "@tanstack/react-query";
import type { Drive, TreeItem } from "../../../shared/pages.ts";
import { queryClient } from "../../queryClient.ts";
import { inside, listQuery, type Place, topOf } from "../pages/queries.ts";
import { expanded } from "./expanded.ts";

/** With more drives than this, they start closed. */
const DRIVES_OPEN_AT_FIRST = 8;

interface Line {
  id: string;
  depth: number;
  parent?: NodeRow;
}

/** A drive, or a page in it. */
export interface NodeRow extends Line {
  kind: "node";
  title: string;
  drive: Drive;
  page?: TreeItem;
  /** Where its children are. */
  place: Place;
  /** Undefined when there is nothing to open. */
  open?: boolean;
  /** It stands for the many files of `place`, and opens the library there. */
  files?: boolean;
  siblings: { id: string }[];
  index: number;
}

/** Stands in for pages that are not there, or not there yet. */
export interface NoteRow extends Line {
  kind: "loading" | "failed" | "empty" | "more";
  place: Place;
  cursor?: string;
}

export type Row = NodeRow | NoteRow;

/** The open part of the tree as one flat list. Only the lists that it reaches are loaded. */
export function useRows(drives: Drive[]): Row[] {
  const chosen = expanded.use();
  const rows: Row[] = [];
  const places: Place[] = [];

  function add(row: NodeRow): void {
    rows.push(row);
    if (!row.open) return;
    const { place, drive } = row;
    places.push(place);
    const { data, error } = queryClient.getQueryState(listQuery(place).queryKey) ?? {};
    const child = { depth: row.depth + 1, parent: row };
    data?.items.forEach((page, index, siblings) => {
      const open = page.hasChildren || page.type === "FOLDER" ? !!chosen[page.id] : undefined;
      add({
        ...child,
        kind: "node",
        id: page.id,
        title: page.title,
        drive,
        page,
        place: inside(page),
        open,
        siblings,
        index,
      });
    });
    if (data?.filesLeftOut && !data.nextCursor) {
      const title = `${data.filesLeftOut.toLocaleString()} files`;
      const files = { kind: "node", id: `${row.id}-files`, files: true, index: 0 } as const;
      rows.push({ ...child, ...files, siblings: [], title, drive, place });
      return;
    }
    const note = { ...child, id: `${row.id}-note`, place };
    if (!data) rows.push({ ...note, kind: error ? "failed" : "loading" });
    else if (data.nextCursor) rows.push({ ...note, kind: "more", cursor: data.nextCursor });
    else if (data.items.length === 0) rows.push({ ...note, kind: "empty" });
  }

  drives.forEach((drive, index) => {
    const open = chosen[drive.id] ?? drives.length <= DRIVES_OPEN_AT_FIRST;
    add({
      kind: "node",
      id: drive.id,
      title: drive.name,
      depth: 0,
      drive,
      place: topOf(drive.id),
      open,
      siblings: drives,
      index,
    });
  });
  // The walk above read the cache; this fills it, and renders again when it changes.
  useQueries({
    queries: places.map((place) => ({
      ...listQuery(place),
      notifyOnChangeProps: ["data" as const, "error" as const],
    })),
  });
  return rows;
}
