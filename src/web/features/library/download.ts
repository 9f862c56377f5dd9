import { fileUrl } from "../../../shared/links.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { toast } from "../../ui/toast.tsx";

/** One file as it is, and anything more as a zip. The browser streams either to disk, and shows its progress. */
export function downloadItems(pages: PageSummary[]): void {
  const [first] = pages;
  if (!first) return;
  if (pages.length === 1 && first.type === "FILE") {
    Object.assign(document.createElement("a"), { href: fileUrl(first.id), download: first.title }).click();
    return;
  }
  // A form, since an address has no room for thousands of ids and `fetch` would hold the zip in memory.
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: `/api/drives/${first.driveId}/download`,
    target: "_blank",
    hidden: true,
  });
  const value = pages.map(({ id }) => id).join(" ");
  form.append(Object.assign(document.createElement("input"), { name: "pageIds", value }));
  document.body.append(form);
  form.submit();
  form.remove();
  toast("Download started. The zip will be in your downloads.");
}
