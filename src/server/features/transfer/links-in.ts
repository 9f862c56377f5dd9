import { unescape as percentDecode } from "node:querystring";
import mime from "mime";
import { fileUrl, pageUrl } from "../../../shared/links.ts";
import { OWN_DRIVE, pathsToIds } from "./block-ids.ts";
import { breathe } from "./breathe.ts";
import { encodeUnsafe, findLinks, isLocal, type Link, replaceRanges, splitUrl } from "./markdown.ts";
import { notionUrlId } from "./notion.ts";
import type { Planned } from "./plan.ts";
import type { Targets } from "./targets.ts";

export interface LinkSource {
  /** Where the import goes. */
  driveId: string;
  targets: Targets;
  /** In an Obsidian vault, even a Markdown link may give a file's name without its folder. */
  isVault: boolean;
}

const urlOf = ({ id, source }: Planned): string => (source === "file" ? fileUrl(id) : pageUrl(id));

/** The anchor of a heading, as GitHub makes it. */
const slug = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** `[[note#heading|alias]]` or `![[image.png|300]]` as Markdown. In a table, the bar comes escaped. */
function fromWiki(source: string, from: string, targets: Targets): string | undefined {
  const [, embed, inner = "", bar = "", alias = ""] =
    /^(!?)\[\[(.*?)(?:(\\?\|)(.*))?\]\]$/s.exec(source) ?? [];
  const [name = "", ...parts] = inner.split("#").map((part) => part.trim());
  // A block's id, after ^, has nothing to point to here.
  const headings = parts.filter((part) => part && !part.startsWith("^"));
  const label = (text: string): string => text.replace(/\\$/, "\\\\");
  const anchor = headings.length > 0 ? `#${slug(headings.at(-1) ?? "")}` : "";
  const shown = label(alias.trim() || [name, ...headings].filter(Boolean).join(" > "));
  if (!name) return anchor ? `[${shown}](${anchor})` : undefined;
  const page = targets.byName(from, name);
  if (!page) return undefined;
  if (page.source !== "file") return `[${shown}](${urlOf(page)}${anchor})`;
  const isSize = /^\d+(x\d+)?$/.test(alias.trim());
  if (embed && mime.getType(name)?.startsWith("image/"))
    return `![${isSize ? name + bar + alias.trim() : shown}](${urlOf(page)})`;
  const fragment = encodeUnsafe(parts.map((part) => `#${part}`).join(""), /[\s()<>\\]/g);
  return `[${label(embed && isSize ? name : alias.trim() || name)}](${urlOf(page)}${fragment})`;
}

function follow(path: string, from: string, { targets, isVault }: LinkSource): Planned | undefined {
  const unescaped = path.replace(/\\([!-/:-@[-`{-~])/g, "$1").replaceAll("&amp;", "&");
  // As it should be written; as typed for a name with a % in it; as typed on Windows.
  const readings = new Set([percentDecode(unescaped), unescaped, percentDecode(path).replaceAll("\\", "/")]);
  for (const reading of readings) {
    const page = targets.byPath(from, reading) ?? (isVault ? targets.byName(from, reading) : undefined);
    if (page) return page;
  }
  return undefined;
}

/** A document's text with its links to other files of the import made into links by id. */
export async function resolveLinks(
  text: string,
  { paths: [from], listing }: Planned,
  source: LinkSource,
): Promise<{ text: string; resolved: number; broken: string[] }> {
  const literal = new Set(listing?.literalLinks);
  const toPages = new Set(listing?.pageLinks);
  const changes: Link[] = [];
  const broken: string[] = [];
  for (const link of await findLinks(text)) {
    await breathe();
    if (literal.has(link.text)) continue;
    if (link.kind === "wiki") {
      const markdown = fromWiki(link.text, from, source.targets);
      if (markdown) changes.push({ ...link, text: markdown });
      else broken.push(link.text);
    } else if (isLocal(link.text)) {
      const [path, suffix] = splitUrl(link.text);
      const page = follow(path, from, source);
      const url = page && (toPages.has(path) ? pageUrl(page.id) : urlOf(page));
      if (!url) broken.push(link.text);
      // An id needs no angle brackets, but an export's text comes back as it was.
      else if (link.angled && !listing)
        changes.push({
          ...link,
          from: link.from - 1,
          to: link.to + 1,
          text: url + encodeUnsafe(suffix, /[\s()]/g),
        });
      else changes.push({ ...link, text: url + suffix });
    } else if (!listing) {
      const page = source.targets.ofNotionId(notionUrlId(link.text) ?? "");
      if (page) changes.push({ ...link, text: pageUrl(page.id) });
    }
  }
  const linked = pathsToIds(replaceRanges(text, changes), (path) => {
    const id = path === OWN_DRIVE ? source.driveId : follow(path, from, source)?.id;
    if (!id) broken.push(path);
    return id;
  });
  return { text: linked, resolved: changes.length, broken };
}
