import { Files, MousePointerClick } from "lucide-react";
import type { ReactNode } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { thumbnailUrl } from "../../../shared/links.ts";
import { EmptyState } from "../../ui/states.tsx";
import { PageLink } from "../pages/navigation.tsx";
import { Details } from "./Details.tsx";
import { FileThumb } from "./FileTile.tsx";
import { formatCount, formatSize } from "./format.ts";

/** What the details panel shows of no item, one or several. */
export function SelectionDetails({ items }: { items: LibraryItem[] }): ReactNode {
  const [item] = items;
  if (!item)
    return (
      <EmptyState
        icon={MousePointerClick}
        title="Nothing selected"
        description="Select a file to see its details."
      />
    );
  if (items.length > 1) {
    const sizes = items.flatMap(({ file }) => file?.size ?? []);
    const size = formatSize(sizes.reduce((sum, each) => sum + each, 0));
    return (
      <EmptyState
        icon={Files}
        title={formatCount(items.length, "item")}
        description={sizes.length > 0 && `${size} in ${formatCount(sizes.length, "file")}`}
      />
    );
  }
  return (
    <div key={item.id} className="flex flex-col gap-4">
      {item.file?.hasThumbnail ? (
        <img
          src={thumbnailUrl(item.id, item.file.version)}
          alt=""
          className="aspect-4/3 w-full rounded-md border bg-subtle object-contain"
        />
      ) : (
        <FileThumb item={item} className="h-28 w-full rounded-md border" />
      )}
      <h2 className="wrap-anywhere font-semibold text-base leading-snug">
        <PageLink pageId={item.id} className="hover:underline">
          {item.title}
        </PageLink>
      </h2>
      <Details item={item} />
    </div>
  );
}
