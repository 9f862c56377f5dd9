import { toast } from "../../ui/toast.tsx";

/** Leaves the download to the browser, which streams it to disk and shows its progress. */
export function downloadExport(driveId: string, pageId?: string): void {
  const link = document.createElement("a");
  link.href = `/api/drives/${driveId}/export${pageId ? `?pageId=${pageId}` : ""}`;
  link.download = "";
  link.click();
  toast("Export started. It will be in your downloads.");
}
