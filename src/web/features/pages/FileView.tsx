import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { fileUrl } from "../../../shared/links.ts";
import type { Page } from "../../../shared/pages.ts";
import { buttonClass } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Details } from "../library/Details.tsx";
import { FilePreview } from "../library/FilePreview.tsx";
import { fileQuery } from "../library/queries.ts";
import { PageTitle } from "./PageTitle.tsx";

/** A file's preview, with its details beside it or, in a narrow pane, below it. */
export default function FileView({ page }: { page: Page }): ReactNode {
  return (
    <Loaded query={useQuery(fileQuery(page))}>
      {(item) => (
        <div className="@container flex min-h-0 flex-1 flex-col">
          <div className="flex min-h-0 flex-1 @max-3xl:flex-col @max-3xl:overflow-y-auto">
            <FilePreview item={item} className="min-w-0 @3xl:flex-1 @max-3xl:h-[55dvh] @max-3xl:shrink-0" />
            <div className="flex shrink-0 flex-col gap-5 p-5 @3xl:w-80 @3xl:overflow-y-auto @3xl:border-l @max-3xl:border-t">
              <div className="[&_h1]:text-lg">
                <PageTitle page={page} />
                <a href={fileUrl(page.id)} download={page.title} className={`${buttonClass()} mt-3`}>
                  <Download aria-hidden /> Download
                </a>
              </div>
              <Details item={item} />
            </div>
          </div>
        </div>
      )}
    </Loaded>
  );
}
