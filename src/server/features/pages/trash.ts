import { z } from "zod";
import { Page, PageSummary } from "../../../shared/pages.ts";
import { visible } from "../../access/rights.ts";
import { inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { addJobs } from "../../platform/jobs.ts";
import { markStale } from "../../platform/stale.ts";
import { deleteDocuments } from "../../sync/log.ts";
import { reportChange } from "../audit/writes.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, Paging, pageOf } from "../fields.ts";
import { Nothing, operation } from "../operation.ts";
import { describePage } from "./describe.ts";
import { lineages, type PageRow, requirePage, selectPages, subtree, summarize } from "./queries.ts";
import {
  changeTree,
  markTrashed,
  positionAt,
  reparent,
  requireWholeSubtree,
  type TreeContext,
  updatePages,
} from "./tree.ts";

/** How many of the pages under one a confirm card names. */
const NAMED_PAGES = 20;

export async function trashPage(tree: TreeContext, page: PageRow): Promise<void> {
  const live = (await subtree(tree.db, page.id)).filter(({ trashRootId }) => trashRootId === null);
  requireWholeSubtree(tree, live, "trash");
  await markTrashed(tree, { driveId: page.driveId, pages: live, trashRootId: page.id });
  await reportChange(tree, { kind: "trashed", pageId: page.id });
  tree.touch(page.driveId, page.scopeId);
  tree.accessChanged();
}

/** Brings back a page with what was trashed along with it, under its nearest ancestor outside the trash. */
export async function restorePage(tree: TreeContext, page: PageRow): Promise<void> {
  if (page.trashedAt === null) return;
  const { db } = tree;
  const below = await subtree(db, page.id);
  const parent = (await lineages(db, [page])).get(page.id)?.findLast(({ trashedAt }) => trashedAt === null);
  const to = {
    driveId: page.driveId,
    parentId: parent?.id ?? null,
    scopeId: parent?.scopeId ?? page.driveId,
  };
  if (to.parentId !== page.parentId) {
    if (page.scopeId !== page.id && page.scopeId !== to.scopeId) {
      throw new Refusal(
        "conflict",
        "This page was in a restricted page that is in the trash too. Restore that one first.",
      );
    }
    await reparent(tree, page, to, below, await positionAt(db, to));
  }
  const back = below.filter(({ trashRootId }) => trashRootId === page.trashRootId);
  await updatePages(db, back, { trashedAt: null, trashRootId: null });
  await addJobs(db, "review", [page.driveId]);
  await reportChange(tree, {
    kind: "restored",
    pageId: page.id,
    at: Date.now(),
    pages: back.length,
    title: page.title,
    parentId: to.parentId,
  });
  for (const { scopeId } of back) tree.touch(page.driveId, scopeId);
}

/** Deletes pages for good. Rows that belong to a page go with it, by their foreign keys. */
export async function erasePages(
  { db, pagesErased }: Pick<TreeContext, "db" | "pagesErased">,
  pages: { id: string }[],
): Promise<void> {
  pagesErased();
  const ids = pages.map((page) => page.id);
  await deleteDocuments(db, ids);
  await markStale(db, ids);
  for (const batch of inBatches(ids)) {
    await db.deleteFrom("grants").where("scopeId", "in", batch).execute();
    await db.deleteFrom("pages").where("id", "in", batch).execute();
  }
}

const trash = operation({
  name: "trash",
  description: "Moves a page and everything under it to the trash, from where `restore` brings it back.",
  group: "destructive",
  effect: "destructive",
  route: "DELETE /api/pages/{pageId}",
  input: z.object({ pageId: Id }),
  output: Nothing,
  async affects(context, { pageId }) {
    const { title } = await requirePage(context, pageId, "editor");
    const live = (await subtree(context.db, pageId)).filter(({ trashRootId }) => trashRootId === null);
    requireWholeSubtree(context, live, "trash");
    const inside = live.filter(({ depth }) => depth > 0).map(({ id }) => id);
    if (inside.length === 0) return `Move “${title}” to the trash?`;
    const pages = context.db.selectFrom("pages").select("title").orderBy("title");
    const named = await pages.where("id", "in", inside.sort().slice(0, NAMED_PAGES)).execute();
    const names = named.map((page) => `“${page.title}”`).join(", ");
    const others = inside.length > named.length ? ` and ${inside.length - named.length} more` : "";
    const count = inside.length === 1 ? "the page" : `the ${inside.length} pages`;
    return `Move “${title}” to the trash, with ${count} under it: ${names}${others}?`;
  },
  async handler(context, { pageId }) {
    await changeTree(context, async (tree) => trashPage(tree, await requirePage(tree, pageId, "editor")));
    return {};
  },
});

export const trashOperations = [
  trash,
  operation({
    ...trash,
    name: "delete_page",
    description: "The same as `trash`: the page can be restored.",
    route: "POST /api/pages/{pageId}/delete",
  }),
  operation({
    name: "restore",
    description: "Brings a page back from the trash, with everything that was trashed along with it.",
    group: "write",
    effect: "write",
    route: "POST /api/pages/{pageId}/restore",
    input: z.object({ pageId: Id }),
    output: Page,
    async handler(context, { pageId }) {
      await changeTree(context, async (tree) =>
        restorePage(tree, await requirePage(tree, pageId, "editor", { trashed: true })),
      );
      return describePage(context, pageId);
    },
  }),
  operation({
    name: "list_trash",
    description: "Lists the pages in a drive's trash, newest first. What was inside them is not listed.",
    group: "read",
    effect: "read",
    route: "GET /api/drives/{driveId}/trash",
    input: z.object({ driveId: Id, ...Paging }),
    output: listOf(PageSummary),
    async handler(context, { driveId, cursor, limit }) {
      await requireDrive(context, driveId);
      const [, at, id = ""] = /^(\d{1,15})\.(\w+)$/.exec(cursor ?? "") ?? [];
      const found = await selectPages(context.db)
        .where("driveId", "=", driveId)
        .where("trashedAt", "is not", null)
        .whereRef("trashRootId", "=", "id")
        .where(visible(context.actor.rights))
        .$if(at !== undefined, (query) =>
          query.where((eb) => eb(eb.refTuple("trashedAt", "id"), "<", eb.tuple(Number(at), id))),
        )
        .orderBy("trashedAt", "desc")
        .orderBy("id", "desc")
        .limit(limit + 1)
        .execute();
      const { rows, nextCursor } = pageOf(found, limit, (last) => `${last.trashedAt}.${last.id}`);
      context.turn?.read(rows.map((row) => row.scopeId));
      return { items: rows.map((row) => summarize(context.actor.rights, row)), nextCursor };
    },
  }),
  operation({
    name: "erase_page",
    description:
      "Deletes a trashed page and everything under it for good, history included. Needs the admin role.",
    group: "pages",
    effect: "destructive",
    route: "DELETE /api/trash/{pageId}",
    input: z.object({ pageId: Id }),
    output: Nothing,
    async handler(context, { pageId }) {
      await changeTree(context, async (tree) => {
        const page = await requirePage(tree, pageId, "admin", { trashed: true });
        if (page.trashedAt === null) throw new Refusal("conflict", "Move the page to the trash first.");
        const below = await subtree(tree.db, pageId);
        requireWholeSubtree(tree, below, "delete");
        await erasePages(tree, below);
        tree.touch(page.driveId, page.scopeId);
      });
      return {};
    },
  }),
] as const;
