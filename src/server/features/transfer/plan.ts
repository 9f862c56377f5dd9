import { posix } from "node:path";
import { LIMITS } from "../../../shared/limits.ts";
import { MARKDOWN_SUFFIX } from "../../../shared/transfer.ts";
import { Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { checkSize, type Entry } from "./archive.ts";
import { breathe } from "./breathe.ts";
import { isManifest, type Listing } from "./manifest.ts";
import { notionFolders, notionName } from "./notion.ts";

/** A page that an import will make. Every one has its id before any text is read, so links can hold it. */
export interface Planned {
  id: string;
  title: string;
  /** A database is the CSV of a Notion export. */
  source: "markdown" | "study" | "database" | "file" | "folder";
  entry?: Entry;
  /** Its own path in the archive, then the others that stand for it, such as its children's folder. */
  paths: [string, ...string[]];
  children: Planned[];
  listing?: Listing | undefined;
  notion?: ReturnType<typeof notionName>;
}

interface Folder {
  files: Entry[];
  folders: Map<string, Folder>;
}

const natural = new Intl.Collator("en", { numeric: true }).compare;

/** Any name as a valid title. */
export const asTitle = (name: string): string =>
  name
    .replace(/\p{Cc}+/gu, " ")
    .normalize("NFC")
    .slice(0, LIMITS.titleChars)
    .toWellFormed()
    .trim() || "Untitled";

function nest(entries: Entry[], listings: Map<string, Listing>, levels: number): Folder {
  const root: Folder = { files: [], folders: new Map() };
  const known = new Set(entries.map(({ path }) => path));
  let count = 0;
  const reach = (path: string, isFile: boolean): Folder => {
    const names = path.split("/");
    if (names.length > levels)
      throw new Refusal(
        "too_large",
        `Pages nest at most ${LIMITS.treeDepth} deep, and ${path} would be deeper.`,
      );
    let folder = root;
    for (const [index, name] of names.slice(0, isFile ? -1 : undefined).entries()) {
      let inner = folder.folders.get(name);
      if (!inner) {
        checkSize(++count);
        inner = { files: [], folders: new Map() };
        folder.folders.set(name, inner);
        known.add(names.slice(0, index + 1).join("/"));
      }
      folder = inner;
    }
    return folder;
  };
  for (const entry of entries) {
    if (entry.kind === "symlink") continue;
    const folder = reach(entry.path, entry.kind === "file");
    if (entry.kind === "file" && !isManifest(entry)) folder.files.push(entry);
  }
  for (const [path, { empty }] of listings) {
    const parent = posix.dirname(path);
    if (empty && (parent === "." || known.has(parent) || known.has(`${parent}.md`))) reach(path, false);
  }
  return root;
}

function planFile(entry: Entry, listing: Listing | undefined): Planned {
  const name = posix.basename(entry.path);
  const isMarkdown = MARKDOWN_SUFFIX.test(name) && listing?.type !== "FILE";
  if (listing?.type === "STUDY") {
    const title = listing.title ?? asTitle(posix.parse(name).name);
    return { id: newId(), title, source: "study", entry, paths: [entry.path], children: [], listing };
  }
  const stem = name.replace(isMarkdown ? MARKDOWN_SUFFIX : /\.csv$/i, "");
  const notion = listing || stem === name ? undefined : notionName(stem);
  return {
    id: newId(),
    title: listing?.title ?? asTitle(notion?.title ?? (isMarkdown ? stem : name)),
    source: isMarkdown ? "markdown" : notion ? "database" : "file",
    entry,
    paths: [entry.path],
    children: [],
    listing,
    notion,
  };
}

/** A database's `_all` file has every row and column of the other, and stands for both. */
function withoutViews(pages: Planned[]): Planned[] {
  const databases = pages.filter(({ source }) => source === "database");
  const full = new Map(databases.filter(({ notion }) => notion?.all).map((page) => [page.notion?.id, page]));
  return pages.filter((page) => {
    const all = page.source === "database" && !page.notion?.all && full.get(page.notion?.id);
    if (all) all.paths.push(page.paths[0]);
    return !all;
  });
}

/** The tree of pages that an archive stands for, at most `levels` deep. */
export function planImport(
  entries: Entry[],
  listings: Map<string, Listing>,
  levels: number,
): Promise<Planned[]> {
  const ranks = new Map([...listings.values()].map((listing, index) => [listing, index]));
  const rank = ({ listing }: Planned): number => (listing && ranks.get(listing)) ?? ranks.size;

  async function plan({ files, folders }: Folder, prefix: string): Promise<Planned[]> {
    await breathe();
    const pages = withoutViews(files.map((entry) => planFile(entry, listings.get(entry.path))));
    const unclaimed = new Map(folders);
    for (const page of pages) {
      if (page.source === "file") continue;
      const names = page.notion
        ? notionFolders(page.notion)
        : [posix.basename(page.paths[0]).replace(page.source === "study" ? /\.yaml$/ : MARKDOWN_SUFFIX, "")];
      const name = names.find((candidate) => unclaimed.has(candidate)) ?? "";
      const folder = unclaimed.get(name);
      if (!folder) continue;
      unclaimed.delete(name);
      page.paths.push(prefix + name);
      page.children = await plan(folder, `${prefix}${name}/`);
    }
    for (const [name, folder] of unclaimed) {
      const listing = listings.get(prefix + name);
      pages.push({
        id: newId(),
        title: listing?.title ?? asTitle((!listing && notionName(name)?.title) || name),
        source: "folder",
        paths: [prefix + name],
        children: await plan(folder, `${prefix}${name}/`),
        listing,
      });
    }
    return pages.sort(
      (a, b) => rank(a) - rank(b) || natural(a.title, b.title) || natural(a.paths[0], b.paths[0]),
    );
  }
  return plan(nest(entries, listings, levels), "");
}

/** Each page, then those under it. */
export const flatten = <T extends { children: T[] }>(pages: T[]): T[] =>
  pages.flatMap((page) => [page, ...flatten(page.children)]);
