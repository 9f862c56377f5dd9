import type { SelectQueryBuilder } from "kysely";
import type { Page, PageSummary, PageType, Role } from "../../../shared/pages.ts";
import { abilities, type Rights, requireRole } from "../../access/rights.ts";
import { type Db, inBatches, isoTime } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { prepared } from "../../platform/prepared.ts";
import type { Tables } from "../../platform/tables.ts";
import type { Context } from "../operation.ts";

export type PageRow = Tables["pages"] & { parentScopeId: string | null };

/** Pages with what `summarize` needs. Add `where(visible(rights))` before any limit. */
export function selectPages(db: Db): SelectQueryBuilder<Tables, "pages", PageRow> {
  return db
    .selectFrom("pages")
    .selectAll("pages")
    .select((eb) =>
      eb
        .selectFrom("pages as parent")
        .select("parent.scopeId")
        .whereRef("parent.id", "=", "pages.parentId")
        .as("parentScopeId"),
    );
}

/** The page, if the actor holds `role` on it. Inside a transaction, pass it as the context's `db`. */
export async function requirePage(
  { db, actor, turn }: Pick<Context, "db" | "actor" | "turn">,
  pageId: string,
  role: Role,
  options: { trashed?: boolean } = {},
): Promise<PageRow> {
  const page = await selectPages(db).where("pages.id", "=", pageId).executeTakeFirst();
  if (!page || (page.trashedAt !== null && !options.trashed)) notFound("page");
  if (actor.rights.has(page.scopeId)) turn?.read([page.scopeId]);
  else turn?.closed?.(page.scopeId, page.title);
  requireRole(actor.rights, page.scopeId, role, "page");
  return page;
}

/** `requirePage` for many: each page once, in the order given. */
export async function requirePages(
  context: Pick<Context, "db" | "actor" | "turn">,
  pageIds: string[],
  role: Role,
  options: { trashed?: boolean } = {},
): Promise<PageRow[]> {
  const { db, actor, turn } = context;
  const pages: PageRow[] = [];
  const sayWhich =
    (id: string) =>
    (error: unknown): never => {
      if (!(error instanceof Refusal) || pageIds.length === 1) throw error;
      const place = `number ${pageIds.indexOf(id) + 1} of the ${pageIds.length} given`;
      throw new Refusal(error.code, `${error.message} It is ${place}.`);
    };
  for (const ids of inBatches([...new Set(pageIds)])) {
    const rows = await selectPages(db).where("pages.id", "in", ids).execute();
    const open = rows.filter((row) => actor.rights.has(row.scopeId) && (options.trashed || !row.trashedAt));
    turn?.read(open.map(({ scopeId }) => scopeId));
    const byId = new Map(open.map((row) => [row.id, row]));
    for (const id of ids) {
      const page = byId.get(id) ?? (await requirePage(context, id, role, options).catch(sayWhich(id)));
      requireRole(actor.rights, page.scopeId, role, "page");
      pages.push(page);
    }
  }
  return pages;
}

/** A `requirePage` that takes only these types. `needs` says why, as in "has tasks". */
export function requiringType(types: readonly PageType[], needs: string): typeof requirePage {
  return async (...asked) => {
    const page = await requirePage(...asked);
    if (types.includes(page.type)) return page;
    const wanted = types.map((type) => `${type === "AI_CHAT" ? "an" : "a"} ${type}`).join(" or ");
    throw new Refusal("invalid", `Only ${wanted} ${needs}; this page is a ${page.type}.`);
  };
}

export function summarize(rights: Rights, row: PageRow): PageSummary {
  return {
    id: row.id,
    driveId: row.driveId,
    parentId: row.parentScopeId && rights.has(row.parentScopeId) ? row.parentId : null,
    title: row.title,
    type: row.type,
    restricted: row.scopeId === row.id,
    createdAt: isoTime(row.createdAt),
    updatedAt: isoTime(row.updatedAt),
    trashedAt: row.trashedAt === null ? null : isoTime(row.trashedAt),
    can: abilities(rights, row.scopeId),
  };
}

export type Ancestor = Pick<Tables["pages"], "id" | "parentId" | "scopeId" | "title" | "type" | "trashedAt">;

const selfAndAbove = prepared((db, ...parentIds: string[]) => {
  const columns = [
    "pages.id",
    "pages.parentId",
    "pages.scopeId",
    "pages.title",
    "pages.type",
    "pages.trashedAt",
  ] as const;
  return db
    .withRecursive("above", (query) =>
      query
        .selectFrom("pages")
        .select(columns)
        .where("id", "in", parentIds)
        .union(query.selectFrom("above").innerJoin("pages", "pages.id", "above.parentId").select(columns)),
    )
    .selectFrom("above")
    .selectAll()
    .$castTo<Ancestor>();
});

/** For each page, everything above it from the top down, whoever may see it. */
export async function lineages(
  db: Db,
  pages: { id: string; parentId: string | null }[],
): Promise<Map<string, Ancestor[]>> {
  const known = new Map<string, Ancestor>();
  for (const parentIds of inBatches([...new Set(pages.flatMap((page) => page.parentId ?? []))])) {
    const rows = await selfAndAbove(db, ...parentIds);
    for (const row of rows) known.set(row.id, row);
  }
  const above = (parentId: string | null): Ancestor[] => {
    const parent = parentId === null ? undefined : known.get(parentId);
    return parent ? [...above(parent.parentId), parent] : [];
  };
  return new Map(pages.map((page) => [page.id, above(page.parentId)]));
}

/** Adds to each page its ancestors and its path in its drive, leaving out those that the actor cannot open. */
export async function locate<T extends { id: string; parentId: string | null; title: string }>(
  { db, actor, turn }: Pick<Context, "db" | "actor" | "turn">,
  pages: T[],
): Promise<(T & Pick<Page, "path" | "ancestors">)[]> {
  const all = await lineages(db, pages);
  return pages.map((page) => {
    const open = (all.get(page.id) ?? []).filter((ancestor) => actor.rights.has(ancestor.scopeId));
    turn?.read(open.map((ancestor) => ancestor.scopeId));
    const path = [...open, page].map(({ title }) => `/${title}`).join("");
    return { ...page, path, ancestors: open.map(({ id, title, type }) => ({ id, title, type })) };
  });
}

export type Descendant = Pick<Tables["pages"], "id" | "scopeId" | "trashRootId"> & { depth: number };

/** A page, at depth 0, and everything under it, trashed or not, whoever may see it. */
export function subtree(db: Db, pageId: string): Promise<Descendant[]> {
  const columns = ["pages.id", "pages.scopeId", "pages.trashRootId"] as const;
  return db
    .withRecursive("below(id, scopeId, trashRootId, depth)", (query) =>
      query
        .selectFrom("pages")
        .select(columns)
        .select((eb) => eb.lit<number>(0).as("depth"))
        .where("id", "=", pageId)
        .unionAll(
          query
            .selectFrom("below")
            .innerJoin("pages", "pages.parentId", "below.id")
            .select(columns)
            .select((eb) => eb("below.depth", "+", eb.lit(1)).as("depth")),
        ),
    )
    .selectFrom("below")
    .selectAll()
    .$castTo<Descendant>()
    .execute();
}
