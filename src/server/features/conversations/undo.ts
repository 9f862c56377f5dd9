import type { UndoResult } from "../../../shared/conversations.ts";
import { scopesSharedByReaders, visible } from "../../access/rights.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { revertAutomation } from "../automations/changes.ts";
import { revertLabels } from "../library/labels.ts";
import { type Context, requireAllowed } from "../operation.ts";
import { type PageRow, requirePage, subtree } from "../pages/queries.ts";
import { mayRead, requireText } from "../pages/text.ts";
import { restorePage, trashPage } from "../pages/trash.ts";
import { changeTree, movePage, renamePage, requireDestination, type TreeContext } from "../pages/tree.ts";
import { revertTask } from "../tasks/changes.ts";
import type { Change } from "../turn.ts";
import { changesOf, textsOf } from "./changes.ts";

/** Marks a change as undone, in the transaction that undoes it. */
type Mark = (trx: Db) => Promise<unknown>;
type Kept = { reason: string; passages?: string[] } | undefined;

async function undoText(context: Context, change: Change, mark: Mark): Promise<Kept> {
  await requireText(context, change.pageId, "editor");
  const { before, after } = await textsOf(context, change);
  const { skipped } = await context.documents.write(change.pageId, {
    author: context.actor.author,
    kind: "undo",
    base: after,
    wanted: before,
    alongside: async (trx) => void (await mark(trx)),
  });
  if (skipped.length === 0) return undefined;
  const passages = mayRead(context) ? skipped.map((overlap) => overlap.current) : [];
  return { reason: "Some of the text has been changed since, and was kept.", passages };
}

/** Whether anything has been put under a page or in it, other than text. */
async function isInUse(db: Db, { id }: PageRow): Promise<boolean> {
  const found = await db
    .selectFrom("pages")
    .select("id")
    .where("parentId", "=", id)
    .where("trashedAt", "is", null)
    .unionAll(db.selectFrom("tasks").select("id").where("pageId", "=", id))
    .unionAll(db.selectFrom("agentConfigs").select("pageId as id").where("pageId", "=", id))
    .unionAll(db.selectFrom("conversations").select("id").where("pageId", "=", id).where("seq", ">", 0))
    .limit(1)
    .executeTakeFirst();
  return found !== undefined;
}

function changedSince(what: string): never {
  throw new Refusal("conflict", `The page has been ${what} since, and was left as it is.`);
}

async function undoInTree(tree: TreeContext, change: Exclude<Change, { kind: "edited" }>): Promise<Kept> {
  if (change.kind === "automation") return revertAutomation(tree, change).then(() => undefined);
  const page = await requirePage(tree, change.pageId, "editor", { trashed: true });
  switch (change.kind) {
    case "task":
      if (await revertTask(tree, change)) return undefined;
      return { reason: "The task has been changed since, and those changes were kept." };
    case "labelled":
      if (await revertLabels(tree, page, change)) return undefined;
      return { reason: "The description has been changed since, and was kept." };
    case "trashed":
      await restorePage(tree, page);
      return undefined;
    case "created":
    case "restored":
      if (page.trashedAt !== null) return undefined;
      requireAllowed(tree.actor, "destructive", "destructive");
      if (page.title !== change.title) changedSince("renamed");
      if (page.parentId !== change.parentId) changedSince("moved");
      if (change.kind === "created" && (await isInUse(tree.db, page))) changedSince("added to");
      await trashPage(tree, page);
      return undefined;
    case "renamed":
      if (page.title !== change.to && page.title !== change.from) changedSince("renamed");
      await renamePage(tree, page, change.from);
      return undefined;
    case "moved": {
      const { from, to } = change;
      if (page.trashedAt !== null) changedSince("trashed");
      if (page.parentId !== to.parentId || page.driveId !== to.driveId) changedSince("moved");
      const next = await tree.db
        .selectFrom("pages")
        .select("id")
        .where("driveId", "=", from.driveId)
        .where("parentId", from.parentId ? "=" : "is", from.parentId)
        .where("position", ">=", from.position)
        .where("id", "!=", page.id)
        .where("trashedAt", "is", null)
        .where(visible(tree.actor.rights))
        .orderBy("position")
        .executeTakeFirst();
      await movePage(tree, page, { ...from, beforeId: next?.id });
      return undefined;
    }
  }
}

