import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { CsvError } from "csv-parse/sync";
import { LIMITS } from "../../../shared/limits.ts";
import { PageType } from "../../../shared/pages.ts";
import { normalizeText } from "../../../shared/text.ts";
import type { Entry } from "./archive.ts";
import { type LinkSource, resolveLinks } from "./links-in.ts";
import { databaseTable, takeHeading } from "./notion.ts";
import { PAGE_DATA } from "./page-data.ts";
import { asTitle, type Planned } from "./plan.ts";

/** What a planned page turns out to be, once its file is read. */
export interface Converted {
  type: PageType;
  title: string;
  content?: string;
  warnings: string[];
  links?: { resolved: number; broken: number };
}

const TOO_LONG = `It is longer than a document's ${LIMITS.documentChars.toLocaleString("en")} characters`;
const WIDEST_CHAR_BYTES = 3;

/** Text that cannot be a document is never dropped. */
const keptAsFile = (entry: Entry, cause: string, remedy = ""): Converted => ({
  type: "FILE",
  title: asTitle(entry.path.replace(/.*\//s, "")),
  warnings: [`${cause}, so it was kept as a file.${remedy}`],
});

async function fromMarkdown(page: Planned, source: string, links: LinkSource): Promise<Converted> {
  const { title, text: body } = page.notion ? takeHeading(source) : { title: undefined, text: source };
  const { text, resolved, broken } = await resolveLinks(body, page, links);
  const warnings = [...new Set(broken)].map(
    (link) =>
      `The link ${link.slice(0, 300).toWellFormed()} leads to nothing in this import, and was left as it is.`,
  );
  const listed = page.listing?.type;
  if (listed && listed !== "DOCUMENT") {
    const type = PageType.safeParse(listed).data;
    if (type && source.trim() === (PAGE_DATA[type]?.markdown?.(page.listing?.data) ?? "").trim())
      return { type, title: page.title, warnings: [] };
    warnings.push(
      type
        ? `It was exported from a ${type} page and has been edited since, so it became a document.`
        : `This server has no ${listed} pages, so it became a document.`,
    );
  }
  return {
    type: "DOCUMENT",
    title: title ? asTitle(title) : page.title,
    content: text,
    warnings,
    links: { resolved, broken: broken.length },
  };
}

export async function convert(page: Planned, links: LinkSource): Promise<Converted> {
  const { entry, source, title } = page;
  if (!entry || source === "file") return { type: entry ? "FILE" : "FOLDER", title, warnings: [] };
  if (entry.size > LIMITS.documentChars * WIDEST_CHAR_BYTES) return keptAsFile(entry, TOO_LONG);
  const bytes = await buffer(entry.read());
  if (!isUtf8(bytes) || bytes.includes(0))
    return keptAsFile(
      entry,
      "It is not UTF-8 text",
      " Save it as UTF-8 and import it again to get a document.",
    );
  const text = normalizeText(new TextDecoder().decode(bytes));
  if (source === "study" && text.length <= LIMITS.documentChars)
    return { type: "STUDY", title, content: text, warnings: [] };
  try {
    const converted: Converted =
      source === "database"
        ? { type: "DOCUMENT", title, content: databaseTable(text, page.children), warnings: [] }
        : await fromMarkdown(page, text, links);
    return (converted.content?.length ?? 0) > LIMITS.documentChars ? keptAsFile(entry, TOO_LONG) : converted;
  } catch (error) {
    if (error instanceof CsvError) return keptAsFile(entry, `It is not valid CSV (${error.message})`);
    throw error;
  }
}
