import { generateKeyBetween } from "fractional-indexing";
import type { RawBuilder, Updateable } from "kysely";
import { LIMITS } from "../../../shared/limits.ts";
import { hasText } from "../../../shared/page-types.ts";
import type { PageType } from "../../../shared/pages.ts";
import { normalizeText } from "../../../shared/text.ts";
import { atLeast } from "../../access/rights.ts";
import { type Db, exclusively, inBatches } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { addJobs } from "../../platform/jobs.ts";
import { markStale } from "../../platform/stale.ts";
import type { Tables } from "../../platform/tables.ts";
import { checkLength } from "../../sync/documents.ts";
import { seedDocuments } from "../../sync/log.ts";
import { appendDeeds, audit, type Deed } from "../audit/record.ts";
import { auditMove, reportChange } from "../audit/writes.ts";
import { requireDrive } from "../drives/queries.ts";
import { retypeFile } from "../files/retype.ts";
import type { Context } from "../operation.ts";
import { addStudies } from "../studies/records.ts";
import type { Place } from "../turn.ts";
import { nameKey } from "./name-key.ts";
import { type Descendant, lineages, type PageRow, requirePage, subtree } from "./queries.ts";

/** A context whose `db` is the transaction of `changeTree`. */
export interface TreeContext extends Pick<Context, "db" | "actor" | "turn"> {
  /** Has the readers of a scope told, once the transaction commits. */
  touch(driveId: string, scopeId: string): void;
  /** Has live subscriptions checked again, once the transaction commits. */
  accessChanged(): void;
  /** Has the storage of deleted pages freed, once the transaction commits. */
  pagesErased(): void;
  /** What `audit` has been told so far. */
  deeds: Deed[];
}

/** Changes to the tree and its access run one at a time, so that two moves cannot make a cycle. */
export async function changeTree<T>(
  { db, bus, actor, turn }: Context,
  work: (tree: TreeContext) => Promise<T>,
): Promise<T> {
  const touched = new Map<string, Set<string>>();
  let recheck = false;
  let erased = false;
  const result = await exclusively(db, "tree", async (trx) => {
    const deeds: Deed[] = [];
    const done = await work({
      db: trx,
      deeds,
      actor,
      turn,
      touch: (driveId, scopeId) =>
        touched.set(driveId, (touched.get(driveId) ?? new Set<string>()).add(scopeId)),
      accessChanged: () => {
        recheck = true;
      },
      pagesErased: () => {
        erased = true;
      },
    });
    await appendDeeds(trx, deeds);
    return done;
  });
  if (erased) await bus.publish("erased", {});
  if (recheck) await bus.publish("access", {});
  for (const [driveId, scopeIds] of touched) await bus.publish("tree", { driveId, scopeIds: [...scopeIds] });
  return result;
}

export interface Destination extends Place {
  scopeId: string;
  /** How many pages are above one put here. */
  depth: number;
}

/** A parent page, or the top of a drive, that the actor may add pages to. */
export async function requireDestination(
  context: Pick<Context, "db" | "actor" | "turn">,
  place: { driveId?: string | undefined; parentId?: string | null | undefined },
): Promise<Destination> {
  if (!place.parentId) {
    const drive = await requireDrive(context, place.driveId ?? notFound("drive"), "editor");
    return { driveId: drive.id, parentId: null, scopeId: drive.id, depth: 0 };
  }
  const parent = await requirePage(context, place.parentId, "editor");
  if (place.driveId && place.driveId !== parent.driveId)
    throw new Refusal("invalid", "That parent is in another drive.");
  if (parent.type === "FILE") throw new Refusal("invalid", "A file cannot hold pages.");
  const depth = ((await lineages(context.db, [parent])).get(parent.id)?.length ?? 0) + 1;
  return { driveId: parent.driveId, parentId: parent.id, scopeId: parent.scopeId, depth };
}

