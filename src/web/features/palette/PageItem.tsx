import type { ReactNode } from "react";
import type { Page } from "../../../shared/pages.ts";
import type { SearchHit } from "../../../shared/search.ts";
import { CommandItem } from "../../ui/Command.tsx";
import { useDrive } from "../drives/queries.ts";
import { PageIcon } from "../pages/pageTypes.tsx";

/** A page in a searchable list: its title, where it is and, for a search hit, the passage that matched. */
export function PageItem({ page, onSelect }: { page: SearchHit | Page; onSelect: () => void }): ReactNode {
  const drive = useDrive(page.driveId);
  const above = page.path.slice(0, -page.title.length - 1).replaceAll("/", " / ");
  const snippet = "snippet" in page ? page.snippet : [];
  return (
    <CommandItem value={page.id} onSelect={onSelect}>
      <span className="mt-0.5 self-start">
        <PageIcon type={page.type} />
      </span>
      <span className="min-w-0 flex-1">
        <span className="flex items-baseline gap-2">
          <span className="truncate font-medium">{page.title}</span>
          <span className="flex-1 truncate text-muted text-xs">
            {drive?.name}
            {above}
          </span>
        </span>
        <span className="wrap-anywhere line-clamp-2 text-muted text-xs">
          {snippet.map(({ text, match }, at) =>
            match ? (
              <mark key={`${at}`} className="bg-transparent font-semibold text-ink">
                {text}
              </mark>
            ) : (
              text
            ),
          )}
        </span>
      </span>
    </CommandItem>
  );
}
