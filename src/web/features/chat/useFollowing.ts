import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;

export interface Following {
  /** The element that scrolls. Its first child is what grows. */
  scroller: RefObject<HTMLDivElement | null>;
  away: boolean;
  toEnd(): void;
}

/**
 * Keeps the end in view as the content grows, until the reader scrolls up or unfolds something. Within one
 * thread, a change of `firstKey` means that content was added above, and the reader's place is kept.
 */
export function useFollowing(thread: number | undefined, firstKey: string | undefined): Following {
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ following: true, top: 0, fromEnd: 0 });
  const [away, setAway] = useState(false);

  const toEnd = useCallback((): void => {
    place.current.following = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return;
    const measure = (): void => {
      const { scrollTop: top, scrollHeight, clientHeight } = box;
      const atEnd = scrollHeight - top - clientHeight < (top < place.current.top ? 2 : NEAR_END_PX);
      // Growth also leaves the end behind, so only a move upwards counts as leaving it.
      const following = atEnd || (place.current.following && top >= place.current.top);
      place.current = { following, top, fromEnd: scrollHeight - top };
      setAway(!following);
    };
    const resizes = new ResizeObserver(() => {
      // A pane that is out of sight on a phone has no size.
      if (box.clientHeight === 0) return;
      if (place.current.following) toEnd();
      measure();
    });
    const unfold = ({ target }: Event): void => {
      if (target instanceof Element && target.closest("[aria-expanded], [data-unfolds]"))
        place.current.following = false;
    };
    resizes.observe(box);
    resizes.observe(box.firstElementChild);
    box.addEventListener("scroll", measure);
    box.addEventListener("click", unfold);
    return () => {
      resizes.disconnect();
      box.removeEventListener("scroll", measure);
      box.removeEventListener("click", unfold);
    };
  }, [toEnd]);

  useLayoutEffect(() => {
    if (thread !== undefined) toEnd();
  }, [thread, toEnd]);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (box && firstKey && !place.current.following) box.scrollTop = box.scrollHeight - place.current.fromEnd;
  }, [firstKey]);

  return { scroller, away, toEnd };
}
