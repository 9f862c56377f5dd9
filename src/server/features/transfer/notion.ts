import { parse } from "csv-parse/sync";
import { pageUrl } from "../../../shared/links.ts";
import { escapeText } from "./markdown.ts";

/** Notion ends each name with its page's id, and exports a database as the view on screen and as `_all`. */
export function notionName(stem: string): { title: string; id: string; all: boolean } | undefined {
  const [, title = "", id, all] = /^(?:(.*) )([0-9a-f]{32})(_all)?$/s.exec(stem) ?? [];
  return id ? { title, id, all: all !== undefined } : undefined;
}

/** The names that Notion gives the folder of a page's children, from the most exact. */
export const notionFolders = ({ title, id }: { title: string; id: string }): string[] => [
  `${title} ${id}`,
  `${title} ${id.slice(0, 4)}-${id.slice(-4)}`,
  title,
];

/** The folder that holds a whole export, which is no page. */
export const NOTION_WRAPPER = /^Export-[0-9a-f-]{36}(-Part-\d+)?(\/|$)/;

export const notionUrlId = (url: string): string | undefined =>
  /^https:\/\/(?:www\.)?notion\.so\/[^?#]*([0-9a-f]{32})(?:[?#]|$)/.exec(url)?.[1];

/** A page's whole title is its first heading: its file name may be cut short, and lacks some characters. */
export function takeHeading(text: string): { title?: string | undefined; text: string } {
  const [heading = "", title] = /^# (.+)\n*/.exec(text) ?? [];
  return { title, text: text.slice(heading.length) };
}

const rowKey = (title: string): string =>
  title
    .normalize("NFC")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .slice(0, 30);

/** A database as a table whose first column links to the rows' own pages. Throws if the CSV is malformed. */
export function databaseTable(csv: string, rowPages: { id: string; title: string }[]): string {
  const [header, ...rows] = parse(csv, { skip_empty_lines: true });
  if (!header) return "";
  const idByKey = new Map<string, string | undefined>();
  for (const { id, title } of rowPages)
    idByKey.set(rowKey(title), idByKey.has(rowKey(title)) ? undefined : id);
  const body = rows.map(([name = "", ...cells]) => {
    const id = name && idByKey.get(rowKey(name));
    return [id ? `[${escapeText(name)}](${pageUrl(id)})` : escapeText(name), ...cells.map(escapeText)];
  });
  return [header.map(escapeText), header.map(() => "---"), ...body]
    .map((cells) => `| ${cells.join(" | ")} |\n`)
    .join("");
}
