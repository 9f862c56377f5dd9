import type { KeyboardEvent, MouseEvent } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { openBeside, openPage } from "../pages/navigation.tsx";
import { sought } from "../pages/passage.ts";
import { canEditAll, showRename } from "./actions.tsx";
import { trashItems } from "./changes.ts";
import type { Parts } from "./listing.ts";
import type { Selection } from "./useSelection.ts";

/** Where the keyboard is in a listing, and where a range would start. */
export interface Cursor {
  index: number;
  start: number;
}

/** What the mouse and the keyboard work on. */
export interface Controls {
  selection: Selection;
  at: Parts["at"];
  total: number;
  cursor: Cursor;
  /** Moves the cursor, and brings it into view if asked. */
  moveTo: (cursor: Cursor, reveal?: boolean) => void;
  step: (key: string) => number | undefined;
  look: () => void;
}

const withCommand = (event: KeyboardEvent | MouseEvent): boolean => event.ctrlKey || event.metaKey;

export function selectOnly({ selection, at, moveTo }: Controls, index: number, reveal?: boolean): void {
  moveTo({ index, start: index }, reveal);
  selection.setSpan({ from: index, to: index }, { at });
}

function extendTo({ selection, at, cursor, moveTo }: Controls, index: number, keep: boolean): void {
  const start = cursor.start < 0 ? index : cursor.start;
  moveTo({ index, start }, true);
  selection.setSpan({ from: Math.min(start, index), to: Math.max(start, index) }, { at, keep });
}

/** A click selects, and a click on the name opens. A finger opens, unless something is selected already. */
export function onItemClick(event: MouseEvent, item: LibraryItem, index: number, controls: Controls): void {
  const { selection, moveTo } = controls;
  const target = event.target as Element;
  const isTap = (event.nativeEvent as PointerEvent).pointerType === "touch";
  const onBox = !!target.closest("[role=checkbox]");
  const toggles = onBox || withCommand(event) || (isTap && selection.items.length > 0);
  const isSecond = event.detail > 1;
  const mayOpen = !event.shiftKey && !toggles;
  if (mayOpen && (isSecond || isTap || target.closest("a"))) sought.set(item);
  if (mayOpen && !isSecond && target.closest("a")) return;
  event.preventDefault();
  if (event.shiftKey) extendTo(controls, index, toggles);
  else if (toggles) {
    moveTo({ index, start: index });
    selection.toggle(item);
  } else if (!isSecond && !isTap) selectOnly(controls, index);
  // A double click on a folder's name ends on whatever the opened folder shows there.
  else if (!isSecond || selection.has(item)) openPage(item.id);
}

/** What a key does, after the WAI-ARIA grid pattern; undefined leaves it to the browser. */
export function keyAction(event: KeyboardEvent, controls: Controls): (() => void) | undefined {
  const { selection, at, total, cursor, moveTo, step, look } = controls;
  const { key, shiftKey } = event;
  if (event.altKey) return undefined;
  const index = step(key);
  if (index !== undefined) {
    if (shiftKey) return () => extendTo(controls, index, false);
    return () =>
      withCommand(event) ? moveTo({ index, start: index }, true) : selectOnly(controls, index, true);
  }
  if (withCommand(event) && key.toLowerCase() === "a")
    return () => selection.setSpan({ from: 0, to: total - 1 }, { at });
  if (key === "Escape") return () => selection.set([]);
  // A Mac's keyboard has Cmd+Backspace in place of Delete.
  if (
    (key === "Delete" || (event.metaKey && key === "Backspace")) &&
    canEditAll(selection.items) &&
    !selection.busy
  )
    return () => {
      selection.set([]);
      void trashItems(selection.items);
    };
  const item = at(cursor.index);
  if (!item) return undefined;
  if (key === (withCommand(event) ? " " : "x")) return () => selection.toggle(item);
  if (key === " " || key === "Enter") sought.set(item);
  if (key === " ") return look;
  if (key === "Enter") return () => (shiftKey ? openBeside : openPage)(item.id);
  return key === "F2" && item.can.edit ? () => showRename(item) : undefined;
}
