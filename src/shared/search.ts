import { z } from "zod";
import { PageType } from "./pages.ts";

export const SearchMode = z.enum(["text", "regex", "glob"]);
export type SearchMode = z.infer<typeof SearchMode>;

/** Plain text, never HTML, cut where it starts and stops matching. */
export const Snippet = z.array(z.object({ text: z.string(), match: z.boolean() }));
export type Snippet = z.infer<typeof Snippet>;

/** A filter that was understood from a query's words. */
export const Chip = z.object({
  type: z.enum(["kind", "date", "size", "folder", "tag", "person"]),
  label: z.string().describe('For people: "PDFs", "2026", "Over 10 MB".'),
  without: z.string().describe("The query with this filter taken out."),
});
export type Chip = z.infer<typeof Chip>;

export const SearchHit = z.object({
  id: z.string(),
  driveId: z.string(),
  title: z.string(),
  type: PageType,
  path: z.string(),
  updatedAt: z.iso.datetime(),
  snippet: Snippet.describe("The best passage, as plain text in parts. Empty for a page without text."),
  lines: z
    .array(z.object({ line: z.number().int(), text: z.string() }))
    .optional()
    .describe("For a regex, the first matching lines, numbered as read_page numbers them."),
  matchingLines: z.number().int().optional().describe("For a regex, how many lines of the page match."),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchResults = z.object({
  items: z.array(SearchHit),
  truncated: z.boolean().describe("Whether there may be more than these."),
  note: z.string().optional().describe("Why the results were cut, and how to get the rest."),
  chips: z.array(Chip).optional().describe("The filters that were understood, if any."),
});
export type SearchResults = z.infer<typeof SearchResults>;
