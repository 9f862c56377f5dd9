import { sql } from "kysely";
import type { Entry } from "../../agent/transcript.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { type Exposure, union } from "./exposure.ts";

interface ExposedRun {
  conversationId: string;
  thread: number;
  seq: number;
  exposure: Exposure;
}

/** The ids in a call's input, a result or an attachment. Some may be of things other than pages. */
export function idsIn(entry: Entry): string[] {
  const json = entry.role === "assistant" ? JSON.stringify(entry.parts) : entry.text;
  return [...json.matchAll(/"(?:id|pageId)":"(\w+)"/g)].flatMap(([, id]) => id ?? []);
}

/** Notes where these pages are as a run uses them, so that the run can follow them to another scope. */
export async function recordUsedPages(trx: Db, run: ExposedRun, pageIds: string[]): Promise<void> {
  const { conversationId, thread, seq, exposure } = run;
  const read = new Set(exposure.scopes);
  for (const ids of inBatches(pageIds)) {
    const pages = await trx
      .selectFrom("pages")
      .select(["id as pageId", "scopeId"])
      .where("id", "in", ids)
      .execute();
    const rows = pages
      .filter(({ scopeId }) => read.has(scopeId))
      .map((page) => ({ ...page, conversationId, thread, firstSeq: seq, lastSeq: seq }));
    if (rows.length === 0) continue;
    // A turn that was paused goes on after later ones, so either end of the range can move.
    const widened = (end: "firstSeq" | "lastSeq", beyond: "<" | ">") => {
      const stored = sql.ref(`usedPages.${end}`);
      return sql<number>`case when ${seq} ${sql.raw(beyond)} ${stored} then ${seq} else ${stored} end`;
    };
    await trx
      .insertInto("usedPages")
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .columns(["conversationId", "thread", "pageId", "scopeId"])
          .doUpdateSet({ firstSeq: widened("firstSeq", "<"), lastSeq: widened("lastSeq", ">") }),
      )
      .execute();
  }
}

/** A page whose restriction has been lifted is no longer a scope: the one that it has joined takes its place. */
async function followLiftedScopes(db: Db, exposures: Exposure[]): Promise<void> {
  const ids = union(...exposures.flatMap(({ scopes, inherited }) => [scopes, inherited]));
  if (ids.length === 0) return;
  const pages = await db.selectFrom("pages").select(["id", "scopeId"]).where("id", "in", ids).execute();
  const now = new Map(pages.map(({ id, scopeId }) => [id, scopeId]));
  for (const exposure of exposures) {
    for (const field of ["scopes", "inherited"] as const)
      exposure[field] = exposure[field].map((id) => now.get(id) ?? id);
  }
}

/**
 * Brings the exposures of one conversation's runs up to date. A page that has been restricted or moved since it
 * was used adds its present scope to the turns that used it, and to what the later turns of the thread inherited.
 * With `readerId`, they need only be right for what that one person may see.
 */
export async function followPages(db: Db, runs: ExposedRun[], readerId?: string): Promise<void> {
  const [first] = runs;
  if (!first) return;
  await followLiftedScopes(
    db,
    runs.map((run) => run.exposure),
  );
  // What a turn inherited hides nothing from its own audience, so they are spared a look at the whole thread.
  const released = runs.every(
    ({ exposure }) => readerId !== undefined && exposure.audience.includes(readerId),
  );
  const since = released ? Math.min(...runs.map((run) => run.seq)) : 0;
  const moved = await db
    .selectFrom("usedPages")
    .innerJoin("pages", "pages.id", "usedPages.pageId")
    .select(["thread", "firstSeq", "lastSeq", "pages.scopeId"])
    .distinct()
    .where("conversationId", "=", first.conversationId)
    .where("thread", "in", [...new Set(runs.map((run) => run.thread))])
    .where("lastSeq", ">=", since)
    .whereRef("pages.scopeId", "!=", "usedPages.scopeId")
    .execute();
  for (const { thread, seq, exposure } of runs) {
    const known = moved.filter((page) => page.thread === thread && page.firstSeq <= seq);
    const used = known.filter((page) => seq <= page.lastSeq);
    exposure.scopes = union(
      exposure.scopes,
      used.map((page) => page.scopeId),
    );
    exposure.inherited = union(
      exposure.inherited,
      known.map((page) => page.scopeId),
    );
  }
}
