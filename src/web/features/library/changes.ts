import type { Input } from "../../../shared/client.ts";
import type { FileFacts, LibraryItem, LibraryResults } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { toast } from "../../ui/toast.tsx";
import type { Place } from "../pages/queries.ts";
import { change } from "../pages/refresh.ts";
import { formatCount } from "./format.ts";

/** "“logo.png”" or "3 items". */
export const nameOf = (pages: PageSummary[]): string =>
  pages.length === 1 ? `“${pages[0]?.title}”` : formatCount(pages.length, "item");

/** One request at a time, each small enough to keep nobody else waiting. */
export async function inBatches<T>(all: T[], send: (batch: T[]) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < all.length; at += LIMITS.listItems) await send(all.slice(at, at + LIMITS.listItems));
}

const idsOf = (pages: PageSummary[]): string[] => pages.map(({ id }) => id);

function cached(name: "files" | "file"): Parameters<typeof queryClient.setQueriesData>[0] {
  return { queryKey: ["library"], predicate: ({ queryKey }) => queryKey[2] === name };
}

/** Takes pages out of the listings that are short enough to be whole. The others wait for the server. */
function unlist(pages: PageSummary[]): void {
  const gone = new Set(idsOf(pages));
  queryClient.setQueriesData<LibraryResults>(cached("files"), (list) => {
    if (!list || list.items.length < list.total) return undefined;
    const items = list.items.filter(({ id }) => !gone.has(id));
    return { ...list, items, total: items.length };
  });
}

const showNothing = (): void => {};

/** Sends a change in batches, and offers to undo as much of it as was made. */
async function undoable(
  pages: PageSummary[],
  steps: {
    show: () => void;
    send: (fileIds: string[]) => Promise<unknown>;
    undo: (made: PageSummary[]) => Promise<unknown>;
    where: string;
  },
): Promise<void> {
  const made: PageSummary[] = [];
  if (pages.length > LIMITS.listItems) toast(`Moving ${nameOf(pages)} to ${steps.where}…`);
  await change(steps.show, () =>
    inBatches(pages, async (batch) => {
      await steps.send(idsOf(batch));
      made.push(...batch);
    }),
  );
  if (made.length > 0)
    toast(`Moved ${nameOf(made)} to ${steps.where}`, {
      action: { label: "Undo", onClick: () => change(showNothing, () => steps.undo(made)) },
    });
}

export function trashItems(pages: PageSummary[]): Promise<void> {
  const trashed: string[] = [];
  // Folders go last: a search can list a file and its folder, and the file must still be there in its turn.
  return undoable(
    pages.toSorted((a, b) => Number(b.type === "FILE") - Number(a.type === "FILE")),
    {
      where: "the trash",
      show: () => unlist(pages),
      send: async (fileIds) => trashed.unshift(...(await api("POST /api/files/trash", { fileIds })).fileIds),
      undo: () => inBatches(trashed, (fileIds) => api("POST /api/files/restore", { fileIds })),
    },
  );
}

export function moveItems(pages: PageSummary[], to: Place, name: string): Promise<void> {
  const send = (fileIds: string[], { driveId, parentId }: Place): Promise<unknown> =>
    api("POST /api/files/move", { fileIds, parentId, bucketId: driveId });
  return undoable(pages, {
    where: name,
    show: showNothing,
    send: (fileIds) => send(fileIds, to),
    async undo(made) {
      const homes = new Map(made.map((page) => [page.parentId, page]));
      for (const [parentId, home] of homes)
        await inBatches(idsOf(made.filter((page) => page.parentId === parentId)), (fileIds) =>
          send(fileIds, home),
        );
    },
  });
}

export type LabelEdit = Omit<Input<"PATCH /api/files">, "fileIds">;

export function edited(
  file: FileFacts,
  { description, addTags = [], removeTags = [] }: LabelEdit,
): FileFacts {
  const tags = [...new Set([...file.tags, ...addTags])].filter((tag) => !removeTags.includes(tag)).sort();
  if (description === undefined) return { ...file, tags };
  return { ...file, tags, description: description || null, describedBy: description ? "person" : null };
}

/** Changes files' description or tags. Gives whether it was made. */
export function labelFiles(files: PageSummary[], edit: LabelEdit): Promise<boolean> {
  const ids = new Set(idsOf(files));
  return change(
    () =>
      queryClient.setQueriesData<LibraryItem>(cached("file"), (item) =>
        item?.file && ids.has(item.id) ? { ...item, file: edited(item.file, edit) } : undefined,
      ),
    () => inBatches([...ids], (fileIds) => api("PATCH /api/files", { fileIds, ...edit })),
  );
}

/** Indexes these files again, or all in the drive that failed. */
export function retryIndexing(bucketId: string, fileIds?: string[]): Promise<boolean> {
  return change(showNothing, () => api("POST /api/buckets/{bucketId}/indexing/retry", { bucketId, fileIds }));
}

export function restoreVersion({ id: pageId }: PageSummary, version: number): Promise<boolean> {
  return change(showNothing, () =>
    api("POST /api/pages/{pageId}/file-versions/{version}/restore", { pageId, version }),
  );
}
