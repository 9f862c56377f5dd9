import type { PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { toastError } from "../../ui/toast.tsx";

export function renamePage(page: PageSummary, typed: string): void {
  const title = typed.trim();
  if (title && title !== page.title)
    api("PATCH /api/pages/{pageId}", { pageId: page.id, title }).catch(toastError);
}
