import type { ReactNode } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { PageLink } from "../pages/navigation.tsx";
import { FileThumb } from "./FileTile.tsx";
import { folderOf } from "./format.ts";

interface Props {
  item: LibraryItem;
  /** Goes under the name. */
  note?: ReactNode;
  /** Goes at the end. */
  children?: ReactNode;
}

/** A file in a short `<ul>`. */
export function FileLine({ item, note, children }: Props): ReactNode {
  return (
    <li className="flex items-center gap-3 border-b py-2 last:border-0">
      <FileThumb item={item} />
      <div className="min-w-0 flex-1">
        <p className="flex items-baseline gap-2">
          <PageLink pageId={item.id} className="truncate font-medium hover:underline">
            {item.title}
          </PageLink>
          <span className="min-w-0 flex-1 truncate text-muted text-xs">{folderOf(item)}</span>
        </p>
        {note && <p className="wrap-anywhere text-muted text-xs">{note}</p>}
      </div>
      {children}
    </li>
  );
}
