import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { withCurrentRights } from "../../access/rights.ts";
import { inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { addJobs } from "../../platform/jobs.ts";
import type { Context } from "../operation.ts";
import { erasePages } from "../pages/trash.ts";
import {
  changeTree,
  checkDepth,
  type Destination,
  positionAt,
  requireDestination,
  type TreeContext,
} from "../pages/tree.ts";
import type { Services } from "../services.ts";

/**
 * An import writes its pages in many short transactions, into a scope that nobody holds, and one last
 * transaction moves them into place. So people see all of it or none, even after a crash.
 */
export interface Stage {
  /** Where the import's top-level pages go meanwhile. */
  top: Destination;
  /** One transaction, which makes `count` more of the import's pages. */
  step(count: number, work: (tree: TreeContext) => Promise<void>): Promise<void>;
}

/** An import that takes no step for this long has lost its server. */
const LEASE_MS = 15 * 60 * 1000;

async function discard(
  { db, bus }: Pick<Services, "db" | "bus">,
  id: string,
  driveId: string,
): Promise<void> {
  const pages = await db
    .selectFrom("pages")
    .select("id")
    .where("driveId", "=", driveId)
    .where("scopeId", "=", id)
    .execute();
  for (const batch of inBatches(pages, 200)) {
    await db.transaction().execute((trx) => erasePages({ db: trx, pagesErased: () => {} }, batch));
    await setImmediate();
  }
  await db.deleteFrom("imports").where("id", "=", id).execute();
  if (pages.length > 0) await bus.publish("erased", {});
}

export async function discardAbandonedImports(services: Services): Promise<void> {
  const abandoned = await services.db
    .selectFrom("imports")
    .selectAll()
    .where("keepUntil", "<", Date.now())
    .execute();
  for (const { id, driveId } of abandoned) await discard(services, id, driveId);
}

async function publish(tree: TreeContext, id: string, place: Destination, levels: number): Promise<void> {
  const { db } = tree;
  // The destination, and the actor's role in it, may have changed while the import ran.
  const to = await requireDestination(await withCurrentRights(tree), place);
  checkDepth(to.depth + levels - 1);
  const files = db
    .selectFrom("pages")
    .select("id")
    .where("driveId", "=", to.driveId)
    .where("scopeId", "=", id);
  await addJobs(
    db,
    "extract",
    (await files.where("type", "=", "FILE").execute()).map((file) => file.id),
  );
  // A position that starts with a free one sorts after every sibling. None may end in 0.
  const position = sql<string>`${await positionAt(db, to)} || position || 'V'`;
  await db.updateTable("pages").set({ parentId: to.parentId, position }).where("parentId", "=", id).execute();
  await db
    .updateTable("pages")
    .set({ scopeId: to.scopeId })
    .where("driveId", "=", to.driveId)
    .where("scopeId", "=", id)
    .execute();
  await db.deleteFrom("imports").where("id", "=", id).execute();
  tree.touch(to.driveId, to.scopeId);
}

/** Runs `fill`, and then puts the `total` pages that it made, `levels` deep, after those at `to`. */
export async function staged(
  context: Context,
  {
    to,
    total,
    levels,
    isCancelled,
  }: { to: Destination; total: number; levels: number; isCancelled: () => boolean },
  fill: (stage: Stage) => Promise<void>,
): Promise<void> {
  const id = newId();
  const { driveId } = to;
  await context.db
    .insertInto("imports")
    .values({ id, driveId, userId: context.actor.userId, done: 0, total, keepUntil: Date.now() + LEASE_MS })
    .execute();
  const step: Stage["step"] = async (count, work) => {
    await setImmediate();
    await changeTree(context, async (tree) => {
      const { numUpdatedRows } = await tree.db
        .updateTable("imports")
        .set((eb) => ({ done: eb("done", "+", count), keepUntil: Date.now() + LEASE_MS }))
        .where("id", "=", id)
        .where("keepUntil", ">=", Date.now())
        .executeTakeFirst();
      if (isCancelled() || !numUpdatedRows)
        throw new Refusal("conflict", "The import was interrupted, and nothing was added.");
      await work(tree);
    });
  };
  try {
    await fill({ top: { ...to, parentId: id, scopeId: id }, step });
    await step(0, (tree) => publish(tree, id, to, levels));
  } catch (error) {
    await discard(context, id, driveId);
    throw error;
  }
}
