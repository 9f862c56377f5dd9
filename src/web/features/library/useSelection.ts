import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { toastError } from "../../ui/toast.tsx";
import { loadSpan, missingFrom, type Parts, type Span, type Subject } from "./listing.ts";

export interface Selection {
  items: LibraryItem[];
  has: (item: LibraryItem) => boolean;
  /** A span is still being loaded. */
  busy: boolean;
  /** How much of that span has come. */
  loaded: number;
  set: (items: LibraryItem[]) => void;
  toggle: (item: LibraryItem) => void;
  /** Selects a span, in place of the selection or as well as it. What `at` lacks is fetched. */
  setSpan: (span: Span, options?: { at?: Parts["at"]; keep?: boolean }) => void;
}

/** A very long listing takes many requests to look through, so the next look waits this many times as long. */
const REST = 4;

/** Looks for these ids in a listing after each refresh of it, and tells of those that have left. */
function useLeavers(
  subject: Subject,
  refreshedAt: number,
  ids: string[],
  onLeft: (ids: Set<string>) => void,
): void {
  const [checked, setChecked] = useState(refreshedAt);
  const notBefore = useRef(0);
  const due = ids.length > 0 && checked !== refreshedAt;
  const look = useEffectEvent(async (signal: AbortSignal): Promise<void> => {
    const started = performance.now();
    // After a failure, the next refresh brings another try.
    const left = await missingFrom(subject, ids, signal).catch(() => undefined);
    if (signal.aborted) return;
    notBefore.current = performance.now() + REST * (performance.now() - started);
    if (left?.size) onLeft(left);
    setChecked(refreshedAt);
  });
  useEffect(() => {
    if (!due) return;
    const looking = new AbortController();
    const timer = setTimeout(() => look(looking.signal), notBefore.current - performance.now());
    return () => {
      clearTimeout(timer);
      looking.abort();
    };
  }, [due, checked]);
}

/**
 * What is selected in a listing. It holds items and not positions, so files that arrive never join it,
 * and what leaves the listing leaves it. `whole` is all of the listing, when it is short enough to be at hand.
 */
export function useSelection(
  subject: Subject,
  whole: LibraryItem[] | undefined,
  refreshedAt: number,
): Selection {
  const [chosen, setChosen] = useState(new Map<string, LibraryItem>());
  const [busy, setBusy] = useState(false);
  const [loaded, setLoaded] = useState(0);
  const loading = useRef<AbortController>(undefined);
  const [query, setQuery] = useState(subject.query);
  if (query !== subject.query) {
    setQuery(subject.query);
    setChosen(new Map());
    setBusy(false);
  }
  // A span of one query's results means nothing in another's.
  useEffect(() => () => loading.current?.abort(), [query]);
  const items = whole ? whole.filter(({ id }) => chosen.has(id)) : [...chosen.values()];
  useLeavers(subject, refreshedAt, whole ? [] : [...chosen.keys()], (left) =>
    setChosen((all) => new Map([...all].filter(([id]) => !left.has(id)))),
  );

  const set = (next: LibraryItem[]): void => {
    loading.current?.abort();
    setBusy(false);
    setChosen(new Map(next.map((item) => [item.id, item])));
  };
  return {
    items,
    busy,
    loaded,
    set,
    has: ({ id }) => chosen.has(id),
    toggle: (item) => set(chosen.has(item.id) ? items.filter(({ id }) => id !== item.id) : [...items, item]),
    setSpan(span, { at = (index: number) => whole?.[index], keep } = {}) {
      const kept = keep ? items : [];
      const known = Array.from({ length: span.to - span.from + 1 }, (_, step) => at(span.from + step));
      if (known.every((item) => item !== undefined)) return set([...kept, ...known]);
      loading.current?.abort();
      loading.current = new AbortController();
      const { signal } = loading.current;
      setBusy(true);
      setLoaded(0);
      loadSpan(subject, span, signal, setLoaded).then(
        (all) => signal.aborted || set([...kept, ...all]),
        (error) => {
          if (signal.aborted) return;
          setBusy(false);
          toastError(error);
        },
      );
    },
  };
}