export function checkDepth(depth: number): void {
  if (depth >= LIMITS.treeDepth)
    throw new Refusal("too_large", `Pages nest at most ${LIMITS.treeDepth} deep.`);
}

/** A position just before the sibling at `next`, or after all siblings. Trashed ones keep theirs. */
export async function positionAt(db: Db, { driveId, parentId }: Place, next?: string): Promise<string> {
  const previous = await db
    .selectFrom("pages")
    .select("position")
    .where("driveId", "=", driveId)
    .where("parentId", parentId ? "=" : "is", parentId)
    .$if(next !== undefined, (query) => query.where("position", "<", next ?? ""))
    .orderBy("position", "desc")
    .limit(1)
    .executeTakeFirst();
  return generateKeyBetween(previous?.position, next);
}

export async function updatePages(
  db: Db,
  pages: { id: string }[],
  values: Updateable<Tables["pages"]>,
): Promise<void> {
  for (const ids of inBatches(pages.map((page) => page.id))) {
    await db.updateTable("pages").set(values).where("id", "in", ids).execute();
  }
}

/** Puts pages of one drive in the trash. An agent can restore a page, and that must not make anything public. */
export async function markTrashed(
  tree: TreeContext,
  {
    driveId,
    pages,
    trashRootId,
  }: { driveId: string; pages: { id: string }[]; trashRootId: string | RawBuilder<string> },
): Promise<void> {
  const { db } = tree;
  const trashed = { trashedAt: Date.now(), trashRootId };
  for (const ids of inBatches(pages.map((page) => page.id))) {
    await db.updateTable("pages").set(trashed).where("id", "in", ids).execute();
    const media = db
      .updateTable("media")
      .set({ public: 0 })
      .where("pageId", "in", ids)
      .where("public", "=", 1);
    for (const { pageId } of await media.returning("pageId").execute())
      audit(tree, { action: "publishing.media_closed", driveId, pageId, reason: "went to the trash" });
  }
}

export interface NewPage {
  id?: string;
  title: string;
  type: PageType;
  content?: string | undefined;
}

export interface PlacedPage extends NewPage {
  id: string;
  to: Destination;
  position: string;
}

/** Adds pages whose ids and positions are settled. Gives the first version of each document, by id. */
export async function addPages(tree: TreeContext, pages: PlacedPage[]): Promise<Map<string, string>> {
  const { db, actor } = tree;
  const texts = new Map<string, string>();
  const made = { createdBy: actor.author.id, createdAt: Date.now(), updatedAt: Date.now() };
  const rows = pages.map(({ id, title, type, content, position, to }) => {
    const text = normalizeText(content ?? "");
    if (hasText(type)) texts.set(id, text);
    else if (text) throw new Refusal("invalid", `Only a DOCUMENT or a STUDY has content; this is a ${type}.`);
    checkLength(text.length);
    checkDepth(to.depth);
    const { driveId, parentId, scopeId } = to;
    return { id, driveId, parentId, scopeId, type, title, nameKey: nameKey(title), position, ...made };
  });
  for (const batch of inBatches(rows)) await db.insertInto("pages").values(batch).execute();
  await addStudies(
    db,
    rows.flatMap(({ id, type }) => (type === "STUDY" ? id : [])),
  );
  const versions = await seedDocuments(db, actor.author.id, texts);
  await markStale(
    db,
    rows.map(({ id }) => id),
  );
  for (const { id, driveId, scopeId, title, parentId } of rows) {
    await reportChange(tree, { kind: "created", pageId: id, version: versions.get(id), title, parentId });
    tree.touch(driveId, scopeId);
  }
  return versions;
}

/** Adds a page after its siblings, and gives a document's first version with it. */
export async function addPage(
  tree: TreeContext,
  to: Destination,
  page: NewPage,
): Promise<{ id: string; version?: string }> {
  const { id = newId() } = page;
  const versions = await addPages(tree, [{ ...page, id, to, position: await positionAt(tree.db, to) }]);
  return { id, version: versions.get(id) };
}

