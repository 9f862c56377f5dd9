import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { PageType } from "../../../shared/pages.ts";
import { SearchHit, SearchMode, SearchResults } from "../../../shared/search.ts";
import { Id } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { findPages, type Query } from "./find.ts";
import { snippetText } from "./snippets.ts";

export const QueryText = z.string().max(LIMITS.search.queryChars);
export const UtcOffset = z
  .number()
  .int()
  .min(-900)
  .max(900)
  .optional()
  .describe('Minutes ahead of UTC, for words such as "today".');
const Limit = z.number().int().min(1).max(LIMITS.search.results);

/** A model has no use for match marks, and pays for every token. */
const ToolResults = SearchResults.extend({
  items: z.array(SearchHit.extend({ snippet: z.string().optional() })),
});

async function findForTool(context: Context, query: Query): Promise<z.infer<typeof ToolResults>> {
  const { items, ...rest } = await findPages(context, query);
  return {
    items: items.map((hit) => ({ ...hit, snippet: (!hit.lines && snippetText(hit.snippet)) || undefined })),
    ...rest,
  };
}

export const searchOperations = [
  operation({
    name: "search_pages",
    description:
      "Searches the pages that the caller can open: by words, by a regular expression, or by a glob over paths. Empty text gives the pages changed last.",
    group: "pages",
    effect: "read",
    route: "GET /api/search",
    input: z.object({
      q: QueryText.default(""),
      driveId: Id.optional(),
      mode: SearchMode.default("text"),
      type: PageType.optional(),
      utcOffset: UtcOffset,
      limit: Limit.default(20),
    }),
    output: SearchResults,
    handler: findPages,
  }),
  operation({
    name: "search",
    description:
      'Finds the pages and files that hold every word of the query, best first, each with its best passage. Case, accents and plurals are ignored, and the last word may be the start of a longer one. Filters can be added in plain language ("PDFs from last year") or exactly: kind:pdf tag:logo in:"Folder" by:name. Give a few keywords, not a sentence; if nothing is found, try fewer or other words.',
    group: "search",
    effect: "read",
    route: "GET /api/search/text",
    input: z.object({ query: QueryText, driveId: Id.optional(), limit: Limit.default(20) }),
    output: ToolResults,
    handler: (context, { query, ...reach }) => findForTool(context, { ...reach, q: query, mode: "text" }),
  }),
  operation({
    name: "regex_search",
    description:
      "Finds the lines that match a regular expression in a drive's pages, numbered as read_page numbers them. JavaScript syntax, without slashes, matched against one line at a time and against titles. Case matters unless the pattern starts with (?i).",
    group: "search",
    effect: "read",
    route: "GET /api/search/regex",
    input: z.object({ driveId: Id, pattern: QueryText, limit: Limit.default(20) }),
    output: ToolResults,
    handler: (context, { pattern, ...reach }) =>
      findForTool(context, { ...reach, q: pattern, mode: "regex" }),
  }),
  operation({
    name: "glob_search",
    description:
      'Finds a drive\'s pages by path, which is titles joined by slashes: "/Projects/*/Plan" or "Projects/**". A pattern without a slash, such as "*meeting*", matches titles at any depth. It takes *, **, ?, [abc] and {one,two}, and ignores case.',
    group: "search",
    effect: "read",
    route: "GET /api/search/glob",
    input: z.object({ driveId: Id, pattern: QueryText, limit: Limit.default(50) }),
    output: ToolResults,
    handler: (context, { pattern, ...reach }) => findForTool(context, { ...reach, q: pattern, mode: "glob" }),
  }),
  operation({
    name: "multi_drive_search",
    description:
      "Searches every drive that you can open at once. searchType text works as search does, regex as regex_search, and glob as glob_search.",
    group: "search",
    effect: "read",
    route: "GET /api/search/drives",
    input: z.object({
      searchQuery: QueryText,
      searchType: SearchMode.default("text"),
      limit: Limit.default(20),
    }),
    output: ToolResults,
    handler: (context, { searchQuery, searchType, limit }) =>
      findForTool(context, { q: searchQuery, mode: searchType, limit }),
  }),
] as const;
