import { keepPreviousData, type UseQueryResult, useQueries, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { LibraryItem, LibraryResults, LibrarySort } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import type { Place, Query } from "../pages/queries.ts";
import { filesQuery } from "./queries.ts";

/** A listing is loaded in parts of this size, and only those in view are kept up to date. */
const PART = 100;

/** What a screen lists. */
export interface Subject {
  bucketId: string;
  parentId: string;
  query: string;
  sort: LibrarySort;
  utcOffset: number;
}

/** Positions in a listing, both included. */
export interface Span {
  from: number;
  to: number;
}

export const subjectOf = ({ driveId, parentId }: Place, query: string, sort: LibrarySort): Subject => ({
  bucketId: driveId,
  parentId: parentId ?? "top",
  query,
  sort,
  utcOffset: -new Date().getTimezoneOffset(),
});

export const keyOf = (subject: Subject): string => JSON.stringify(subject);

const partQuery = (subject: Subject, part: number): Query<LibraryResults> =>
  filesQuery({ ...subject, cursor: part > 0 ? String(part * PART) : undefined, limit: PART });

/** The start of a listing, with its count and chips. An earlier subject's stands in until it has come. */
export function useHead(subject: Subject): { head: UseQueryResult<LibraryResults>; shown: Subject } {
  const head = useQuery({ ...partQuery(subject, 0), placeholderData: keepPreviousData });
  const [shown, setShown] = useState(subject);
  if (!head.isPlaceholderData && keyOf(shown) !== keyOf(subject)) setShown(subject);
  return { head, shown: head.isPlaceholderData ? shown : subject };
}

export interface Parts {
  at: (index: number) => LibraryItem | undefined;
  error: Error | undefined;
  retry: () => void;
}

/** The items in these spans, wherever in the listing they are, as they arrive. */
export function useParts(subject: Subject, spans: Span[]): Parts {
  const wanted = new Set<number>();
  for (const { from, to } of spans)
    for (let part = Math.floor(from / PART); part * PART <= to; part++) if (part >= 0) wanted.add(part);
  const parts = [...wanted];
  const results = useQueries({ queries: parts.map((part) => partQuery(subject, part)) });
  const failed = results.filter(({ data, error }) => error && !data);
  return {
    at: (index) => results[parts.indexOf(Math.floor(index / PART))]?.data?.items[index % PART],
    error: failed[0]?.error ?? undefined,
    retry: () => failed.map(({ refetch }) => refetch()),
  };
}

/** How far an item is followed when others arrive or leave before it. */
export const FOLLOWED = 100;

/** Where an item that was at `index` is now. If it cannot be found, the position stands. */
export function follow(at: Parts["at"], { id, index }: { id?: string | undefined; index: number }): number {
  for (let far = 0; id && far <= FOLLOWED; far++) {
    if (at(index + far)?.id === id) return index + far;
    if (at(index - far)?.id === id) return index - far;
  }
  return index;
}

/** Every item of a span, however long. */
export async function loadSpan(
  subject: Subject,
  { from, to }: Span,
  signal: AbortSignal,
  onProgress: (loaded: number) => void,
): Promise<LibraryItem[]> {
  const items: LibraryItem[] = [];
  for (let start = from; start <= to; start += LIMITS.listItems) {
    const part = { cursor: String(start), limit: Math.min(LIMITS.listItems, to - start + 1) };
    items.push(
      ...(await api("GET /api/buckets/{bucketId}/files", { ...subject, ...part }, { signal })).items,
    );
    if (!signal.aborted) onProgress(items.length);
  }
  return items;
}

/** Which of these are no longer in a listing. Undefined if it shrank meanwhile, which can hide one between parts. */
export async function missingFrom(
  subject: Subject,
  ids: string[],
  signal: AbortSignal,
): Promise<Set<string> | undefined> {
  const missing = new Set(ids);
  let cursor: string | null = "0";
  let total = 0;
  while (cursor && missing.size > 0) {
    const input = { ...subject, cursor, limit: LIMITS.listItems };
    const part: LibraryResults = await api("GET /api/buckets/{bucketId}/files", input, { signal });
    if (part.total < total) return undefined;
    for (const { id } of part.items) missing.delete(id);
    ({ total, nextCursor: cursor } = part);
  }
  return missing;
}
