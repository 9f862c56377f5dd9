import { Download, File } from "lucide-react";
import { type ReactNode, useState } from "react";
import { fileUrl } from "../../../shared/links.ts";
import type { Page } from "../../../shared/pages.ts";
import { buttonClass } from "../../ui/Button.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { PageTitle } from "./PageTitle.tsx";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|avif|svg|bmp|ico)$|^[^.]*$/i;

export function FileView({ page }: { page: Page }): ReactNode {
  const [undrawable, setUndrawable] = useState(false);
  return (
    <div className="page-column py-8 md:py-12">
      <div className="mb-6 flex items-start gap-4">
        <div className="min-w-0 flex-1">
          <PageTitle page={page} />
        </div>
        <a href={fileUrl(page.id)} download={page.title} className={`${buttonClass()} mt-1`}>
          <Download aria-hidden /> Download
        </a>
      </div>
      <div className="flex justify-center rounded-lg border p-3">
        {IMAGE_NAME.test(page.title) && !undrawable ? (
          <img
            src={fileUrl(page.id)}
            alt={page.title}
            className="max-h-[75vh] min-w-0 rounded object-contain"
            onError={() => setUndrawable(true)}
          />
        ) : (
          <EmptyState
            icon={File}
            title="No preview for this file"
            description="Download it to open it on your device."
          />
        )}
      </div>
    </div>
  );
}
