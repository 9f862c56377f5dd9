import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Refusal } from "../../platform/errors.ts";
import { Id } from "../fields.ts";
import { operation } from "../operation.ts";
import { requirePages } from "../pages/queries.ts";
import { changeTree, requireDestination } from "../pages/tree.ts";
import { describeTrashing, movePages, restorePages, trashPages } from "./bulk.ts";

const FileIds = z.array(Id).min(1).max(LIMITS.bulkPages).describe("Files, folders or any other pages.");

export const Trashed = z.object({
  trashed: z.number().int().describe("How many went, not counting what was inside them."),
  fileIds: z.array(z.string()).describe("Give these to restore_files to undo it."),
});

export const bulkOperations = [
  operation({
    name: "trash_files",
    description:
      "Moves files or folders to the trash, from where restore_files brings them back. It trashes all of them or none.",
    group: "destructive",
    effect: "destructive",
    route: "POST /api/files/trash",
    input: z.object({ fileIds: FileIds }),
    output: Trashed,
    affects: async (context, { fileIds }) =>
      describeTrashing(context, await requirePages(context, fileIds, "editor")),
    async handler(context, input) {
      const fileIds = await changeTree(context, async (tree) =>
        trashPages(tree, await requirePages(tree, input.fileIds, "editor")),
      );
      return { trashed: fileIds.length, fileIds };
    },
  }),
  operation({
    name: "restore_files",
    description: "Brings files or folders back from the trash. It restores all of them or none.",
    group: "write",
    effect: "write",
    route: "POST /api/files/restore",
    input: z.object({ fileIds: FileIds }),
    output: z.object({ restored: z.number().int().describe("How many of them were in the trash.") }),
    handler: (context, { fileIds }) =>
      changeTree(context, async (tree) => ({
        restored: await restorePages(tree, await requirePages(tree, fileIds, "editor", { trashed: true })),
      })),
  }),
  operation({
    name: "move_files",
    description:
      "Moves files or folders into a folder, where they take on its access. It moves all of them or none.",
    group: "write",
    effect: "write",
    route: "POST /api/files/move",
    input: z.object({
      fileIds: FileIds,
      parentId: Id.nullable().describe("The folder; null for the top of the bucket."),
      bucketId: Id.optional(),
    }),
    output: z.object({ moved: z.number().int().describe("How many were not there already.") }),
    handler: (context, { fileIds, parentId, bucketId }) =>
      changeTree(context, async (tree) => {
        const pages = await requirePages(tree, fileIds, "editor");
        const [own, another] = new Set(pages.map(({ driveId }) => driveId));
        if (!parentId && !bucketId && another)
          throw new Refusal("invalid", "These are in several buckets, so give a parentId or a bucketId.");
        const driveId = bucketId ?? (parentId ? undefined : own);
        return { moved: await movePages(tree, pages, await requireDestination(tree, { parentId, driveId })) };
      }),
  }),
] as const;
