import { Check } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { cx } from "../../ui/cx.ts";
import { FileThumb, ItemName, TileFace } from "./FileTile.tsx";
import { folderOf, formatDate, formatSize, lookOf } from "./format.ts";
import type { View } from "./layout.ts";
import { Marked } from "./Marked.tsx";

/** The list's columns after the name, which its heading shares. */
export const COLUMNS = {
  kind: "w-24 shrink-0 truncate @max-2xl:hidden",
  size: "w-16 shrink-0 text-right tabular-nums",
  date: "w-24 shrink-0 text-right @max-md:hidden",
};

function RowFace({ item, searching }: { item: LibraryItem; searching: boolean }): ReactNode {
  const { file, snippet } = item;
  return (
    <>
      <FileThumb item={item} className={cx("rounded border", searching ? "size-10" : "size-7")} />
      <span className="min-w-0 flex-1">
        <span className="flex items-center gap-2">
          <ItemName item={item} linked />
          <span className="min-w-0 flex-1 truncate text-muted text-xs">
            {searching ? folderOf(item) : file?.tags.map((tag) => `#${tag}`).join(" ")}
          </span>
        </span>
        {searching && (
          <span className="block truncate text-muted text-xs">
            {snippet?.length ? <Marked snippet={snippet} lead={40} /> : file?.description}
          </span>
        )}
      </span>
      <span className={cx(COLUMNS.kind, "text-muted text-xs")}>{lookOf(item).label}</span>
      <span className={cx(COLUMNS.size, "text-muted text-xs")}>{file && formatSize(file.size)}</span>
      <span className={cx(COLUMNS.date, "text-muted text-xs")}>
        {formatDate(file?.date ?? item.updatedAt)}
      </span>
    </>
  );
}

interface Props {
  id: string;
  /** Undefined until its part of the listing has come. */
  item: LibraryItem | undefined;
  index: number;
  view: View;
  searching: boolean;
  selected: boolean;
  /** The keyboard is on it. */
  active: boolean;
  /** What is being dragged would land in it. */
  aimedAt: boolean;
  top: number;
  columns: number;
  height: number;
}

/** One tile or row. It has no handlers: the listing hears its events, and finds it by `data-index`. */
export const Item = memo(function Item(props: Props): ReactNode {
  const { id, item, index, view, searching, selected, active, aimedAt, top, columns, height } = props;
  const isTile = view === "grid";
  const style = { top, height, left: `${((index % columns) * 100) / columns}%`, width: `${100 / columns}%` };
  if (!item)
    return (
      <div aria-hidden style={style} className="absolute p-1.5">
        <div className={cx("rounded-md bg-subtle", isTile ? "aspect-4/3" : "h-full")} />
      </div>
    );
  return (
    // biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive: the grid holds the focus, and a table cannot place its rows
    <div
      id={id}
      role="row"
      aria-label={item.title}
      aria-rowindex={index + 1}
      aria-selected={selected}
      data-index={index}
      draggable={item.can.edit}
      style={style}
      className={cx("group/item absolute", isTile && "p-px")}
    >
      {/* biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive: as above */}
      <div
        role="gridcell"
        className={cx(
          "size-full -outline-offset-2 outline-accent",
          isTile ? "rounded-lg p-[5px]" : "flex items-center gap-3 rounded-md pr-3 pl-1",
          selected || aimedAt ? "bg-accent-soft" : "hover:bg-subtle",
          aimedAt && "outline-2",
          active && "group-focus-visible/items:outline-2",
        )}
      >
        {/* biome-ignore lint/a11y/useSemanticElements: its box is drawn, to be seen on any picture */}
        <button
          type="button"
          role="checkbox"
          tabIndex={-1}
          aria-checked={selected}
          aria-label={`Select ${item.title}`}
          className={cx(
            "flex size-7 shrink-0 items-center justify-center",
            isTile ? "absolute top-2 left-2 z-1" : "-mr-2",
            !selected &&
              "opacity-0 pointer-coarse:opacity-100 group-hover/item:opacity-100 group-data-selecting/items:opacity-100",
          )}
        >
          <span
            className={cx(
              "flex size-4 items-center justify-center rounded border",
              selected ? "border-accent bg-accent text-on-accent" : "border-muted bg-canvas/90",
            )}
          >
            {selected && <Check aria-hidden className="size-3 stroke-3" />}
          </span>
        </button>
        {isTile ? <TileFace item={item} linked /> : <RowFace item={item} searching={searching} />}
      </div>
    </div>
  );
});
