import { posix } from "node:path";
import { MARKDOWN_SUFFIX } from "../../../shared/transfer.ts";
import { fold } from "./names.ts";
import type { Planned } from "./plan.ts";

/** Finds the page of an import that a path or a name in a link means. */
export class Targets {
  readonly #exact = new Map<string, Planned>();
  readonly #folded = new Map<string, Planned>();
  /** By the last name of their path, shallowest first. */
  readonly #named = new Map<string, { path: string; page: Planned }[]>();
  readonly #notion = new Map<string, Planned>();

  constructor(pages: Planned[]) {
    const depth = (page: Planned): number => page.paths[0].split("/").length;
    const ordered = pages.map((page) => ({ page, depth: depth(page) })).sort((a, b) => a.depth - b.depth);
    for (const { page } of ordered) {
      for (const path of page.paths) {
        if (!this.#exact.has(path)) this.#exact.set(path, page);
        if (!this.#folded.has(fold(path))) this.#folded.set(fold(path), page);
      }
      if (page.notion) this.#notion.set(page.notion.id, page);
      if (page.source === "folder") continue;
      const path = `/${fold(page.paths[0]).replace(MARKDOWN_SUFFIX, "")}`;
      const namesakes = this.#named.get(posix.basename(path)) ?? [];
      namesakes.push({ path, page });
      this.#named.set(posix.basename(path), namesakes);
    }
  }

  /** The page at exactly this path of the archive. */
  at(path: string): Planned | undefined {
    return this.#exact.get(path);
  }

  ofNotionId(id: string): Planned | undefined {
    return this.#notion.get(id);
  }

  #near(folder: string, link: string): Planned | undefined {
    const path = posix.join(folder, link.normalize("NFC")).replace(/\/$/, "");
    const stem = path.replace(/\.html?$/i, "");
    const candidates = [path, `${stem}.md`, `${stem}.markdown`];
    if (path === ".") candidates.push("index.md", "README.md");
    for (const candidate of candidates) if (this.#exact.has(candidate)) return this.#exact.get(candidate);
    return candidates.map((candidate) => this.#folded.get(fold(candidate))).find(Boolean);
  }

  /**
   * A path as a link in the file `from` gives it. The root of one that starts with `/` may be any folder
   * above that file, since people import the folder around a site as often as the site itself.
   */
  byPath(from: string, link: string): Planned | undefined {
    if (!link.startsWith("/")) return this.#near(posix.dirname(from), link);
    const names = from.split("/");
    for (const depth of names.keys()) {
      const page = this.#near(posix.join(".", ...names.slice(0, depth)), link);
      if (page) return page;
    }
    return undefined;
  }

  /** As Obsidian does: beside the file, from the vault's top, and then wherever a path ends so. */
  byName(from: string, link: string): Planned | undefined {
    const placed = [this.byPath(from, link), this.byPath(from, `/${link}`)];
    const ending = `/${fold(link).replace(MARKDOWN_SUFFIX, "")}`;
    return (
      placed.find((page) => page && page.source !== "folder") ??
      this.#named.get(posix.basename(ending))?.find(({ path }) => path.endsWith(ending))?.page
    );
  }
}
