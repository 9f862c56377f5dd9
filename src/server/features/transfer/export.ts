import { makeZip } from "client-zip";
import { hasText } from "../../../shared/page-types.ts";
import type { PageType } from "../../../shared/pages.ts";
import { MANIFEST } from "../../../shared/transfer.ts";
import { visible } from "../../access/rights.ts";
import { notFound } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import { disposition, streamed } from "../files/download.ts";
import { currentVersion } from "../files/store.ts";
import type { Context } from "../operation.ts";
import { requirePage } from "../pages/queries.ts";
import { storedText } from "../search/sources.ts";
import { breathe } from "./breathe.ts";
import { relativeLinks } from "./links-out.ts";
import { type Listing, writeManifest } from "./manifest.ts";
import { namer, suffixOf } from "./names.ts";
import { PAGE_DATA } from "./page-data.ts";

interface Node {
  id: string;
  title: string;
  type: PageType;
  children: Node[];
}

interface Placed extends Node {
  path: string;
  /** Whether the path gives the title. */
  isNamed: boolean;
}

type ZipEntry = { name: string; lastModified: Date; mode: number } & (
  | { input: string }
  | { input: AsyncIterable<Uint8Array>; size: number }
  | { input?: never }
);

/** One date for every entry, so that equal pages give equal bytes. Zip dates are local. */
const FILE = { lastModified: new Date(2000, 0, 1), mode: 0o644 };
const BOM = "\uFEFF";

/** What the actor can open, as they see it: a page whose parent is closed to them is at the drive's top. */
async function readTree({ db, actor }: Context, driveId: string, pageIds?: string[]): Promise<Node[]> {
  const rows = await db
    .selectFrom("pages")
    .select(["id", "parentId", "title", "type"])
    .where("driveId", "=", driveId)
    .where("trashedAt", "is", null)
    .where(visible(actor.rights))
    .orderBy("parentId")
    .orderBy("position")
    .execute();
  const nodes = new Map<string, Node & { parentId: string | null }>(
    rows.map((row) => [row.id, { ...row, children: [] }]),
  );
  const top: Node[] = [];
  const adopted: Node[] = [];
  for (const node of nodes.values())
    (node.parentId === null ? top : (nodes.get(node.parentId)?.children ?? adopted)).push(node);
  if (!pageIds) return [...top, ...adopted];
  const chosen = new Set(pageIds);
  // A page under another that was chosen comes with that one.
  const isChosenOrBelow = (id: string | null): boolean =>
    id !== null && (chosen.has(id) || isChosenOrBelow(nodes.get(id)?.parentId ?? null));
  return [...chosen]
    .map((id) => nodes.get(id) ?? notFound("page"))
    .filter(({ parentId }) => !isChosenOrBelow(parentId));
}

async function place(nodes: Node[], prefix: string, placed: Map<string, Placed>): Promise<void> {
  const nameOf = namer();
  for (const node of nodes) {
    await breathe();
    const name = nameOf(node.title, node.type);
    const path = prefix + name + suffixOf(node.type);
    placed.set(node.id, { ...node, path, isNamed: name === node.title });
    if (node.children.length > 0) await place(node.children, `${prefix}${name}/`, placed);
  }
}

const isEmptyFolder = (node: Node): boolean => node.type === "FOLDER" && node.children.every(isEmptyFolder);

interface Zipping {
  driveId: string;
  manifest: boolean;
}

async function* zipEntries(
  context: Context,
  pages: Map<string, Placed>,
  { driveId, manifest }: Zipping,
): AsyncGenerator<ZipEntry> {
  const { db, blobs } = context;
  const listings: Listing[] = [];
  for (const page of pages.values()) {
    await breathe();
    const { id, path, type } = page;
    const listing: Listing = { path, title: page.isNamed ? undefined : page.title };
    const data = await PAGE_DATA[type]?.save(context, id, (other) => pages.get(other)?.path);
    if (type === "FOLDER") {
      listing.empty = isEmptyFolder(page) || undefined;
      yield { ...FILE, name: `${path}/`, mode: 0o755 };
    } else if (type === "FILE") {
      const { blobKey, size, mediaType } = await currentVersion(db, id);
      Object.assign(listing, { type, mediaType });
      yield { ...FILE, name: path, size, input: blobs.read(blobKey) };
    } else if (type === "DOCUMENT") {
      // Straight from the log, which has all that anyone has seen: no room opens for each page.
      const stored = await storedText(db, id);
      const { text, ...links } = await relativeLinks(stored, path, pages, driveId);
      Object.assign(listing, links);
      // A reader takes off one byte order mark.
      yield { ...FILE, name: path, input: text.startsWith(BOM) ? BOM + text : text };
    } else {
      listing.type = type;
      const input = hasText(type) ? await storedText(db, id) : PAGE_DATA[type]?.markdown?.(data);
      yield { ...FILE, name: path, input: input ?? "" };
    }
    listings.push({ ...listing, data });
  }
  if (manifest) yield { ...FILE, name: MANIFEST, input: writeManifest(listings) };
}

/** A zip that is made as it is sent. */
async function zipOf(context: Context, name: string, nodes: Node[], zipping: Zipping): Promise<Response> {
  const pages = new Map<string, Placed>();
  await place(nodes, "", pages);
  return streamed(makeZip(zipEntries(context, pages, zipping)), {
    "content-type": "application/zip",
    "content-disposition": disposition("attachment", `${namer()(name, "FOLDER")}.zip`),
    "cache-control": "no-store",
  });
}

/** A drive, or one page and all under it, with what it takes to import it again unchanged. */
export async function exportZip(context: Context, driveId: string, pageId?: string): Promise<Response> {
  const drive = await requireDrive(context, driveId);
  const page = pageId ? await requirePage(context, pageId, "viewer") : undefined;
  const nodes = await readTree(context, driveId, page && [page.id]);
  return zipOf(context, page?.title ?? drive.name, nodes, { driveId, manifest: true });
}

/** These pages of a drive and all under them, and nothing else. */
export async function downloadZip(context: Context, driveId: string, pageIds: string[]): Promise<Response> {
  const drive = await requireDrive(context, driveId);
  const nodes = await readTree(context, driveId, pageIds);
  return zipOf(context, (nodes.length === 1 && nodes[0]?.title) || drive.name, nodes, {
    driveId,
    manifest: false,
  });
}
