import type { Page, PageType, TreeItem } from "../../../shared/pages.ts";
import { visible } from "../../access/rights.ts";
import { notFound } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import { pageOf } from "../fields.ts";
import { currentVersion } from "../files/store.ts";
import type { Context } from "../operation.ts";
import { locate, requirePage, selectPages, summarize } from "./queries.ts";

/** A page without its text. */
export async function describePage(
  context: Context,
  pageId: string,
  options: { trashed?: boolean } = {},
): Promise<Page> {
  const [row = notFound("page")] = await locate(context, [
    await requirePage(context, pageId, "viewer", options),
  ]);
  const page = { ...summarize(context.actor.rights, row), path: row.path, ancestors: row.ancestors };
  if (row.type !== "FILE") return page;
  const { size, mediaType } = await currentVersion(context.db, pageId);
  return { ...page, file: { size, mediaType } };
}

interface Listing {
  driveId: string;
  parentId?: string | null | undefined;
  type?: PageType | undefined;
  maxFiles?: number | undefined;
  cursor?: string | undefined;
  limit: number;
}

/** One page of a parent's children. The top of a drive also has the restricted pages whose parents are closed. */
export async function listChildren(
  context: Context,
  { driveId, parentId, type, maxFiles, cursor, limit }: Listing,
): Promise<{ items: TreeItem[]; nextCursor: string | null; filesLeftOut?: number }> {
  const { rights } = context.actor;
  if (!parentId) await requireDrive(context, driveId);
  else if ((await requirePage(context, parentId, "viewer")).driveId !== driveId) notFound("page");
  const pages = selectPages(context.db)
    .select((eb) =>
      eb
        .exists(
          eb
            .selectFrom("pages as child")
            .select("child.id")
            .whereRef("child.parentId", "=", "pages.id")
            .where("child.trashedAt", "is", null)
            .where(visible(rights, "child.scopeId")),
        )
        .as("hasChildren"),
    )
    .where("trashedAt", "is", null)
    .where((eb) => eb.and(type ? [eb("type", "=", type)] : []))
    .orderBy("position");
  const here = pages
    .where("driveId", "=", driveId)
    .where("parentId", parentId ? "=" : "is", parentId ?? null)
    .where(visible(rights));
  const files =
    maxFiles === undefined
      ? []
      : await here
          .clearSelect()
          .clearOrderBy()
          .select((eb) => ["scopeId", eb.fn.countAll<number>().as("count")])
          .where("type", "=", "FILE")
          .groupBy("scopeId")
          .execute();
  const fileCount = files.reduce((sum, { count }) => sum + count, 0);
  const crowded = fileCount > (maxFiles ?? 0);
  const children = await here
    .$if(crowded, (query) => query.where("type", "!=", "FILE"))
    .where("position", ">", cursor ?? "")
    .limit(limit + 1)
    .execute();
  const { rows, nextCursor } = pageOf(children, limit, (last) => last.position);
  if (!parentId && nextCursor === null) {
    const restricted = await pages.where(visible(rights, "pages.id")).execute();
    rows.push(
      ...restricted.filter(
        (row) => row.driveId === driveId && row.parentScopeId && !rights.has(row.parentScopeId),
      ),
    );
  }
  context.turn?.read([...rows, ...files].map((row) => row.scopeId));
  return {
    items: rows.map((row) => ({ ...summarize(rights, row), hasChildren: Boolean(row.hasChildren) })),
    nextCursor,
    ...(crowded && { filesLeftOut: fileCount }),
  };
}
