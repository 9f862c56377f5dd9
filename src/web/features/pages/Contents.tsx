import { useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Ellipsis, FolderOpen, Lock, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { ContextMenu, Menu } from "../../ui/Menu.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { importAction, newPageMenu, pageMenu } from "./menus.tsx";
import { PageLink } from "./navigation.tsx";
import { PageIcon } from "./pageTypes.tsx";
import { type Listing, listQuery, type Place } from "./queries.ts";
import { useLoadMore } from "./useLoadMore.ts";

const ROW_HEIGHT = 40;
const ROWS_AHEAD = 20;

export function PageRow({ page, note }: { page: PageSummary; note?: string }): ReactNode {
  const menu = pageMenu(page);
  return (
    <ContextMenu items={menu}>
      <div className="-mx-2 flex h-10 items-center gap-1 rounded-md pr-1 hover:bg-subtle data-[state=open]:bg-subtle">
        <PageLink
          pageId={page.id}
          className="flex h-full min-w-0 flex-1 items-center gap-2.5 rounded-md px-2"
        >
          <PageIcon type={page.type} />
          <span className="truncate font-medium">{page.title}</span>
          {page.restricted && <Lock role="img" aria-label="Restricted" className="size-3 text-muted" />}
          <span className="flex-1 truncate text-muted text-xs">{note}</span>
          <RelativeTime at={page.updatedAt} className="shrink-0 text-muted text-xs" />
        </PageLink>
        <Menu items={menu} align="end">
          <IconButton icon={Ellipsis} label={`Actions for ${page.title}`} />
        </Menu>
      </div>
    </ContextMenu>
  );
}

function Rows({
  place,
  list,
  scroller,
}: {
  place: Place;
  list: Listing;
  scroller: HTMLElement | null;
}): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const scrollMargin = element?.offsetTop ?? 0;
  const virtualizer = useVirtualizer({
    count: list.items.length,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_HEIGHT,
    overscan: ROWS_AHEAD,
    scrollMargin,
  });
  const shown = virtualizer.getVirtualItems();
  const failed = useLoadMore(
    place,
    shown.at(-1)?.index === list.items.length - 1 ? list.nextCursor : undefined,
  );
  return (
    <>
      <ul
        ref={setElement}
        aria-label="Pages"
        className="relative"
        style={{ height: virtualizer.getTotalSize() }}
      >
        {shown.map(({ index, start }) => {
          const page = list.items[index];
          return (
            page && (
              <li key={page.id} className="absolute inset-x-0" style={{ top: start - scrollMargin }}>
                <PageRow page={page} />
              </li>
            )
          );
        })}
      </ul>
      {list.nextCursor && (
        <p className="py-2 text-muted">{failed ? "The rest could not be loaded." : "Loading…"}</p>
      )}
    </>
  );
}

/** The pages in a folder or a drive, under its title. */
export function Contents({
  place,
  title,
  canAdd,
}: {
  place: Place;
  title: ReactNode;
  canAdd: boolean;
}): ReactNode {
  const query = useQuery(listQuery(place));
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const additions = canAdd ? [...newPageMenu(place), importAction(place)] : [];
  return (
    <div ref={setScroller} className="relative min-h-0 flex-1 overflow-y-auto">
      <div className="page-column py-8 md:py-12">
        <div className="mb-4 flex items-start gap-4 border-b pb-4">
          <div className="min-w-0 flex-1">{title}</div>
          {canAdd && (
            <Menu items={additions} align="end">
              <Button icon={Plus} className="mt-1">
                New
              </Button>
            </Menu>
          )}
        </div>
        <Loaded query={query}>
          {(list) =>
            list.items.length > 0 ? (
              <Rows place={place} list={list} scroller={scroller} />
            ) : (
              <EmptyState
                icon={FolderOpen}
                title="Nothing here yet"
                description={
                  canAdd ? "Add the first page, or import some." : "Pages will appear as they are added."
                }
              >
                {additions.map(({ label, icon, onSelect }) => (
                  <Button key={label} icon={icon} onClick={onSelect}>
                    {label}
                  </Button>
                ))}
              </EmptyState>
            )
          }
        </Loaded>
      </div>
    </div>
  );
}
