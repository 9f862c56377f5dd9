import { posix } from "node:path";
import type { PageType } from "../../../shared/pages.ts";
import { isLitter } from "../../../shared/transfer.ts";
import { NOTION_WRAPPER } from "./notion.ts";

/** File systems allow 255; the rest is room for a number and an extension. */
const STEM_BYTES = 180;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** Equal for names that Windows or macOS would take for the same. */
export const fold = (name: string): string => name.toLowerCase().toUpperCase().normalize("NFC");

/** A title as a name that every system can store, and that an import does not skip. */
function portable(title: string): string {
  const { read } = new TextEncoder().encodeInto(title, new Uint8Array(STEM_BYTES));
  const name = title
    .slice(0, read)
    .replace(/[<>:"/\\|?*\p{Cc}]/gu, "-")
    .replace(/^\.|[.\s]$/g, "_")
    .normalize("NFC");
  return WINDOWS_DEVICE.test(name) || NOTION_WRAPPER.test(name) ? `_${name}` : name;
}

/** What a page's file has after its name. */
export const suffixOf = (type: PageType): string =>
  type === "FOLDER" || type === "FILE" ? "" : type === "STUDY" ? ".yaml" : ".md";

/**
 * Gives a function that names the pages of one folder, each differently. A page that is no FILE takes both
 * `name` and `name.md`, since a folder beside a document of its name holds that document's children.
 */
export function namer(): (title: string, type: PageType) => string {
  const taken = new Set<string>();
  const tried = new Map<string, number>();
  return (title, type) => {
    const extension = (type === "FILE" && /^\.\w{1,16}$/.exec(posix.extname(title))?.[0]) || "";
    const stem = portable(title.slice(0, title.length - extension.length));
    const key = fold(stem + extension);
    for (let number = tried.get(key) ?? 1; ; number++) {
      const numbered = `${stem}${number > 1 ? ` (${number})` : ""}${extension}`;
      const name = isLitter(numbered) ? `_${numbered}` : numbered;
      const needed = (type === "FILE" ? [name] : [name, `${name}.md`, name + suffixOf(type)]).map(fold);
      if (needed.some((candidate) => taken.has(candidate))) continue;
      for (const candidate of needed) taken.add(candidate);
      tried.set(key, number + 1);
      return name;
    }
  };
}
