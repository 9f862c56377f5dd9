import { generateNKeysBetween } from "fractional-indexing";
import { sql } from "kysely";
import { type Db, inBatches } from "../../platform/database.ts";
import { addJobs } from "../../platform/jobs.ts";
import { auditMove, reportChange } from "../audit/writes.ts";
import type { Context } from "../operation.ts";
import { lineages, locate, type PageRow, requirePage, subtree } from "../pages/queries.ts";
import { restorePage, trashPage } from "../pages/trash.ts";
import {
  checkDepth,
  type Destination,
  markTrashed,
  movePage,
  positionAt,
  requireWholeSubtree,
  type TreeContext,
  updatePages,
} from "../pages/tree.ts";

/** How many pages a confirm card names. */
const NAMED_PAGES = 50;

/** Without the pages that are under another of them, and so go along with it. */
async function outermost(db: Db, pages: PageRow[]): Promise<PageRow[]> {
  const chosen = new Set(pages.map(({ id }) => id));
  const above = await lineages(db, pages);
  return pages.filter(({ id }) => !above.get(id)?.some((ancestor) => chosen.has(ancestor.id)));
}

/** Leaves, which hold nothing and have no access of their own, can be changed by the hundred in one statement. */
async function partition(db: Db, pages: PageRow[]): Promise<{ leaves: PageRow[]; others: PageRow[] }> {
  const parents = new Set<string | null>();
  for (const ids of inBatches(pages.map(({ id }) => id))) {
    const children = db.selectFrom("pages").select("parentId").distinct().where("parentId", "in", ids);
    for (const { parentId } of await children.execute()) parents.add(parentId);
  }
  const isLeaf = ({ id, scopeId }: PageRow): boolean => !parents.has(id) && id !== scopeId;
  return { leaves: pages.filter(isLeaf), others: pages.filter((page) => !isLeaf(page)) };
}

/** Trashes pages that the actor may edit, and gives the ids that bring them all back. */
export async function trashPages(tree: TreeContext, pages: PageRow[]): Promise<string[]> {
  const { db } = tree;
  const roots = await outermost(db, pages);
  const { leaves, others } = await partition(db, roots);
  for (const page of others) await trashPage(tree, page);
  for (const driveId of new Set(leaves.map((page) => page.driveId))) {
    const pages = leaves.filter((page) => page.driveId === driveId);
    await markTrashed(tree, { driveId, pages, trashRootId: sql.ref<string>("id") });
  }
  for (const { id, driveId, scopeId } of leaves) {
    await reportChange(tree, { kind: "trashed", pageId: id });
    tree.touch(driveId, scopeId);
  }
  tree.accessChanged();
  return roots.map(({ id }) => id);
}

/** The confirm card of `trashPages`. */
export async function describeTrashing(context: Context, pages: PageRow[]): Promise<string> {
  const roots = await outermost(context.db, pages);
  const inside = new Map<string, number>();
  for (const { id } of (await partition(context.db, roots)).others) {
    const live = (await subtree(context.db, id)).filter(({ trashRootId }) => trashRootId === null);
    requireWholeSubtree(context, live, "trash");
    inside.set(id, live.length - 1);
  }
  // Folders come first, so that a long list hides none of them.
  const size = ({ id }: PageRow): number => inside.get(id) ?? 0;
  const named = await locate(context, roots.toSorted((a, b) => size(b) - size(a)).slice(0, NAMED_PAGES));
  const names = named.map((page) => `“${page.path}”${size(page) ? ` with the ${size(page)} inside it` : ""}`);
  const total = roots.reduce((sum, page) => sum + 1 + size(page), 0);
  if (total === 1) return `Move ${names[0]} to the trash?`;
  const more = roots.length > named.length ? ` and ${roots.length - named.length} more` : "";
  return `Move ${total} items to the trash: ${names.join(", ")}${more}?`;
}

/** Brings back pages that the actor may edit, and gives how many were in the trash. */
export async function restorePages(tree: TreeContext, pages: PageRow[]): Promise<number> {
  const { db } = tree;
  const trashed = pages.filter(({ trashedAt }) => trashedAt !== null);
  const above = await lineages(db, trashed);
  const depth = ({ id }: PageRow): number => above.get(id)?.length ?? 0;
  const hasPlace = ({ id }: PageRow): boolean => !above.get(id)?.at(-1)?.trashedAt;
  const { leaves, others } = await partition(db, trashed.filter(hasPlace));
  await updatePages(db, leaves, { trashedAt: null, trashRootId: null });
  await addJobs(
    db,
    "review",
    leaves.map(({ driveId }) => driveId),
  );
  for (const { id: pageId, title, parentId, driveId, scopeId } of leaves) {
    await reportChange(tree, { kind: "restored", pageId, at: Date.now(), pages: 1, title, parentId });
    tree.touch(driveId, scopeId);
  }
  // From the top down, and each read afresh: a page may have come back with its folder.
  const rest = [...others, ...trashed.filter((page) => !hasPlace(page))];
  for (const { id } of rest.sort((a, b) => depth(a) - depth(b)))
    await restorePage(tree, await requirePage(tree, id, "editor", { trashed: true }));
  return trashed.length;
}

/** Moves pages that the actor may edit to the end of a place, and gives how many were not there already. */
export async function movePages(tree: TreeContext, pages: PageRow[], to: Destination): Promise<number> {
  const { db } = tree;
  const { driveId, parentId, scopeId } = to;
  const moving = (await outermost(db, pages)).filter(
    (page) => page.parentId !== parentId || page.driveId !== driveId,
  );
  // `movePage` is what refuses to put a page into itself.
  const { leaves, others } = await partition(
    db,
    moving.filter(({ id }) => id !== parentId),
  );
  for (const page of [...moving.filter(({ id }) => id === parentId), ...others])
    await movePage(tree, page, to);
  if (leaves.length > 0) checkDepth(to.depth);
  if (leaves.some((page) => page.driveId !== driveId)) await addJobs(db, "review", [driveId]);
  for (const batch of inBatches(leaves)) {
    const first = await positionAt(db, to);
    const positions = [first, ...generateNKeysBetween(first, null, batch.length - 1)];
    const cases = batch.map(({ id }, index) => sql`when ${id} then ${positions[index]}`);
    await db
      .updateTable("pages")
      .set({ driveId, parentId, scopeId, position: sql`case id ${sql.join(cases, sql` `)} end` })
      .where(
        "id",
        "in",
        batch.map(({ id }) => id),
      )
      .execute();
  }
  for (const page of leaves) {
    const from = { driveId: page.driveId, parentId: page.parentId, position: page.position };
    const change = { pageId: page.id, from, to: { driveId, parentId }, at: Date.now(), pages: 1 };
    await reportChange(tree, { kind: "moved", ...change });
    if (page.scopeId !== scopeId) {
      auditMove(tree, page, to);
      tree.accessChanged();
    }
    tree.touch(page.driveId, page.scopeId);
    tree.touch(driveId, scopeId);
  }
  return moving.length;
}