export async function renamePage(tree: TreeContext, page: PageRow, title: string): Promise<void> {
  if (title === page.title) return;
  await updatePages(tree.db, [page], { title, nameKey: nameKey(title), updatedAt: Date.now() });
  if (page.type === "FILE") await retypeFile(tree.db, page, title);
  await markStale(tree.db, [page.id]);
  await reportChange(tree, { kind: "renamed", pageId: page.id, from: page.title, to: title });
  tree.touch(page.driveId, page.scopeId);
}

/** Nobody takes away, with a folder, pages in it that are closed to them. */
export function requireWholeSubtree(
  { actor }: Pick<Context, "actor">,
  pages: { scopeId: string }[],
  verb: string,
): void {
  if (pages.every((page) => atLeast(actor.rights.get(page.scopeId), "editor"))) return;
  throw new Refusal(
    "forbidden",
    `This holds restricted pages that you cannot edit, so you cannot ${verb} it.`,
  );
}

/** Gives a page's subtree a new parent. Pages that are not restricted take on the access of their new place. */
export async function reparent(
  tree: TreeContext,
  page: PageRow,
  to: Omit<Destination, "depth">,
  below: Descendant[],
  position: string,
): Promise<void> {
  const { db } = tree;
  await updatePages(db, [page], { parentId: to.parentId, position });
  if (page.scopeId !== page.id && page.scopeId !== to.scopeId) {
    await updatePages(
      db,
      below.filter(({ scopeId }) => scopeId === page.scopeId),
      { scopeId: to.scopeId },
    );
    auditMove(tree, page, to);
    tree.accessChanged();
  }
  if (page.driveId !== to.driveId) {
    await updatePages(db, below, { driveId: to.driveId });
    await addJobs(db, "review", [to.driveId]);
    for (const scopeIds of inBatches(below.filter(({ id, scopeId }) => id === scopeId).map(({ id }) => id))) {
      await db.updateTable("grants").set({ driveId: to.driveId }).where("scopeId", "in", scopeIds).execute();
    }
    tree.accessChanged();
  }
  tree.touch(page.driveId, page.scopeId);
  tree.touch(to.driveId, page.scopeId === page.id ? page.id : to.scopeId);
}

export interface Move {
  driveId?: string | undefined;
  /** Null for the top of the drive. */
  parentId: string | null;
  /** The sibling that it goes before; at the end when absent. */
  beforeId?: string | null | undefined;
}

export async function movePage(tree: TreeContext, page: PageRow, move: Move): Promise<void> {
  const { db } = tree;
  const to = await requireDestination(tree, {
    parentId: move.parentId,
    driveId: move.driveId ?? (move.parentId ? undefined : page.driveId),
  });
  const below = await subtree(db, page.id);
  if (below.some(({ id }) => id === to.parentId))
    throw new Refusal("invalid", "A page cannot be moved into itself.");
  checkDepth(to.depth + below.reduce((deepest, { depth }) => Math.max(deepest, depth), 0));
  if (to.driveId !== page.driveId) requireWholeSubtree(tree, below, "move");
  const next = move.beforeId ? await requirePage(tree, move.beforeId, "viewer") : undefined;
  if (next && (next.parentId !== to.parentId || next.driveId !== to.driveId)) {
    throw new Refusal("invalid", "beforeId must name a page that is already in the destination.");
  }
  await reparent(tree, page, to, below, await positionAt(db, to, next?.position));
  const from = { driveId: page.driveId, parentId: page.parentId, position: page.position };
  await reportChange(tree, {
    kind: "moved",
    pageId: page.id,
    from,
    to: { driveId: to.driveId, parentId: to.parentId },
    at: Date.now(),
    pages: below.filter(({ trashRootId }) => trashRootId === null).length,
  });
}
