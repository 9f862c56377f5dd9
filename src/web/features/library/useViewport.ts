import { useLayoutEffect, useRef, useState } from "react";
import { useSettled } from "../../ui/useSettled.ts";
import { type Layout, spanBetween, topOfItem } from "./layout.ts";
import { FOLLOWED, follow, keyOf, type Parts, type Span, type Subject, useParts } from "./listing.ts";

/** Drawn beyond each edge, so that scrolling meets pictures that have loaded. */
const AHEAD_PX = 400;
/** Dragging the scroll bar asks for no part that it only passes. */
const SETTLE_MS = 60;

/** The first item in view, and how much of its row's height is above the edge. */
interface Anchor {
  id: string | undefined;
  index: number;
  hidden: number;
}

/** Going back to a listing returns to the same place in it. */
const anchors = new Map<string, Anchor>();

interface Frame {
  scroller: HTMLElement | null;
  layout: Layout;
  height: number;
  subject: Subject;
  total: number;
  /** Loaded even while it is out of view. */
  active: number;
}

interface Viewport {
  drawn: Span;
  parts: Parts;
  onScroll: () => void;
}

/** Loads what is in view, and holds it still while the listing or the layout changes around it. */
export function useViewport({ scroller, layout, height, subject, total, active }: Frame): Viewport {
  const key = keyOf(subject);
  const [first, setFirst] = useState(anchors.get(key)?.index ?? 0);
  const top = topOfItem(layout, Math.min(first, total - 1));
  const drawn = spanBetween(layout, top - AHEAD_PX, top + layout.rowHeight + height + AHEAD_PX, total);
  const count = drawn.to - drawn.from;
  const settled = useSettled(drawn.from, SETTLE_MS);
  const from = Math.abs(settled - drawn.from) > 2 * count + FOLLOWED ? settled : drawn.from;
  const parts = useParts(subject, [
    { from: from - FOLLOWED, to: Math.min(total - 1, from + count + FOLLOWED) },
    { from: active, to: active },
  ]);

  const placed = useRef<{ layout: Layout; scrollTop: number }>(undefined);
  const onScroll = (): void => {
    if (!scroller || !placed.current || scroller.scrollTop === placed.current.scrollTop) return;
    const { scrollTop } = scroller;
    const index = spanBetween(layout, scrollTop, scrollTop, total).from;
    const hidden = (scrollTop - topOfItem(layout, index)) / layout.rowHeight;
    placed.current.scrollTop = scrollTop;
    // At the very top, what arrives should come into view.
    if (scrollTop === 0) anchors.delete(key);
    else anchors.set(key, { id: parts.at(index)?.id, index, hidden });
    setFirst(index);
  };

  useLayoutEffect(() => {
    if (!scroller || height === 0) return;
    const was = placed.current?.layout;
    const isAsItWas = was?.columns === layout.columns && was.rowHeight === layout.rowHeight;
    // A scroll's event comes a frame after the scroll.
    if (isAsItWas) onScroll();
    const anchor = anchors.get(key);
    if (anchor) {
      anchor.id ??= parts.at(anchor.index)?.id;
      const index = follow(parts.at, anchor);
      if (!isAsItWas || index !== anchor.index)
        scroller.scrollTop = topOfItem(layout, index) + anchor.hidden * layout.rowHeight;
      anchor.index = index;
      setFirst(index);
    }
    placed.current = { layout, scrollTop: scroller.scrollTop };
  });

  return { drawn, parts, onScroll };
}
