import type { ReactNode } from "react";
import type { FileFacts } from "../../../shared/library.ts";
import type { Page } from "../../../shared/pages.ts";
import type { SearchHit } from "../../../shared/search.ts";
import { CommandItem } from "../../ui/Command.tsx";
import { useDrive } from "../drives/queries.ts";
import { FileThumb } from "../library/FileTile.tsx";
import { Marked } from "../library/Marked.tsx";
import { PageIcon } from "../pages/pageTypes.tsx";

interface Props {
  page: SearchHit | Page;
  file?: FileFacts;
  onSelect: () => void;
}

/** A page in a searchable list: its title, where it is and, for a search hit, the passage that matched. */
export function PageItem({ page, file, onSelect }: Props): ReactNode {
  const drive = useDrive(page.driveId);
  const above = page.path.slice(0, -page.title.length - 1).replaceAll("/", " / ");
  const snippet = "snippet" in page ? page.snippet : [];
  return (
    <CommandItem value={page.id} onSelect={onSelect}>
      {page.type === "FILE" ? (
        <FileThumb item={{ ...page, file }} className="size-9 self-start rounded border" />
      ) : (
        <span className="mt-0.5 self-start">
          <PageIcon type={page.type} />
        </span>
      )}
      <span className="min-w-0 flex-1">
        <span className="flex items-baseline gap-2">
          <span className="truncate font-medium">{page.title}</span>
          <span className="flex-1 truncate text-muted text-xs">
            {drive?.name}
            {above}
          </span>
        </span>
        <span className="wrap-anywhere line-clamp-2 text-muted text-xs">
          <Marked snippet={snippet} />
        </span>
      </span>
    </CommandItem>
  );
}
