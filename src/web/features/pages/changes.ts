import type { PageSummary, PageType, TreeItem } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { confirm } from "../../ui/confirm.tsx";
import { createStore } from "../../ui/store.ts";
import { toast, toastError } from "../../ui/toast.tsx";
import { STARTER } from "../studies/starter.ts";
import { setExpanded } from "../tree/expanded.ts";
import { openPage } from "./navigation.tsx";
import { PAGE_TYPES } from "./pageTypes.tsx";
import { type Listing, listQuery, loadedList, type Place, pageQuery } from "./queries.ts";
import { change, refresh } from "./refresh.ts";

export type NewPageType = Exclude<PageType, "FILE">;

/** The page just created, whose title takes the focus when it appears. */
export const unnamedPageId = createStore<string | undefined>(undefined);

function patchCached(pageId: string, fields: Partial<TreeItem>): void {
  queryClient.setQueryData(pageQuery(pageId).queryKey, (page) => page && { ...page, ...fields });
  queryClient.setQueriesData<Listing>({ queryKey: ["list"] }, (list) => {
    if (!list?.items.some(({ id }) => id === pageId)) return undefined;
    return { ...list, items: list.items.map((item) => (item.id === pageId ? { ...item, ...fields } : item)) };
  });
}

function unlist(page: PageSummary): void {
  queryClient.setQueryData(
    listQuery(page).queryKey,
    (list) => list && { ...list, items: list.items.filter(({ id }) => id !== page.id) },
  );
}

function enlist(item: TreeItem, beforeId?: string): void {
  if (item.parentId) patchCached(item.parentId, { hasChildren: true });
  queryClient.setQueryData(listQuery(item).queryKey, (list) => {
    if (!list) return undefined;
    const others = list.items.filter(({ id }) => id !== item.id);
    const at = others.findIndex(({ id }) => id === beforeId);
    // The end of a long folder is not loaded yet.
    if (at < 0 && list.nextCursor) return undefined;
    return { ...list, items: others.toSpliced(at < 0 ? others.length : at, 0, item) };
  });
  setExpanded([item.parentId ?? item.driveId], true);
}

export async function addPage(
  { driveId, parentId }: Place,
  type: NewPageType,
  title: string,
): Promise<PageSummary> {
  const content = type === "STUDY" ? STARTER : undefined;
  const page = await api("POST /api/pages", {
    driveId,
    parentId: parentId ?? undefined,
    type,
    title,
    content,
  });
  queryClient.setQueryData(pageQuery(page.id).queryKey, { ...page, content: undefined });
  enlist({ ...page, hasChildren: false });
  refresh(driveId);
  return page;
}

/** Creates a page and opens it, ready to be named. */
export function createPage(place: Place, type: NewPageType): void {
  addPage(place, type, PAGE_TYPES[type].untitled).then(({ id }) => {
    unnamedPageId.set(id);
    openPage(id);
  }, toastError);
}

export function renamePage({ id: pageId, title: old }: PageSummary, typed: string): void {
  const title = typed.trim();
  if (!title || title === old) return;
  void change(
    () => patchCached(pageId, { title }),
    () => api("PATCH /api/pages/{pageId}", { pageId, title }),
  );
}

/** Puts a page before `beforeId`, or last. */
export function movePage(
  page: PageSummary,
  { driveId, parentId }: Place,
  beforeId?: string,
): Promise<boolean> {
  const listed = loadedList(page)?.items.find(({ id }) => id === page.id);
  return change(
    () => {
      unlist(page);
      enlist({ hasChildren: false, ...page, ...listed, driveId, parentId }, beforeId);
    },
    () => api("PATCH /api/pages/{pageId}", { pageId: page.id, driveId, parentId, beforeId }),
  );
}

export function restorePage({ id: pageId }: PageSummary): Promise<boolean> {
  return change(
    () => patchCached(pageId, { trashedAt: null }),
    () => api("POST /api/pages/{pageId}/restore", { pageId }),
  );
}

export async function trashPage(page: PageSummary): Promise<void> {
  const trashed = await change(
    () => {
      unlist(page);
      patchCached(page.id, { trashedAt: new Date().toISOString() });
    },
    () => api("DELETE /api/pages/{pageId}", { pageId: page.id }),
  );
  if (trashed)
    toast(`Moved “${page.title}” to the trash`, {
      action: { label: "Undo", onClick: () => restorePage(page) },
    });
}

export async function deletePage(page: PageSummary): Promise<void> {
  const sure = await confirm({
    title: `Delete “${page.title}” for good?`,
    description: "The page, everything inside it and its history are deleted. This cannot be undone.",
    action: "Delete for good",
    danger: true,
  });
  if (!sure) return;
  await api("DELETE /api/trash/{pageId}", { pageId: page.id }).catch(toastError);
  refresh(page.driveId);
}
