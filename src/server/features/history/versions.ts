import type { Version } from "../../../shared/pages.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { decodeEdits, type Entry, entriesBackFrom } from "../../sync/log.ts";
import { pageOf } from "../fields.ts";
import { findAuthors } from "./authors.ts";

const PAUSE_MS = 2 * 60_000;
const HANDOVER_MS = 3000;
const SITTING_MS = 15 * 60_000;

interface Stretch {
  newest: Entry;
  oldest: Entry;
  authorIds: Set<string>;
}

/** A version is one write, one undo, or one sitting of typing, which ends at a pause or when someone else takes over. */
function belongsTo({ newest, oldest, authorIds }: Stretch, entry: Entry, entryAuthors: string[]): boolean {
  const gap = oldest.at - entry.at;
  const sameAuthor = entryAuthors.some((id) => authorIds.has(id));
  if (entry.kind !== oldest.kind || gap > PAUSE_MS || newest.at - entry.at > SITTING_MS) return false;
  if (entry.kind === "typing") return sameAuthor || gap < HANDOVER_MS;
  return entry.kind === "undo" && sameAuthor && gap < HANDOVER_MS;
}

/** A document's versions up to entry `from`, newest first, read from its log. */
export async function listVersions(
  db: Db,
  documentId: string,
  from: number,
  limit: number,
): Promise<{ items: Version[]; nextCursor: string | null }> {
  const stretches: Stretch[] = [];
  for await (const entry of entriesBackFrom(db, documentId, from)) {
    const authorIds = [...decodeEdits(entry.edits)].map((edit) => edit.authorId);
    const open = stretches.at(-1);
    if (open && belongsTo(open, entry, authorIds)) {
      open.oldest = entry;
      for (const id of authorIds) open.authorIds.add(id);
    } else if (stretches.push({ newest: entry, oldest: entry, authorIds: new Set(authorIds) }) > limit) break;
  }
  const { rows, nextCursor } = pageOf(stretches, limit, (last) => String(last.oldest.seq - 1));
  const authors = await findAuthors(
    db,
    rows.flatMap((row) => [...row.authorIds]),
  );
  const items = rows.map(({ newest, oldest, authorIds }) => ({
    number: newest.seq,
    previous: oldest.seq - 1,
    at: isoTime(newest.at),
    kind: newest.kind,
    authors: authors.filter((author) => authorIds.has(author.id)),
  }));
  return { items, nextCursor };
}
