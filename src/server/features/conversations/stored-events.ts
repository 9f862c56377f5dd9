import type { ConversationEvent, EventName } from "../../../shared/conversations.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { fold, withoutTargets } from "../search/words.ts";
import type { Logged } from "./channel.ts";
import type { Exposure } from "./exposure.ts";
import { parseEvent } from "./records.ts";
import { followPages } from "./used-pages.ts";

const searchable = (text: string): string => fold(withoutTargets(text)).replaceAll("\0", "").toWellFormed();

const rowOf = (conversationId: string, seq: number, { name, data }: ConversationEvent, owned: boolean) => ({
  conversationId,
  seq,
  runId: "runId" in data ? data.runId : null,
  name,
  data: JSON.stringify(data),
  words: owned && name === "message" ? searchable(data.content) : null,
});

/** Adds numbered events to a log, and moves its counter to the last. A private conversation's can be searched. */
export async function storeEvents(trx: Db, id: string, events: Logged[], owned: boolean): Promise<void> {
  const rows = events.map((logged) => rowOf(id, Number(logged.id), logged.event, owned));
  const last = rows.at(-1);
  if (!last) return;
  for (const batch of inBatches(rows)) await trx.insertInto("conversationEvents").values(batch).execute();
  await trx.updateTable("conversations").set({ seq: last.seq }).where("id", "=", id).execute();
}

export interface Wanted {
  after?: number;
  upTo: number;
  runIds?: string[] | undefined;
  only?: EventName | undefined;
  /** Who reads them. Exposures then follow the pages that have moved since. */
  userId?: string;
}

/** Some runs' events in order, or with no runs named the whole log's. */
export async function storedEvents(
  db: Db,
  conversationId: string,
  { after = 0, upTo, runIds, only, userId }: Wanted,
): Promise<Logged[]> {
  let events = db
    .selectFrom("conversationEvents")
    .select(["seq", "runId", "name", "data"])
    .where("seq", ">", after)
    .where("seq", "<=", upTo);
  if (only) events = events.where("name", "=", only);
  const rows = await (runIds
    ? events.where("runId", "in", runIds)
    : events.where("conversationId", "=", conversationId)
  ).execute();
  const ids = [...new Set(rows.flatMap((row) => row.runId ?? []))];
  const found = ids.length
    ? await db
        .selectFrom("runs")
        .select(["id", "conversationId", "thread", "seq", "exposure"])
        .where("id", "in", ids)
        .execute()
    : [];
  const runs = found.map((run) => ({ ...run, exposure: JSON.parse(run.exposure) }));
  if (userId) await followPages(db, runs, userId);
  const exposures = new Map<string | null, Exposure>(runs.map((run) => [run.id, run.exposure]));
  return rows
    .sort((a, b) => a.seq - b.seq)
    .map((row) => ({ id: `${row.seq}`, event: parseEvent(row), exposure: exposures.get(row.runId) }));
}
