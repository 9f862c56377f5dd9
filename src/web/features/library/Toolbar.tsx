import { ArrowDown, ArrowUp, ArrowUpDown, Info, LayoutGrid, List } from "lucide-react";
import type { ReactNode } from "react";
import type { LibrarySort } from "../../../shared/library.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { SORTS } from "./choices.ts";
import { COLUMNS } from "./Item.tsx";
import type { View } from "./layout.ts";

interface Sorting {
  sort: LibrarySort;
  onSort: (sort: LibrarySort) => void;
}

interface Props extends Sorting {
  searching: boolean;
  view: View;
  onView: (view: View) => void;
  details: boolean;
  onDetails: () => void;
}

export function ViewControls({
  searching,
  sort,
  onSort,
  view,
  onView,
  details,
  onDetails,
}: Props): ReactNode {
  const sorts = (Object.keys(SORTS) as LibrarySort[]).filter((each) => searching || each !== "relevance");
  return (
    <div className="flex shrink-0 items-center gap-0.5">
      <Menu
        align="end"
        items={sorts.map((each) => ({
          label: SORTS[each],
          checked: each === sort,
          onSelect: () => onSort(each),
        }))}
      >
        <Button variant="ghost" size="sm" icon={ArrowUpDown} aria-label={`Sort: ${SORTS[sort]}`}>
          <span className="@max-xl:hidden">{SORTS[sort]}</span>
        </Button>
      </Menu>
      <IconButton icon={List} label="List" aria-pressed={view === "list"} onClick={() => onView("list")} />
      <IconButton
        icon={LayoutGrid}
        label="Grid"
        aria-pressed={view === "grid"}
        onClick={() => onView("grid")}
      />
      <IconButton icon={Info} label="Details" aria-pressed={details} onClick={onDetails} />
    </div>
  );
}

/** The names of the list's columns, which sort it. */
export function ListHeading({ sort, onSort }: Sorting): ReactNode {
  const column = (name: string, down: LibrarySort, up = down): ReactNode => {
    const Arrow = sort === up ? ArrowUp : ArrowDown;
    return (
      <button
        type="button"
        aria-label={`Sort by ${name.toLowerCase()}`}
        className="inline-flex h-7 items-center gap-1 rounded hover:text-ink"
        onClick={() => onSort(sort === down ? up : down)}
      >
        {(sort === down || sort === up) && name !== "Name" && <Arrow aria-hidden className="size-3" />}
        {name}
      </button>
    );
  };
  return (
    <div className="shrink-0 overflow-hidden px-2 [scrollbar-gutter:stable] @xl:px-5">
      <div className="flex items-center gap-3 border-b pr-3 pl-9 text-muted text-xs">
        <span className="flex-1">{column("Name", "name")}</span>
        <span className={COLUMNS.kind}>Kind</span>
        <span className={COLUMNS.size}>{column("Size", "largest", "smallest")}</span>
        <span className={COLUMNS.date}>{column("Date", "newest", "oldest")}</span>
      </div>
    </div>
  );
}
