import { z } from "zod";
import { LibraryResults, LibrarySort } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { Id, Paging } from "../fields.ts";
import { operation } from "../operation.ts";
import { findInLibrary } from "./find.ts";

export const libraryOperations = [
  operation({
    name: "list_files",
    description: "Lists or searches a bucket's files.",
    group: "library",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/files",
    input: z.object({
      bucketId: Id,
      query: z.string().max(LIMITS.search.queryChars).default(""),
      parentId: Id.optional().describe('A folder to look in, or "top" for the top of the bucket.'),
      sort: LibrarySort.optional(),
      cursor: Paging.cursor,
      limit: Paging.limit.unwrap().default(50),
    }),
    output: LibraryResults,
    handler: findInLibrary,
  }),
] as const;
