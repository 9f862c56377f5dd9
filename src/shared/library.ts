import { z } from "zod";
import { PageSummary } from "./pages.ts";
import { Chip, Snippet } from "./search.ts";

export { Chip };

export const FileKind = z.enum([
  "image",
  "video",
  "audio",
  "pdf",
  "document",
  "spreadsheet",
  "presentation",
  "text",
  "code",
  "archive",
  "other",
]);
export type FileKind = z.infer<typeof FileKind>;

export const IndexState = z.enum(["waiting", "done", "failed"]);
export type IndexState = z.infer<typeof IndexState>;

export const FileFacts = z.object({
  kind: FileKind,
  mediaType: z.string(),
  size: z.number().int(),
  version: z.number().int().describe("1 for the first upload to its path."),
  date: z.iso.datetime().describe("When it was taken or written, if the file says so; else when it came."),
  width: z.number().int().nullable(),
  height: z.number().int().nullable(),
  hasThumbnail: z.boolean(),
  description: z.string().nullable().describe("A person's, or else a model's."),
  describedBy: z.enum(["person", "model"]).nullable(),
  tags: z.array(z.string()),
  state: IndexState.describe("Whether its contents have been indexed."),
  error: z.string().nullable().describe("Why indexing failed."),
});
export type FileFacts = z.infer<typeof FileFacts>;

/** A file, folder or other page, as the library lists it. */
export const LibraryItem = PageSummary.extend({
  path: z.string(),
  addedBy: z.object({ id: z.string(), name: z.string() }),
  file: FileFacts.optional().describe("Only for a FILE."),
  snippet: Snippet.optional().describe("In a search, the passage that matched."),
});
export type LibraryItem = z.infer<typeof LibraryItem>;

export const LibrarySort = z.enum(["relevance", "name", "newest", "oldest", "largest", "smallest"]);
export type LibrarySort = z.infer<typeof LibrarySort>;

export const LibraryResults = z.object({
  items: z.array(LibraryItem),
  nextCursor: z.string().nullable(),
  total: z.number().int().describe("How many match, on this page and the others."),
  chips: z.array(Chip),
});
export type LibraryResults = z.infer<typeof LibraryResults>;

export const GroupBy = z.enum(["type", "tag", "folder", "person", "day", "month", "year"]);
export type GroupBy = z.infer<typeof GroupBy>;

/** Counts and sizes of what a query matches. */
export const LibraryTotals = z.object({
  count: z.number().int(),
  size: z.number().int(),
  groups: z
    .array(z.object({ key: z.string(), label: z.string(), count: z.number().int(), size: z.number().int() }))
    .describe("Dates in order; other groups largest first."),
  chips: z.array(Chip),
});
export type LibraryTotals = z.infer<typeof LibraryTotals>;

/** What asking a bucket gives. */
export const Answer = z.object({
  answer: z.string().describe("Plain text. [1] cites the first of `files`."),
  files: z.array(LibraryItem),
  total: z.number().int().describe("How many matched, with those beyond `files`."),
  chips: z.array(Chip),
  model: z.string().nullable().describe("Who wrote the answer; null for a plain account of the hits."),
  note: z.string().optional().describe("Why the model did not."),
});
export type Answer = z.infer<typeof Answer>;
