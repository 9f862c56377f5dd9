import { queryOptions } from "@tanstack/react-query";
import type { Input, Output } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import type { Query } from "../pages/queries.ts";

/**
 * A query that is asked again, at a gentle pace, whenever the drive's pages or files change.
 * Any key that starts with "library" is; the drive in its second place spares it other drives' changes.
 */
export function libraryQuery<T>(
  driveId: string,
  subject: unknown[],
  load: (signal: AbortSignal) => Promise<T>,
): Query<T> {
  return queryOptions({
    staleTime: 30_000,
    queryKey: ["library", { driveId }, ...subject] as unknown[],
    queryFn: ({ signal }) => load(signal),
  });
}

const FILES = "GET /api/buckets/{bucketId}/files";
export const filesQuery = (input: Input<typeof FILES>): Query<Output<typeof FILES>> =>
  libraryQuery(input.bucketId, ["files", input], (signal) => api(FILES, input, { signal }));

const FILE = "GET /api/files/{fileId}";
export const fileQuery = ({ id, driveId }: { id: string; driveId: string }): Query<Output<typeof FILE>> =>
  libraryQuery(driveId, ["file", id], (signal) => api(FILE, { fileId: id }, { signal }));

const TAGS = "GET /api/buckets/{bucketId}/tags";
export const tagsQuery = (bucketId: string): Query<Output<typeof TAGS>> =>
  libraryQuery(bucketId, ["tags"], () => api(TAGS, { bucketId }));

const INDEXING = "GET /api/buckets/{bucketId}/indexing";
export const indexingQuery = (bucketId: string): Query<Output<typeof INDEXING>> =>
  libraryQuery(bucketId, ["indexing"], () => api(INDEXING, { bucketId }));