/** Refuses if a subtree's pages have been worked on. The turn's `later` changes have been taken back by now. */
async function requireUnused(
  context: Context,
  { pageId, at, pages }: Extract<Change, { kind: "restored" | "moved" }>,
  later: Change[],
): Promise<void> {
  const { db, documents } = context;
  await requirePage(context, pageId, "editor", { trashed: true });
  const live = (await subtree(db, pageId)).filter(({ trashRootId }) => trashRootId === null);
  if (live.length > pages) changedSince("added to");
  for (const ids of inBatches(live.map(({ id }) => id))) {
    const touched = await db
      .selectFrom("pages")
      .leftJoin("stale", "stale.id", "pages.id")
      .select("pages.id")
      .where("pages.id", "in", ids)
      .where((eb) => eb.or([eb("updatedAt", ">", at), eb("stale.at", ">", at)]))
      .execute();
    for (const { id } of touched) {
      const edit = later.find((change) => change.kind === "edited" && change.pageId === id);
      if (!edit || (await documents.read(id)).text !== (await textsOf(context, edit)).before)
        changedSince("changed");
    }
  }
}

/** Whether moving a page back would show it to someone who cannot open it where it is. */
async function wouldDisclose(
  context: Context,
  { pageId, from }: Extract<Change, { kind: "moved" }>,
): Promise<boolean> {
  const { scopeId } = await requirePage(context, pageId, "editor", { trashed: true });
  const back = await requireDestination(context, from);
  if (scopeId === pageId || scopeId === back.scopeId) return false;
  return !(await scopesSharedByReaders(context.db, back.scopeId)).has(scopeId);
}

async function undoChange(context: Context, change: Change, later: Change[], mark: Mark): Promise<Kept> {
  if (change.kind === "restored" || (change.kind === "moved" && (await wouldDisclose(context, change))))
    await requireUnused(context, change, later);
  if (change.kind === "edited") return undoText(context, change, mark);
  if (change.kind === "created" && change.version) {
    const page = await requirePage(context, change.pageId, "editor", { trashed: true });
    // The turn's own edits have been taken back by now, so any difference is someone else's.
    const { text } = await context.documents.read(page.id);
    if (page.trashedAt === null && text !== (await textsOf(context, change)).after)
      changedSince("written in");
  }
  return changeTree(context, async (tree) => {
    await mark(tree.db);
    return undoInTree(tree, change);
  });
}

/**
 * Takes back a turn's changes, newest first, with the caller's rights. A change that is refused whole stays
 * open, for someone with more rights or for later; one that has been undone is never undone again.
 */
export async function undoRun(context: Context, runId: string): Promise<UndoResult & { complete: boolean }> {
  const result: UndoResult = { undone: 0, skipped: [] };
  let complete = true;
  const recorded = await changesOf(context.db, runId);
  const changes = recorded.map(({ change }) => change);
  for (const { index, change, undone } of recorded.reverse()) {
    if (undone) continue;
    const mark: Mark = (trx) =>
      trx
        .updateTable("runChanges")
        .set({ undone: 1 })
        .where("runId", "=", runId)
        .where("index", "=", index)
        .execute();
    let kept: Kept;
    try {
      kept = await undoChange(context, change, changes.slice(index + 1), mark);
      result.undone++;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      kept = { reason: error.message };
      complete &&= error.code === "conflict";
    }
    if (kept) result.skipped.push({ index, pageId: change.pageId, passages: [], ...kept });
  }
  return { ...result, complete };
}
