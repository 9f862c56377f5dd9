import { parser as commonMark, type MarkdownConfig, Table } from "@lezer/markdown";
import { LIMITS } from "../../../shared/limits.ts";
import { breathe } from "./breathe.ts";

/** A link's destination, or a whole wiki link. `text` is the source from `from` to `to`. */
export interface Link {
  kind: "markdown" | "html" | "wiki";
  from: number;
  to: number;
  text: string;
  /** Angle brackets stand just outside it. */
  angled?: boolean;
}

const LONGEST_LINK = 1000;
const LONGEST_PARAGRAPH = 20_000;
const WIKI_LINK = /^!?\[\[[^[\]\n`]+\]\](?!\()/;
const BARE_BRACKETS = /^\[[^[\]`<\\]*\](?![([])/;
const FRONT_MATTER = /^---[ \t]*\n(?=(?:#.*\n|\n)*[^\s:[][^\n:[]*:\s)[\s\S]*?\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const HTML_LINK =
  /<!--[\s\S]*?(?:-->|$)|<(pre|code|script|style)\b[\s\S]*?(?:<\/\1>|$)|<(?:a|img|audio|video|source)\s(?:[^<>]*?\s)?(?:href|src)=(["'])([^"'<>]+)\2/gi;

const MARKS = new Set(Buffer.from("![]"));
/** By paragraph. Long ones are ended between lines, so only one enormous line reaches the limit. */
const marksSeen = new WeakMap<object, number>();

const linksOnly: MarkdownConfig = {
  remove: ["Emphasis", "HardBreak", "Entity"],
  defineNodes: ["WikiLink"],
  // The parser's work on one paragraph grows with the square of the links in it.
  parseBlock: [{ name: "LongParagraph", endLeaf: (_, __, leaf) => leaf.content.length > LONGEST_PARAGRAPH }],
  parseInline: [
    {
      name: "WikiLink",
      before: "Link",
      parse(cx, next, at) {
        if (!MARKS.has(next)) return -1;
        const marks = (marksSeen.get(cx) ?? 0) + 1;
        marksSeen.set(cx, marks);
        if (marks > LIMITS.lineMarks) return cx.end;
        const ahead = cx.slice(at, at + LONGEST_LINK);
        const wiki = WIKI_LINK.exec(ahead)?.[0];
        if (wiki) return cx.addElement(cx.elt("WikiLink", at, at + wiki.length));
        // The parser would take `[b]` in `[a [b] c](url)` for a link, and lose the one around it.
        const bare = BARE_BRACKETS.exec(ahead)?.[0];
        return bare ? at + bare.length : -1;
      },
    },
  ],
};

const parser = commonMark.configure([Table, linksOnly]);

/** The links of a document in order, leaving out code and front matter. */
export async function findLinks(text: string): Promise<Link[]> {
  if (!/\]\(|\]:|\[\[|(href|src)=/i.test(text)) return [];
  const start = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  // A footnote's text is no link definition. The mask keeps every offset.
  const parsing = parser.startParse(text.slice(start).replace(/^\[\^([^\]\n]+)\]:/gm, "  $1 :"));
  let tree = parsing.advance();
  for (; !tree; tree = parsing.advance()) await breathe();
  const links: Link[] = [];
  const add = (kind: Link["kind"], from: number, to: number, angled = false): void => {
    links.push({ kind, from, to, text: text.slice(from, to), angled });
  };
  tree.iterate({
    enter(node) {
      const [from, to] = [node.from + start, node.to + start];
      if (node.name === "WikiLink") add("wiki", from, to);
      else if (node.name === "URL" && text[from] === "<") add("markdown", from + 1, to - 1, true);
      else if (node.name === "URL") add("markdown", from, to);
      else if (node.name === "HTMLTag" || node.name === "HTMLBlock") {
        for (const { 0: tag, 3: url, index } of text.slice(from, to).matchAll(HTML_LINK)) {
          const end = from + index + tag.length - 1;
          if (url) add("html", end - url.length, end);
        }
      }
      return node.name !== "Autolink";
    },
  });
  return links;
}

export function replaceRanges(text: string, changes: Pick<Link, "from" | "to" | "text">[]): string {
  const parts = changes.map((change, i) => text.slice(changes[i - 1]?.to ?? 0, change.from) + change.text);
  return parts.join("") + text.slice(changes.at(-1)?.to ?? 0);
}

/** Whether a destination names a file, rather than a site or a place in the same page. */
export const isLocal = (url: string): boolean => !/^([a-z][a-z\d+.-]*:|\/\/|[#?]|$)/i.test(url);

/** A destination's path, and its query and anchor. */
export function splitUrl(url: string): [path: string, suffix: string] {
  const at = url.search(/[?#]|$/);
  return [url.slice(0, at), url.slice(at)];
}

/** Percent-encodes the characters that `unsafe` matches, even those that URLs themselves allow. */
export const encodeUnsafe = (text: string, unsafe: RegExp): string =>
  text.replace(unsafe, (c) => Buffer.from(c).toString("hex").toUpperCase().replace(/../g, "%$&"));

/** Plain text, as Markdown that shows just that text on one line. */
export const escapeText = (text: string): string =>
  text.replace(/[\\`*_[\]<>|~&]/g, "\\$&").replace(/\r\n?|\n/g, "<br>");
