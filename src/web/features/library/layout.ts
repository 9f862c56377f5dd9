import type { Span } from "./listing.ts";

export type View = "grid" | "list";

const TILE = { narrowest: 168, narrowestOnPhone: 116, padding: 6, caption: 44 };
const ROW = { plain: 40, withPassage: 56 };
/** Room above the first row and below the last. */
export const INSET = 8;

/** Where items stand. All rows are equally high, so any position is a sum, however long the listing. */
export interface Layout {
  columns: number;
  rowHeight: number;
}

export function layoutOf(view: View, width: number, searching: boolean): Layout {
  if (view === "list") return { columns: 1, rowHeight: searching ? ROW.withPassage : ROW.plain };
  const columns = Math.max(1, Math.floor(width / (width < 480 ? TILE.narrowestOnPhone : TILE.narrowest)));
  const picture = ((width / columns - 2 * TILE.padding) * 3) / 4;
  return { columns, rowHeight: Math.round(picture + 2 * TILE.padding + TILE.caption) };
}

export const topOfItem = ({ columns, rowHeight }: Layout, index: number): number =>
  INSET + Math.floor(index / columns) * rowHeight;

/** The items that lie, wholly or in part, between two heights. */
export function spanBetween(
  { columns, rowHeight }: Layout,
  top: number,
  bottom: number,
  total: number,
): Span {
  const rowAt = (height: number): number => Math.max(0, Math.floor((height - INSET) / rowHeight));
  return { from: rowAt(top) * columns, to: Math.min(total, (rowAt(bottom) + 1) * columns) - 1 };
}

/** The item that a key moves to, or undefined if it is not a key that moves. */
export function stepFrom(
  index: number,
  key: string,
  layout: Layout,
  height: number,
  total: number,
): number | undefined {
  const { columns, rowHeight } = layout;
  const screen = columns * Math.max(1, Math.floor(height / rowHeight));
  const sideways = columns > 1 ? 1 : undefined;
  const steps: Record<string, number | undefined> = {
    ArrowRight: sideways,
    ArrowLeft: sideways && -sideways,
    ArrowDown: columns,
    ArrowUp: index < columns ? 0 : -columns,
    PageDown: screen,
    PageUp: -screen,
    Home: -total,
    End: total,
  };
  const step = steps[key];
  return step === undefined ? undefined : Math.max(0, Math.min(total - 1, index + step));
}
