/** Sharing documents' logs with other nodes, which happens on PostgreSQL only. */
import { sql } from "kysely";
import type { Db } from "../platform/database.ts";
import { type Entry, entriesInOrder } from "./log.ts";

export interface Position {
  id: string;
  /** The last entry that this node has. */
  seq: number;
  /** Keeps other nodes from adding to the log until the transaction ends. */
  lock?: boolean;
  /** Edits to add at its end. Typing merges with whatever came before it, so it need not have seen that. */
  typed?: Uint8Array | undefined;
}

/**
 * Gives the entries that follow each position, in order, leaving out a document that has none. An entry that was
 * `typed` may come back without its edits.
 */
export async function exchangeEntries(db: Db, known: Position[]): Promise<Map<string, Entry[]>> {
  // A row whose edits are null stands for entries that have been compacted.
  const { rows } = await sql<{ id: string } & (Entry | { edits: null })>`select * from "exchangeEntries"(
    ${known.map(({ id }) => id)},
    ${known.map(({ seq }) => seq)},
    ${known.map(({ lock, typed }) => Boolean(lock || typed))},
    ${known.map(({ typed }) => typed ?? null)},
    ${Date.now()}
  )`.execute(db);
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
