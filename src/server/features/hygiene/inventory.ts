import type { Actor } from "../../access/actor.ts";
import { atLeast } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import type { Tables } from "../../platform/tables.ts";

/** The folder at the top of a drive that holds what was attached to conversations. */
export const ATTACHMENTS_FOLDER = "_agent";

const FILE_COLUMNS = [
  "version",
  "kind",
  "mediaType",
  "size",
  "sha256",
  "date",
  "width",
  "height",
  "likeness",
] as const;

type Placed = Pick<Tables["pages"], "id" | "parentId" | "scopeId" | "title">;

export type InventoryFile = Placed &
  Pick<Tables["pages"], "createdAt"> &
  Pick<Tables["fileInfo"], (typeof FILE_COLUMNS)[number]>;

export interface Inventory {
  files: InventoryFile[];
  /** Folders with nothing in them but other such folders, parents before their children. */
  emptyFolders(isWanted: (id: string) => boolean): Placed[];
}

function loadFiles(db: Db, driveId: string): Promise<InventoryFile[]> {
  return db
    .selectFrom("pages")
    .innerJoin("fileInfo", "fileInfo.pageId", "pages.id")
    .select(["id", "parentId", "scopeId", "title", "createdAt"])
    .select(FILE_COLUMNS)
    .where("driveId", "=", driveId)
    .where("trashedAt", "is", null)
    .execute();
}

/** Pages that an attached source keeps in step, and the folders that automations move files into. */
async function managedIds(db: Db, driveId: string): Promise<Set<string | null>> {
  const sources = db.selectFrom("sources").where("driveId", "=", driveId);
  const [roots, entries, automations] = await Promise.all([
    sources.select("folderId as id").execute(),
    db
      .selectFrom("sourceEntries")
      .select("pageId as id")
      .where("sourceId", "in", sources.select("id"))
      .execute(),
    db.selectFrom("automations").select("action").where("driveId", "=", driveId).execute(),
  ]);
  const folders = automations.flatMap(({ action }) => JSON.parse(action).parentId ?? []);
  return new Set([...[...roots, ...entries].map(({ id }) => id), ...folders]);
}

/**
 * What in a drive may be tidied: what the actor can edit, and that lies in plain folders. A document's or a
 * conversation's attachments belong to it, and restricted pages were set apart on purpose.
 */
export async function takeInventory(db: Db, { rights }: Actor, driveId: string): Promise<Inventory> {
  const [files, managed, others] = await Promise.all([
    loadFiles(db, driveId),
    managedIds(db, driveId),
    db
      .selectFrom("pages")
      .select(["id", "parentId", "scopeId", "title", "type"])
      .where("driveId", "=", driveId)
      .where("type", "!=", "FILE")
      .where("trashedAt", "is", null)
      .execute(),
  ]);
  const byId = new Map(others.map((page) => [page.id, page]));
  const ancestry = (id: string | null): Placed[] => {
    const page = id === null ? undefined : byId.get(id);
    return page ? [...ancestry(page.parentId), page] : [];
  };
  const folders = others.filter(
    ({ id, type }) => type === "FOLDER" && ancestry(id)[0]?.title !== ATTACHMENTS_FOLDER,
  );
  const plain = new Set<string | null>([null, ...folders.map(({ id }) => id)]);
  const isFree = ({ id, scopeId }: Placed): boolean =>
    atLeast(rights.get(scopeId), "editor") && id !== scopeId && !managed.has(id);
  return {
    files: files.filter((file) => plain.has(file.parentId) && isFree(file)),
    emptyFolders(isWanted) {
      const inUse = new Set<string | null>();
      const use = (id: string | null): void => {
        if (inUse.has(id)) return;
        inUse.add(id);
        if (id !== null) use(byId.get(id)?.parentId ?? null);
      };
      for (const { parentId } of files) use(parentId);
      for (const page of others) if (!plain.has(page.id) || !isFree(page) || isWanted(page.id)) use(page.id);
      const depths = new Map(folders.map(({ id }) => [id, ancestry(id).length]));
      return folders
        .filter(({ id }) => !inUse.has(id))
        .sort((a, b) => (depths.get(a.id) ?? 0) - (depths.get(b.id) ?? 0));
    },
  };
}
