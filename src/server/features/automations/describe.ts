import type { Automation, AutomationRun } from "../../../shared/automations.ts";
import { visible } from "../../access/rights.ts";
import { isoTime } from "../../platform/database.ts";
import { listTurns } from "../conversations/reading.ts";
import { pageOf } from "../fields.ts";
import type { Context } from "../operation.ts";
import { type AutomationRow, actionOf, actorOf, problemOf, targetOf } from "./records.ts";

const openRuns = ({ db, actor }: Context, automationId: string) =>
  db
    .selectFrom("automationRuns")
    .innerJoin("pages", "pages.id", "automationRuns.pageId")
    .where("automationId", "=", automationId)
    .where(visible(actor.rights));

export async function describeAutomation(context: Context, row: AutomationRow): Promise<Automation> {
  const { db, actor, turn } = context;
  const action = actionOf(row);
  const owner = await actorOf(db, row);
  const target = await db
    .selectFrom("pages")
    .select(["id", "title", "scopeId"])
    .where("id", "=", targetOf(action) ?? "")
    .where(visible(actor.rights))
    .executeTakeFirst();
  const byScope = await openRuns(context, row.id)
    .select((eb) => ["scopeId", eb.fn.countAll<number>().as("count"), eb.fn.max("at").as("last")])
    .groupBy("scopeId")
    .execute();
  turn?.read([...byScope, ...(target ? [target] : [])].map(({ scopeId }) => scopeId));
  return {
    id: row.id,
    bucketId: row.driveId,
    name: row.name,
    query: row.query,
    action,
    target: target ? { id: target.id, title: target.title } : null,
    enabled: row.since !== null,
    owner: { id: owner.userId, name: owner.author.name },
    problem: await problemOf(db, owner, row),
    runs: byScope.reduce((sum, { count }) => sum + count, 0),
    lastRunAt: byScope.length > 0 ? isoTime(Math.max(...byScope.map(({ last }) => last))) : null,
  };
}

/** An answer may draw on anything that its asker can open, so it is theirs alone, and no other agent's. */
async function ownTurn(context: Context, conversationId: string): Promise<AutomationRun["turn"]> {
  const [turn] = (await listTurns(context, conversationId, { limit: 1 })).items;
  return (
    turn && {
      runId: turn.runId,
      answer: turn.answer?.content ?? "",
      error: turn.error?.message ?? null,
      needsApproval: turn.notes,
      canUndo: turn.changes.length > 0 && !turn.undone?.complete,
    }
  );
}

export async function listRuns(
  context: Context,
  { id: automationId }: AutomationRow,
  { cursor, limit }: { cursor?: string | undefined; limit: number },
): Promise<{ items: AutomationRun[]; nextCursor: string | null }> {
  const [, before, beforeId = ""] = /^(\d{1,15})\.(\w+)$/.exec(cursor ?? "") ?? [];
  const found = await openRuns(context, automationId)
    .leftJoin("runs", "runs.id", "automationRuns.runId")
    .selectAll("automationRuns")
    .select(["pages.title", "pages.scopeId", "runs.askerId", "runs.conversationId"])
    .$if(before !== undefined, (query) =>
      query.where((eb) =>
        eb(eb.refTuple("at", "automationRuns.id"), "<", eb.tuple(Number(before), beforeId)),
      ),
    )
    .orderBy("at", "desc")
    .orderBy("automationRuns.id", "desc")
    .limit(limit + 1)
    .execute();
  const { rows, nextCursor } = pageOf(found, limit, (last) => `${last.at}.${last.id}`);
  context.turn?.read(rows.map(({ scopeId }) => scopeId));
  const items: AutomationRun[] = [];
  for (const { id, at, pageId, title, type, state, reason, askerId, conversationId } of rows) {
    const isOwn = conversationId && askerId === context.actor.userId && !context.turn;
    const turn = isOwn ? await ownTurn(context, conversationId) : undefined;
    items.push({ id, at: isoTime(at), file: { id: pageId, title }, type, state, reason, turn });
  }
  return { items, nextCursor };
}
