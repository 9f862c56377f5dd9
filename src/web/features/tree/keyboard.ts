import type { KeyboardEvent } from "react";
import { movePage, trashPage } from "../pages/changes.ts";
import { openBeside, openPage, openPlace } from "../pages/navigation.tsx";
import { setExpanded } from "./expanded.ts";
import type { NodeRow } from "./rows.ts";

interface Controls {
  focus: (row: NodeRow | undefined) => void;
  rename: (row: NodeRow) => void;
}

/** What a key does on a row, after the WAI-ARIA tree pattern; undefined leaves the key to the browser. */
export function keyAction(
  event: KeyboardEvent,
  row: NodeRow,
  rows: NodeRow[],
  { focus, rename }: Controls,
): (() => void) | undefined {
  const at = rows.indexOf(row);
  const { page, siblings, index } = row;
  const editable = page?.can.edit ? page : undefined;

  if (event.altKey) {
    if (editable && event.key === "ArrowUp" && index > 0)
      return () => movePage(editable, editable, siblings[index - 1]?.id);
    if (editable && event.key === "ArrowDown" && index < siblings.length - 1)
      return () => movePage(editable, editable, siblings[index + 2]?.id);
    return undefined;
  }
  // A Mac's keyboard has Cmd+Backspace in place of Delete.
  if (editable && (event.key === "Delete" || (event.metaKey && event.key === "Backspace")))
    return () => {
      focus(rows[at - 1]);
      void trashPage(editable);
    };
  if (event.ctrlKey || event.metaKey) return undefined;

  switch (event.key) {
    case "ArrowDown":
      return () => focus(rows[at + 1]);
    case "ArrowUp":
      return () => focus(rows[at - 1]);
    case "Home":
      return () => focus(rows[0]);
    case "End":
      return () => focus(rows.at(-1));
    case "ArrowRight":
      if (row.open === false) return () => setExpanded([row.id], true);
      return () => rows[at + 1]?.parent === row && focus(rows[at + 1]);
    case "ArrowLeft":
      return () => (row.open ? setExpanded([row.id], false) : focus(row.parent));
    case "Enter":
      if (!page) return () => openPlace(row.place);
      return () => (event.shiftKey ? openBeside(row.id) : openPage(row.id));
    case "F2":
      return editable && (() => rename(row));
  }
  if (event.key.length !== 1) return undefined;
  const letter = event.key.toLowerCase();
  return () =>
    focus([...rows.slice(at + 1), ...rows].find(({ title }) => title.toLowerCase().startsWith(letter)));
}
