import { z } from "zod";
import { IndexingProgress } from "../../../shared/file-details.ts";
import { atLeast } from "../../access/rights.ts";
import { inBatches } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { addJobs } from "../../platform/jobs.ts";
import { requireDrive } from "../drives/queries.ts";
import { embeddingProgress, retryEmbedding } from "../embeddings/status.ts";
import { Id } from "../fields.ts";
import { streamed } from "../files/download.ts";
import { announceFiles } from "../library/announce.ts";
import { filesIn } from "../library/counts.ts";
import { FileIds, requireFiles } from "../library/details.ts";
import { describeItems } from "../library/items.ts";
import { operation } from "../operation.ts";
import { changeTree } from "../pages/tree.ts";
import { Download } from "../replies.ts";
import { thumbnailKey } from "./thumbnails.ts";

export const indexingOperations = [
  operation({
    name: "get_thumbnail",
    description:
      "Gives a JPEG of a FILE page that has one: a tile, or a preview that is large enough to look at. Honours If-None-Match.",
    group: "files",
    effect: "read",
    route: "GET /api/pages/{pageId}/thumbnail",
    input: z.object({
      pageId: Id,
      size: z.enum(["tile", "preview"]).default("tile"),
      version: z
        .number()
        .int()
        .optional()
        .describe("Only sets addresses apart: it is always of the current version."),
    }),
    output: Download,
    async handler(context, { pageId, size }) {
      await requireFiles(context, [pageId], "viewer");
      const key = await thumbnailKey(context.db, pageId, size);
      if (!key) throw new Refusal("not_found", "This file has no thumbnail.");
      // Kept by the browser, but access is checked again on every use.
      const headers = { etag: `"${key}"`, "cache-control": "private, no-cache" };
      if (context.http.header("if-none-match")?.includes(headers.etag))
        return new Response(null, { status: 304, headers });
      return streamed(context.blobs.read(key), { ...headers, "content-type": "image/jpeg" });
    },
  }),
  operation({
    name: "get_indexing",
    description:
      "Says how many of a bucket's files are waiting, indexed and failed, and gives those with errors.",
    group: "files",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/indexing",
    input: z.object({ bucketId: Id }),
    output: IndexingProgress,
    async handler(context, { bucketId }) {
      const drive = await requireDrive(context, bucketId);
      const { failingIds, ...counts } = await context.search.queries.run(
        "countIndexed",
        context.actor.rights,
        bucketId,
      );
      return {
        ...counts,
        embedding: await embeddingProgress(context, drive),
        failures: await describeItems(context, failingIds),
      };
    },
  }),
  operation({
    name: "retry_indexing",
    description: "Indexes files again: those that are named, or else all in the bucket that have an error.",
    group: "files",
    effect: "write",
    route: "POST /api/buckets/{bucketId}/indexing/retry",
    input: z.object({ bucketId: Id, fileIds: FileIds.optional() }),
    output: z.object({ queued: z.number().int() }),
    async handler(context, { bucketId, fileIds }) {
      await requireDrive(context, bucketId, fileIds ? undefined : "editor");
      const failing = filesIn(context.db, context.actor.rights, bucketId)
        .select(["id", "driveId", "scopeId"])
        .where("error", "is not", null);
      const files = fileIds
        ? await requireFiles(context, fileIds, "editor")
        : (await failing.execute()).filter(({ scopeId }) =>
            atLeast(context.actor.rights.get(scopeId), "editor"),
          );
      if (files.some(({ driveId }) => driveId !== bucketId)) notFound("page");
      for (const ids of inBatches(files.map(({ id }) => id))) {
        await changeTree(context, async ({ db }) => {
          await db
            .updateTable("fileInfo")
            .set({ state: "waiting", step: "extract", error: null, describedWith: null })
            .where("pageId", "in", ids)
            .execute();
          await addJobs(db, "extract", ids);
        });
        await new Promise(setImmediate);
      }
      context.jobs.wake("extract");
      if (!fileIds) await retryEmbedding(context, bucketId);
      await announceFiles(context.bus, files);
      return { queued: files.length };
    },
  }),
] as const;
