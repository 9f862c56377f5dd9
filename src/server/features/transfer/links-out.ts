import { posix } from "node:path";
import { fileUrl, linkedPageId } from "../../../shared/links.ts";
import type { PageType } from "../../../shared/pages.ts";
import { idsToPaths, OWN_DRIVE } from "./block-ids.ts";
import type { Listing } from "./manifest.ts";
import { encodeUnsafe, findLinks, isLocal, type Link, replaceRanges, splitUrl } from "./markdown.ts";

/** All of ASCII that could end a destination or change its meaning, and every kind of space. */
const UNSAFE = /[^\w./~\u00a0-\u{10ffff}-]|\s/gu;

function relative(from: string, to: string): string {
  const folder = posix.dirname(`/${from}`);
  const path = posix.join(posix.relative(folder, posix.dirname(`/${to}`)), posix.basename(to));
  return encodeUnsafe(path, UNSAFE);
}

/**
 * The text of the document at `from` with its links to exported pages made relative, and what its listing
 * must say for an import to give back exactly the text that went in.
 */
export async function relativeLinks(
  text: string,
  from: string,
  exported: Map<string, { path: string; type: PageType }>,
  driveId: string,
): Promise<{ text: string } & Pick<Listing, "literalLinks" | "pageLinks">> {
  const literal = new Set<string>();
  const inside: { link: Link; path: string; suffix: string; meaning: "bytes" | "filePage" | "page" }[] = [];
  for (const link of await findLinks(text)) {
    const id = linkedPageId(link.text) ?? "";
    const target = exported.get(id);
    const [url, suffix] = splitUrl(link.text);
    const isBytes = url === fileUrl(id);
    if (target && (target.type === "FILE" || !isBytes)) {
      const meaning = isBytes ? "bytes" : target.type === "FILE" ? "filePage" : "page";
      inside.push({ link, path: relative(from, target.path), suffix, meaning });
    } else if (link.kind === "wiki" || isLocal(link.text)) literal.add(link.text);
  }
  // Within one document a spelling has one meaning. Where two would share one, the later gets a `./`.
  const meanings = new Map([...literal].map((url) => [splitUrl(url)[0], "literal"]));
  const changes = inside.map(({ link, path, suffix, meaning }) => {
    let spelling = path;
    while ((meanings.get(spelling) ?? meaning) !== meaning) spelling = `./${spelling}`;
    meanings.set(spelling, meaning);
    return { ...link, text: spelling + suffix };
  });
  const pageLinks = [...meanings].filter(([, meaning]) => meaning === "filePage").map(([path]) => path);
  const pathOf = (id: string): string | undefined => {
    const target = exported.get(id);
    return id === driveId ? OWN_DRIVE : target && relative(from, target.path);
  };
  return {
    text: idsToPaths(replaceRanges(text, changes), pathOf),
    ...(literal.size > 0 && { literalLinks: [...literal] }),
    ...(pageLinks.length > 0 && { pageLinks }),
  };
}
