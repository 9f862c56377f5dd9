/** Sharing documents' logs with other nodes, which happens on PostgreSQL only. */
import { sql } from "kysely";
import type { Db } from "../platform/database.ts";
import { type Entry, entriesInOrder } from "./log.ts";

/** Keeps other nodes from adding to these logs until the transaction ends. One order for all rules out deadlock. */
export async function lockLogs(trx: Db, documentIds: string[]): Promise<void> {
  await sql`select pg_advisory_xact_lock(1, key) from (
    select distinct hashtext(id) as key from unnest(${documentIds}::text[]) as id order by key
  ) as keys`.execute(trx);
}

/** The entries that follow each document's `seq`, in order. A document that has none is left out. */
export async function entriesAfter(
  db: Db,
  known: { id: string; seq: number }[],
): Promise<Map<string, Entry[]>> {
  // A row without edits stands for entries that have been compacted.
  const { rows } = await sql<{ id: string } & (Entry | { edits: null })>`
    with known as (
      select * from unnest(${known.map(({ id }) => id)}::text[], ${known.map(({ seq }) => seq)}::int[]) as known (id, seq)
    )
    select id, log.seq, at, kind, edits from known
      join "documentLog" as log on log."documentId" = id and log.seq > known.seq
    union all
    select id, "lastSeq", null, null, null from known
      join "documentSegments" on "documentId" = id and "lastSeq" > known.seq
    order by 2`.execute(db);
  const found = new Map<string, Entry[]>();
  const compacted = new Set<string>();
  for (const row of rows) {
    if (!found.has(row.id)) found.set(row.id, []);
    if (row.edits) found.get(row.id)?.push(row);
    else compacted.add(row.id);
  }
  for (const { id, seq } of known.filter(({ id }) => compacted.has(id))) {
    const entries: Entry[] = [];
    for await (const entry of entriesInOrder(db, id, seq + 1)) entries.push(entry);
    found.set(id, entries);
  }
  return found;
}
