import { generateKeyBetween } from "fractional-indexing";
import { LIMITS } from "../../../shared/limits.ts";
import { newId } from "../../platform/ids.ts";
import { markStale } from "../../platform/stale.ts";
import { Title } from "../fields.ts";
import { addVersions } from "../files/store.ts";
import { lineages, type PageRow, selectPages } from "../pages/queries.ts";
import { restorePage } from "../pages/trash.ts";
import {
  addPages,
  type Destination,
  type PlacedPage,
  positionAt,
  type TreeContext,
  updatePages,
} from "../pages/tree.ts";
import type { Listed } from "./origin.ts";
import { ATTACHED, type Entry, type SourceRow } from "./read.ts";

/** A new or changed file, read and ready to be recorded. */
export type Examined = Listed & { sha256: string; mediaType: string; entry: Entry | undefined };

/** "a/b/" for both "a/b/c" and "a/b/c/"; empty at the top. */
export const folderOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf("/") + 1);

function titleOf(path: string): string {
  const name = path.slice(folderOf(path).length).replace(/\/$/, "").normalize("NFC");
  return Title.safeParse(name.slice(-LIMITS.titleChars).toWellFormed()).data ?? "Untitled";
}

const pageById = ({ db }: TreeContext, id: string | null): Promise<PageRow | undefined> =>
  selectPages(db)
    .where("id", "=", id ?? "")
    .executeTakeFirst();

/** Brings back the page of something that has returned to the source. */
async function bringBack(tree: TreeContext, entry: Entry): Promise<void> {
  const page = await pageById(tree, entry.pageId);
  if (page) await restorePage(tree, page);
  await tree.db.updateTable("sourceEntries").set({ missing: 0 }).where("id", "=", entry.id).execute();
}

/** Records one batch of a scan, inside one transaction. Pages stay wherever people have moved them. */
export class Shelf {
  readonly #tree: TreeContext;
  readonly #source: SourceRow;
  /** By path. Undefined for a folder that someone has trashed or deleted: nothing new goes there. */
  readonly #folders = new Map<string, { to: Destination; last: string } | undefined>();

  constructor(tree: TreeContext, source: SourceRow) {
    this.#tree = tree;
    this.#source = source;
  }

  async put(files: Examined[]): Promise<void> {
    const { db, actor } = this.#tree;
    const added: { file: Examined; page: PlacedPage; entry: Entry }[] = [];
    for (const file of files) {
      if (file.entry) {
        await this.#update(file, file.entry);
        continue;
      }
      const page = await this.#place(file.path, "FILE");
      if (page) added.push({ file, page, entry: this.#entry(file.path, file.stamp, page.id) });
    }
    if (added.length === 0) return;
    await addPages(
      this.#tree,
      added.map(({ page }) => page),
    );
    await db
      .insertInto("sourceEntries")
      .values(added.map(({ entry }) => entry))
      .execute();
    await addVersions(
      db,
      actor.author.id,
      added.map(({ file, page, entry }) => versionOf(file, entry, page.id, 1)),
    );
  }

  #entry(path: string, stamp: string, pageId: string): Entry {
    return { id: newId(), sourceId: this.#source.id, path, stamp, pageId, missing: 0 };
  }

  async #place(path: string, type: "FILE" | "FOLDER"): Promise<PlacedPage | undefined> {
    const folder = await this.#folder(folderOf(path));
    if (!folder) return undefined;
    const position = folder.last;
    folder.last = generateKeyBetween(position, null);
    return { id: newId(), title: titleOf(path), type, to: folder.to, position };
  }

  async #folder(path: string): Promise<{ to: Destination; last: string } | undefined> {
    if (this.#folders.has(path)) return this.#folders.get(path);
    const { db } = this.#tree;
    const page = await pageById(this.#tree, path ? await this.#folderPage(path) : this.#source.folderId);
    this.#folders.set(path, undefined);
    if (page?.trashedAt !== null) return undefined;
    const depth = ((await lineages(db, [page])).get(page.id)?.length ?? 0) + 1;
    const to = { driveId: page.driveId, parentId: page.id, scopeId: page.scopeId, depth };
    if (depth < LIMITS.treeDepth) this.#folders.set(path, { to, last: await positionAt(db, to) });
    return this.#folders.get(path);
  }

  async #folderPage(path: string): Promise<string | null> {
    const { db } = this.#tree;
    const entry = await db
      .selectFrom("sourceEntries")
      .selectAll()
      .where("sourceId", "=", this.#source.id)
      .where("path", "=", path)
      .executeTakeFirst();
    if (entry?.missing && (await this.#folder(folderOf(path)))) await bringBack(this.#tree, entry);
    if (entry) return entry.pageId;
    const page = await this.#place(path, "FOLDER");
    if (!page) return null;
    await addPages(this.#tree, [page]);
    await db
      .insertInto("sourceEntries")
      .values(this.#entry(path, "", page.id))
      .execute();
    return page.id;
  }

  async #update(file: Examined, entry: Entry): Promise<void> {
    const tree = this.#tree;
    const { db } = tree;
    if (entry.missing) {
      if (!(await this.#folder(folderOf(file.path)))) return;
      await bringBack(tree, entry);
    }
    await db.updateTable("sourceEntries").set({ stamp: file.stamp }).where("id", "=", entry.id).execute();
    const page = await pageById(tree, entry.pageId);
    // The source no longer has the earlier bytes, so their version goes.
    const old = await db
      .deleteFrom("fileVersions")
      .where("pageId", "=", page?.id ?? "")
      .where("sha256", "!=", file.sha256)
      .returning("number")
      .executeTakeFirst();
    if (!page || !old) return;
    await addVersions(db, tree.actor.author.id, [versionOf(file, entry, page.id, old.number + 1)]);
    await updatePages(db, [page], { updatedAt: Date.now() });
    await markStale(db, [page.id]);
    tree.touch(page.driveId, page.scopeId);
  }
}

function versionOf(
  { size, sha256, mediaType, modifiedAt }: Examined,
  entry: Entry,
  pageId: string,
  number: number,
): Parameters<typeof addVersions>[2][number] {
  return { pageId, number, blobKey: ATTACHED + entry.id, size, sha256, mediaType, modifiedAt };
}
