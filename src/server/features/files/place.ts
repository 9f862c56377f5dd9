import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { visible, withCurrentRights } from "../../access/rights.ts";
import { Refusal } from "../../platform/errors.ts";
import { markStale } from "../../platform/stale.ts";
import { Title } from "../fields.ts";
import type { Context } from "../operation.ts";
import { type PageRow, requirePage } from "../pages/queries.ts";
import {
  addPage,
  checkDepth,
  type Destination,
  requireDestination,
  type TreeContext,
  updatePages,
} from "../pages/tree.ts";
import { ATTACHED } from "../sources/read.ts";
import type { Place } from "../turn.ts";
import { addVersions, currentVersion, type FileVersion, type Stored } from "./store.ts";

type Reader = Pick<Context, "db" | "actor">;

const Segment = Title.refine((name) => name !== "." && name !== "..", "must not be . or ..");
export const Path = z
  .string()
  .transform((path) => path.split("/"))
  .pipe(z.array(Segment).max(LIMITS.treeDepth));

export const Modified = z
  .number()
  .min(0)
  .max(Date.UTC(9999, 0))
  .describe("When the file was last changed, in milliseconds since 1970. Its date, unless it holds one.");

/** Where a file goes: a path below a page, or below the top of a drive. */
export interface Target {
  driveId?: string | undefined;
  parentId?: string | undefined;
  path: string[];
  /** Makes a new page even if one has this name. */
  attach?: boolean | undefined;
}

/** The page that an upload of this name goes into (a FILE) or below (any other). */
export async function childNamed(
  { db, actor }: Reader,
  { driveId, parentId }: { driveId: string; parentId: string | null },
  title: string,
  isFile: boolean,
): Promise<string | undefined> {
  const page = await db
    .selectFrom("pages")
    .select("id")
    .where("title", "=", title)
    .where("driveId", "=", driveId)
    .where("parentId", parentId ? "=" : "is", parentId)
    .where("type", isFile ? "=" : "!=", "FILE")
    .where("trashedAt", "is", null)
    .where(visible(actor.rights))
    .orderBy("createdAt")
    .orderBy("id")
    .executeTakeFirst();
  return page?.id;
}

/** The version that new bytes would replace. */
export async function requireReplaceable(reader: Reader, page: PageRow): Promise<FileVersion> {
  const current = await currentVersion(reader.db, page.id);
  if (!current.blobKey.startsWith(ATTACHED)) return current;
  throw new Refusal(
    "conflict",
    `“${page.title}” is in an attached source, which is never written to. Upload it under another name.`,
  );
}

/** The FILE page that gets a new version, or else where to make one, and the folders to make first. */
type Found = { page: PageRow; current: FileVersion } | { to: Destination; folders: string[] };

/** Refuses what the actor may not do. Call it before a byte is read, to refuse early. */
export async function findPlace(reader: Reader, { path, attach, ...start }: Target): Promise<Found> {
  let parentId = start.parentId ?? null;
  const parent = parentId ? await requirePage(reader, parentId, "viewer") : undefined;
  const driveId = start.driveId ?? parent?.driveId ?? "";
  let found = 0;
  for (const title of attach ? [] : path) {
    const isLast = found === path.length - 1;
    const id = await childNamed(reader, { driveId, parentId }, title, isLast);
    if (!id) break;
    if (isLast) {
      const page = await requirePage(reader, id, "editor");
      return { page, current: await requireReplaceable(reader, page) };
    }
    parentId = id;
    found++;
  }
  const to = await requireDestination(reader, { driveId, parentId });
  const folders = path.slice(found, -1);
  checkDepth(to.depth + folders.length);
  return { to, folders };
}

/** The page that uploads below this path go into. Folders that are missing are made. */
export async function placeFolder(
  transaction: TreeContext,
  driveId: string,
  path: string[],
): Promise<string> {
  const tree = await withCurrentRights(transaction);
  let parentId: string | null = null;
  for (const title of path) {
    const place: Place = { driveId, parentId };
    parentId =
      (await childNamed(tree, place, title, false)) ??
      (await addPage(tree, await requireDestination(tree, place), { title, type: "FOLDER" })).id;
  }
  return (await requirePage(tree, parentId ?? "", "editor")).id;
}

export type Content = Stored & { mediaType: string; modifiedAt?: number | null };

export async function addVersion(
  tree: TreeContext,
  page: PageRow,
  number: number,
  content: Content,
): Promise<void> {
  await updatePages(tree.db, [page], { updatedAt: Date.now() });
  await markStale(tree.db, [page.id]);
  await addVersions(tree.db, tree.actor.author.id, [{ ...content, pageId: page.id, number }]);
  tree.touch(page.driveId, page.scopeId);
}

/** Makes stored bytes the file at `target`. If it has those very bytes already, they are not `used`. */
export async function placeFile(
  transaction: TreeContext,
  target: Target,
  { modifiedAt, ...content }: Content,
): Promise<{ pageId: string; used: boolean }> {
  const tree = await withCurrentRights(transaction);
  const place = await findPlace(tree, target);
  // Zero is what senders give for a time that they do not know.
  const dated = { ...content, modifiedAt: modifiedAt ? Math.floor(modifiedAt) : null };
  if ("page" in place) {
    const used = place.current.sha256 !== content.sha256;
    if (used) await addVersion(tree, place.page, place.current.number + 1, dated);
    return { pageId: place.page.id, used };
  }
  let { to } = place;
  for (const title of place.folders) {
    const { id } = await addPage(tree, to, { title, type: "FOLDER" });
    to = { ...to, parentId: id, depth: to.depth + 1 };
  }
  const { id: pageId } = await addPage(tree, to, { title: target.path.at(-1) ?? "", type: "FILE" });
  await addVersions(tree.db, tree.actor.author.id, [{ ...dated, pageId, number: 1 }]);
  return { pageId, used: true };
}
