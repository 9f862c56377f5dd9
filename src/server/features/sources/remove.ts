import type { Db } from "../../platform/database.ts";
import type { Context } from "../operation.ts";
import { erasePages } from "../pages/trash.ts";
import { changeTree, markTrashed, type TreeContext } from "../pages/tree.ts";
import type { Entry, SourceRow } from "./read.ts";

const BATCH = 100;

/** A source's entries in batches, each folder after what is in it. Other work gets a turn between them. */
export async function* entriesOf(db: Db, sourceId: string): AsyncGenerator<Entry[]> {
  const all = db
    .selectFrom("sourceEntries")
    .selectAll()
    .where("sourceId", "=", sourceId)
    .orderBy("path", "desc")
    .limit(BATCH);
  let entries = await all.execute();
  for (let last = entries.at(-1); last; last = entries.at(-1)) {
    yield entries;
    await new Promise(setImmediate);
    entries = await all.where("path", "<", last.path).execute();
  }
}

/** The page, unless it is gone or there are pages in it: any, or only those outside the trash. */
function ifEmpty(
  { db }: TreeContext,
  pageId: string | null,
  among: "all" | "live",
): Promise<{ id: string; driveId: string; scopeId: string; trashedAt: number | null } | undefined> {
  const children = db
    .selectFrom("pages as child")
    .select("child.id")
    .where("child.parentId", "=", pageId ?? "")
    .$if(among === "live", (query) => query.where("child.trashedAt", "is", null));
  return db
    .selectFrom("pages")
    .select(["id", "driveId", "scopeId", "trashedAt"])
    .where("id", "=", pageId ?? "")
    .where((eb) => eb.not(eb.exists(children)))
    .executeTakeFirst();
}

/** Trashes the pages of what has left the source. They keep their tags and links, in case it comes back. */
export async function markMissing(tree: TreeContext, entries: Entry[]): Promise<void> {
  const { db } = tree;
  for (const { id, pageId } of entries) {
    if (!pageId) await db.deleteFrom("sourceEntries").where("id", "=", id).execute();
    const page = await ifEmpty(tree, pageId, "live");
    if (page?.trashedAt !== null) continue;
    await markTrashed(tree, { driveId: page.driveId, pages: [page], trashRootId: page.id });
    await db.updateTable("sourceEntries").set({ missing: 1 }).where("id", "=", id).execute();
    tree.touch(page.driveId, page.scopeId);
    tree.accessChanged();
  }
}

async function eraseIfEmpty(tree: TreeContext, pageIds: (string | null)[]): Promise<void> {
  for (const pageId of pageIds) {
    const page = await ifEmpty(tree, pageId, "all");
    if (!page) continue;
    await erasePages(tree, [page]);
    tree.touch(page.driveId, page.scopeId);
    tree.accessChanged();
  }
}

/** Deletes a source and its pages. A folder in which people have put pages of their own stays. */
export async function detachSource(context: Context, source: SourceRow, signal: AbortSignal): Promise<void> {
  for await (const entries of entriesOf(context.db, source.id)) {
    signal.throwIfAborted();
    await changeTree(context, async (tree) => {
      await tree.db
        .deleteFrom("sourceEntries")
        .where(
          "id",
          "in",
          entries.map(({ id }) => id),
        )
        .execute();
      await eraseIfEmpty(
        tree,
        entries.map(({ pageId }) => pageId),
      );
    });
  }
  await changeTree(context, async (tree) => {
    await tree.db.deleteFrom("sources").where("id", "=", source.id).execute();
    await eraseIfEmpty(tree, [source.folderId]);
  });
}
