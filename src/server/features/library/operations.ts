import { z } from "zod";
import { GroupBy, LibraryResults, LibrarySort, LibraryTotals } from "../../../shared/library.ts";
import { Id, Paging } from "../fields.ts";
import { operation } from "../operation.ts";
import { QueryText, UtcOffset } from "../search/operations.ts";
import { findInLibrary, totalsOf } from "./find.ts";

const BucketQuery = z.object({
  bucketId: Id,
  query: QueryText.default(""),
  utcOffset: UtcOffset,
  exceptId: Id.optional().describe("A document to leave out."),
});

export const libraryOperations = [
  operation({
    name: "list_files",
    description:
      'Lists or searches a bucket\'s files and pages, by name, text, description and tags. The query is a few keywords, with filters in plain language ("photos of sunsets", "last year\'s PDFs about pricing", "videos over 100 MB in Marketing", "spreadsheets I uploaded last week", "tagged logo") or exactly: kind:pdf tag:logo in:"Folder" by:name. `chips` says which filters were understood. With no query it lists every file, or what is directly in parentId. For the largest or newest, use sort.',
    group: "library",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/files",
    input: BucketQuery.extend({
      parentId: Id.optional().describe('A folder to look in, or "top" for the top of the bucket.'),
      sort: LibrarySort.optional(),
      cursor: Paging.cursor,
      limit: Paging.limit.unwrap().default(50),
    }),
    output: LibraryResults,
    handler: findInLibrary,
  }),
  operation({
    name: "get_totals",
    description:
      "Counts what a query matches in a bucket and adds up its bytes, in groups if groupBy is given.",
    group: "files",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/totals",
    input: BucketQuery.extend({ groupBy: GroupBy.optional() }),
    output: LibraryTotals,
    handler: totalsOf,
  }),
  operation({
    name: "get_bucket_usage",
    description:
      "Gives the number of a bucket's files and their size in bytes, in all and by type. The trash and older versions are not counted.",
    group: "library",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/usage",
    input: z.object({ bucketId: Id }),
    output: LibraryTotals,
    handler: (context, { bucketId }) => totalsOf(context, { bucketId, query: "", groupBy: "type" }),
  }),
] as const;
