import { sql } from "kysely";
import type { ChangeText, TurnChange } from "../../../shared/conversations.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { labelLines } from "../library/labels.ts";
import type { Context } from "../operation.ts";
import { taskLine } from "../tasks/queries.ts";
import type { Change } from "../turn.ts";

export interface RecordedChange {
  index: number;
  title: string;
  change: Change;
  undone: boolean;
}

export async function recordChange(trx: Db, runId: string, title: string, change: Change): Promise<void> {
  await trx
    .insertInto("runChanges")
    .values((eb) => ({
      runId,
      index: eb
        .selectFrom("runChanges")
        .select(sql<number>`coalesce(max("index") + 1, 0)`.as("next"))
        .where("runId", "=", runId),
      title,
      change: JSON.stringify(change),
      undone: 0,
    }))
    .execute();
}

export async function changesOf(db: Db, runId: string): Promise<RecordedChange[]> {
  const rows = await db
    .selectFrom("runChanges")
    .selectAll()
    .where("runId", "=", runId)
    .orderBy("index")
    .execute();
  return rows.map((row) => ({ ...row, change: JSON.parse(row.change), undone: row.undone === 1 }));
}

/** The changes that have no event yet: a change commits before the event that tells of it. */
export async function untoldChanges(trx: Db, runId: string): Promise<TurnChange[]> {
  const changes = await changesOf(trx, runId);
  if (changes.length === 0) return [];
  const told = await trx
    .selectFrom("conversationEvents")
    .select("seq")
    .where("runId", "=", runId)
    .where("name", "=", "change")
    .execute();
  return changes.slice(told.length).map(({ index, title, change }) => ({
    index,
    kind: change.kind,
    pageId: change.pageId,
    title,
    from: change.kind === "renamed" ? change.from : undefined,
    hasText: "after" in change || (change.kind === "created" && change.version !== undefined),
  }));
}

export async function textsOf({ documents }: Context, change: Change): Promise<ChangeText> {
  const text = (version: string): Promise<string> => documents.textOf(change.pageId, version);
  if (change.kind === "edited") return { before: await text(change.before), after: await text(change.after) };
  if (change.kind === "created" && change.version) return { before: "", after: await text(change.version) };
  if (change.kind === "task")
    return { before: change.before ? taskLine(change.before) : "", after: taskLine(change.after) };
  if (change.kind === "labelled")
    return { before: labelLines(change.before), after: labelLines(change.after) };
  throw new Refusal("invalid", "This change has no text to compare.");
}
