import { type ReactNode, useState } from "react";
import type { FilesAsk } from "../../../shared/blocks/asks.ts";
import type { BlockOf } from "../../../shared/blocks/types.ts";
import type { LibraryItem } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { Button } from "../../ui/Button.tsx";
import { FileThumb, FileTile, ItemName } from "../library/FileTile.tsx";
import { captionOf, folderOf, formatCount, formatDate, formatSize, lookOf } from "../library/format.ts";
import { PageLink } from "../pages/navigation.tsx";
import { useFiles } from "./answers.ts";
import { Answered, NoFiles } from "./parts.tsx";

type Items = { items: LibraryItem[] };

function Grid({ items }: Items): ReactNode {
  return (
    <ul className="-m-1.5 grid grid-cols-[repeat(auto-fill,minmax(8.5rem,1fr))]">
      {items.map((item) => (
        <li key={item.id} className="min-w-0">
          <FileTile item={item} />
        </li>
      ))}
    </ul>
  );
}

function List({ items }: Items): ReactNode {
  return (
    <ul className="-m-1.5">
      {items.map((item) => (
        <li key={item.id}>
          <PageLink pageId={item.id} className="flex items-center gap-3 rounded-md p-1.5 hover:bg-hover">
            <FileThumb item={item} />
            <span className="min-w-0 flex-1">
              <ItemName item={item} />
              <span className="block truncate text-muted text-xs">
                {item.file?.description ?? folderOf(item)}
              </span>
            </span>
            <span className="shrink-0 text-muted text-xs">{captionOf(item)}</span>
          </PageLink>
        </li>
      ))}
    </ul>
  );
}

const WIDE = "hidden @md:table-cell";

function Table({ items }: Items): ReactNode {
  return (
    <table className="w-full table-fixed text-left">
      <thead className="text-muted text-xs">
        <tr className="*:pb-1.5 *:font-medium">
          <th>Name</th>
          <th className={`w-28 ${WIDE}`}>Type</th>
          <th className={`w-28 ${WIDE}`}>Date</th>
          <th className="w-18 text-right">Size</th>
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={item.id} className="h-9 border-t">
            <td className="pr-3">
              <PageLink pageId={item.id} className="flex items-center gap-2 hover:underline">
                <FileThumb item={item} className="size-6 rounded border" />
                <ItemName item={item} />
              </PageLink>
            </td>
            <td className={`truncate text-muted ${WIDE}`}>{lookOf(item).label}</td>
            <td className={`truncate text-muted ${WIDE}`}>{formatDate(item.file?.date ?? item.updatedAt)}</td>
            <td className="text-right text-muted tabular-nums">{item.file && formatSize(item.file.size)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const VIEWS = { grid: Grid, list: List, table: Table };

interface Props {
  ask: FilesAsk & { parentId?: string };
  view: BlockOf<"query">["view"];
}

/** The files that a search finds, and how many more there are. */
export function Files({ ask, view }: Props): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const { most } = LIMITS.blocks.files;
  const answer = useFiles(expanded ? { ...ask, limit: most } : ask);
  const View = VIEWS[view];
  return (
    <Answered answer={answer} subject="drive" waiting={ask.limit > 4 ? "h-96" : "h-40"}>
      {({ items, total }) =>
        items.length === 0 ? (
          <NoFiles />
        ) : (
          <div className="@container flex flex-col gap-2">
            <View items={items} />
            <div className="flex h-7 items-center justify-between text-muted text-xs">
              {items.length < total && `${items.length} of `}
              {formatCount(total, ask.parentId ? "item" : "file")}
              {total > ask.limit && ask.limit < most && (
                <Button size="sm" variant="ghost" onClick={() => setExpanded(!expanded)}>
                  {expanded ? "Show fewer" : "Show more"}
                </Button>
              )}
            </div>
          </div>
        )
      }
    </Answered>
  );
}
