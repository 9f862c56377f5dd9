import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { PageType } from "../../../shared/pages.ts";

const Count = z.number().int();
const capped = `The first ${LIMITS.listItems}.`;

export const ImportResult = z.object({
  counts: z.object({
    documents: Count,
    folders: Count,
    files: Count,
    others: Count.describe("Pages of other types, from an export."),
    links: Count.describe("Links that now hold a page's id."),
    brokenLinks: Count.describe("Links that lead to nothing in the import, and were left as they are."),
    warnings: Count,
  }),
  pages: z
    .array(z.object({ id: z.string(), title: z.string(), type: PageType }))
    .describe("The top-level ones."),
  warnings: z.array(z.object({ path: z.string(), message: z.string() })).describe(capped),
  skipped: z.array(z.string()).describe(`Dot-files and dot-folders, which are not imported. ${capped}`),
});
export type ImportResult = z.infer<typeof ImportResult>;

export function emptyResult(skipped: Iterable<string>): ImportResult {
  return {
    counts: { documents: 0, folders: 0, files: 0, others: 0, links: 0, brokenLinks: 0, warnings: 0 },
    pages: [],
    warnings: [],
    skipped: [...skipped].slice(0, LIMITS.listItems),
  };
}

export function countPage({ counts }: ImportResult, type: PageType): void {
  const kinds: Partial<Record<PageType, keyof typeof counts>> = {
    DOCUMENT: "documents",
    FOLDER: "folders",
    FILE: "files",
  };
  counts[kinds[type] ?? "others"]++;
}

export function warn({ counts, warnings }: ImportResult, path: string, message: string): void {
  if (counts.warnings++ < LIMITS.listItems) warnings.push({ path, message });
}
