import { type ReactNode, type SyntheticEvent, useEffect, useId, useMemo, useRef, useState } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { Button } from "../../ui/Button.tsx";
import { ContextMenu, type MenuEntry } from "../../ui/Menu.tsx";
import { useSize } from "../../ui/useSize.ts";
import { itemsMenu } from "./actions.tsx";
import { Item } from "./Item.tsx";
import { type Controls, type Cursor, keyAction, onItemClick, selectOnly } from "./input.ts";
import { INSET, layoutOf, stepFrom, topOfItem, type View } from "./layout.ts";
import { follow, type Subject } from "./listing.ts";
import { QuickLook } from "./QuickLook.tsx";
import { useDragging } from "./useDragging.ts";
import type { Selection } from "./useSelection.ts";
import { useViewport } from "./useViewport.ts";

const NOWHERE: Cursor = { index: -1, start: -1 };

interface Props {
  subject: Subject;
  total: number;
  view: View;
  selection: Selection;
  /** The menu of the space between items. */
  placeMenu: MenuEntry[];
  onDetails: () => void;
}

function indexAt({ target }: SyntheticEvent): number {
  return Number((target as Element).closest<HTMLElement>("[data-index]")?.dataset.index ?? -1);
}

/** A listing as a grid or a list. It draws and loads only what is in view. */
export function Items({ subject, total, view, selection, placeMenu, onDetails }: Props): ReactNode {
  const id = useId();
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [grid, setGrid] = useState<HTMLElement | null>(null);
  const [pointed, setPointed] = useState<Cursor & { id?: string }>(NOWHERE);
  const [looking, setLooking] = useState(false);
  const { height } = useSize(scroller);
  const { width } = useSize(grid);
  const searching = subject.query !== "";
  const layout = layoutOf(view, width, searching);
  const last = Math.min(pointed.index, total - 1);
  const { drawn, parts, onScroll } = useViewport({ scroller, layout, height, subject, total, active: last });
  const { at } = parts;
  const indexes = Array.from({ length: width && drawn.to - drawn.from + 1 }, (_, step) => drawn.from + step);

  // The cursor stays on its item when others arrive before it.
  const index = follow(at, { ...pointed, index: last });
  const cursor = { index, start: Math.min(total - 1, pointed.start + index - last) };
  if (at(index) && (index !== pointed.index || at(index)?.id !== pointed.id))
    setPointed({ ...cursor, id: at(index)?.id });
  const controls: Controls = {
    ...{ selection, at, total, cursor },
    moveTo(next, reveal) {
      setPointed({ ...next, id: at(next.index)?.id });
      if (!reveal || !scroller) return;
      const top = topOfItem(layout, next.index);
      const lowest = top + layout.rowHeight + INSET - height;
      scroller.scrollTop = Math.min(top - INSET, Math.max(scroller.scrollTop, lowest));
    },
    step(key) {
      const to = stepFrom(index, key, layout, height, total);
      return to !== undefined && index < 0 && key !== "End" ? 0 : to;
    },
    look: () => setLooking(true),
  };
  const { aimedId, handlers } = useDragging(selection, (event) => at(indexAt(event)));
  // Made once for each selection, which may be long, and not for each row that is scrolled.
  const menu = useMemo(
    () =>
      itemsMenu(selection.items, {
        onDetails,
        onLook: () => setLooking(true),
        onLeave: () => selection.set([]),
      }),
    [selection, onDetails],
  );

  // The selection's bar takes the focus with it when it goes.
  const selecting = selection.items.length > 0;
  const wasSelecting = useRef(selecting);
  useEffect(() => {
    if (wasSelecting.current && document.activeElement === document.body)
      grid?.focus({ preventScroll: true });
    wasSelecting.current = selecting;
  }, [selecting, grid]);

  // Between two refreshes an item can be in two parts.
  const keys = new Set<string>();
  const keyFor = (item: LibraryItem | undefined, position: number): string => {
    const key = item && !keys.has(item.id) ? item.id : `${position}`;
    keys.add(key);
    return key;
  };
  return (
    <>
      <div
        ref={setScroller}
        className="min-h-0 flex-1 overflow-y-auto px-2 [overflow-anchor:none] [scrollbar-gutter:stable] @xl:px-5"
        onScroll={onScroll}
      >
        <ContextMenu items={selecting ? menu : placeMenu}>
          {/* biome-ignore lint/a11y/useSemanticElements: a table cannot place its rows */}
          <div
            {...handlers}
            ref={setGrid}
            role="grid"
            tabIndex={0}
            aria-label={searching ? "Results" : "Pages and files"}
            aria-multiselectable
            aria-rowcount={total}
            aria-activedescendant={indexes.includes(index) && at(index) ? `${id}-${index}` : undefined}
            data-selecting={selecting || undefined}
            className="group/items relative min-h-full select-none outline-none"
            style={{ height: width && topOfItem(layout, total - 1) + layout.rowHeight + INSET }}
            onFocus={({ target, currentTarget }) => {
              if (target !== currentTarget) currentTarget.focus({ preventScroll: true });
              else if (index < 0 && target.matches(":focus-visible")) controls.moveTo({ index: 0, start: 0 });
            }}
            // Before a name's link hears of it.
            onClickCapture={(event) => {
              const item = at(indexAt(event));
              if (item) onItemClick(event, item, indexAt(event), controls);
              else selection.set([]);
            }}
            onPointerDown={(event) => event.button === 2 && indexAt(event) < 0 && selection.set([])}
            onContextMenu={(event) => {
              const item = at(indexAt(event));
              if (item && !selection.has(item)) selectOnly(controls, indexAt(event));
            }}
            onKeyDown={(event) => {
              const action = keyAction(event, controls);
              if (action) event.preventDefault();
              action?.();
            }}
          >
            {indexes.map((position) => {
              const item = at(position);
              return (
                <Item
                  key={keyFor(item, position)}
                  id={`${id}-${position}`}
                  {...{ item, view, searching }}
                  index={position}
                  selected={!!item && selection.has(item)}
                  active={position === index}
                  aimedAt={!!item && item.id === aimedId}
                  top={topOfItem(layout, position)}
                  columns={layout.columns}
                  height={layout.rowHeight}
                />
              );
            })}
          </div>
        </ContextMenu>
      </div>
      {parts.error && (
        <p role="alert" className="flex items-center justify-center gap-3 border-t p-2 text-muted">
          Some of these could not be loaded.
          <Button size="sm" onClick={parts.retry}>
            Try again
          </Button>
        </p>
      )}
      {looking && (
        <QuickLook
          item={at(index)}
          index={index}
          total={total}
          onStep={(to) => selectOnly(controls, to, true)}
          onClose={() => setLooking(false)}
        />
      )}
    </>
  );
}
