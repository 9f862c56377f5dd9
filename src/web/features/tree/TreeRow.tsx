import { Link } from "@tanstack/react-router";
import { ChevronRight, Ellipsis, Lock, Plus } from "lucide-react";
import { type KeyboardEvent, memo, type ReactNode } from "react";
import { IconButton } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { ContextMenu, Menu } from "../../ui/Menu.tsx";
import { canHoldNew, driveMenu, newPageMenu, pageMenu } from "../pages/menus.tsx";
import { PageLink } from "../pages/navigation.tsx";
import { DriveIcon, PageIcon } from "../pages/pageTypes.tsx";
import { setExpanded } from "./expanded.ts";
import { RenameField } from "./RenameField.tsx";
import type { NodeRow } from "./rows.ts";
import { useDrag } from "./useDrag.ts";

/** Deep pages stop moving right, to leave room for their names. */
export const indent = (depth: number): number => Math.min(depth, 8) * 12 + 2;

interface Props {
  row: NodeRow;
  /** It is the page or drive on show. */
  current: boolean;
  /** It is the tree's one stop for the Tab key. */
  active: boolean;
  renaming: boolean;
  onActivate: (id: string) => void;
  onRename: (id: string | undefined) => void;
  onKey: (event: KeyboardEvent, row: NodeRow) => void;
}

export const TreeRow = memo(function TreeRow(props: Props): ReactNode {
  const { row, current, active, renaming, onActivate, onRename, onKey } = props;
  const { id, page, drive, title } = row;
  const { zone, handlers } = useDrag(row);
  const menu = page ? pageMenu(page, { onRename: () => onRename(id) }) : driveMenu(drive);
  const tabIndex = active ? 0 : -1;
  const link = {
    tabIndex: -1,
    draggable: false,
    className: "flex h-full min-w-0 flex-1 items-center gap-1.5 outline-none",
  };
  return (
    <ContextMenu items={menu}>
      <div
        {...handlers}
        draggable={handlers.draggable && !renaming}
        role="treeitem"
        data-row={id}
        aria-label={title}
        aria-level={row.depth + 1}
        aria-posinset={row.index + 1}
        aria-setsize={row.siblings.length}
        aria-expanded={row.open}
        aria-selected={current}
        tabIndex={tabIndex}
        style={{ paddingLeft: indent(row.depth) }}
        className={cx(
          "group relative flex h-7 select-none items-center gap-0.5 rounded-md pr-0.5 -outline-offset-2 max-md:h-9",
          zone === "inside" ? "bg-accent-soft" : "hover:bg-hover data-[state=open]:bg-hover",
          current && "bg-hover",
          (current || !page) && "font-medium",
        )}
        onFocus={() => onActivate(id)}
        // After a click on its link, the arrow keys go on from this row.
        onClick={({ currentTarget }) => document.activeElement?.matches("a") && currentTarget.focus()}
        onKeyDown={(event) => event.target === event.currentTarget && onKey(event, row)}
      >
        {row.open === undefined ? (
          <span className="w-5 shrink-0" />
        ) : (
          <button
            type="button"
            tabIndex={-1}
            aria-label={row.open ? "Collapse" : "Expand"}
            className="flex h-full w-5 shrink-0 items-center justify-center rounded text-muted hover:text-ink"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => setExpanded([id], !row.open)}
          >
            <ChevronRight
              aria-hidden
              className={cx("size-3.5 transition-transform", row.open && "rotate-90")}
            />
          </button>
        )}
        {page && renaming ? (
          <RenameField page={page} onDone={() => onRename(undefined)} />
        ) : page ? (
          <PageLink pageId={id} {...link} onDoubleClick={() => page.can.edit && onRename(id)}>
            <PageIcon type={page.type} />
            <span className="truncate">{title}</span>
            {page.restricted && <Lock role="img" aria-label="Restricted" className="size-3 text-muted" />}
          </PageLink>
        ) : (
          <Link to="/d/$driveId" params={{ driveId: id }} {...link}>
            <DriveIcon drive={drive} />
            <span className="truncate">{title}</span>
          </Link>
        )}
        <span
          hidden={renaming}
          className="pointer-coarse:flex hidden group-hover:flex group-focus-within:flex has-aria-expanded:flex"
        >
          <Menu items={menu}>
            <IconButton icon={Ellipsis} label="Actions" size="sm" tabIndex={tabIndex} />
          </Menu>
          {(page ? canHoldNew(page) : drive.can.edit) && (
            <Menu items={newPageMenu(row.place)}>
              <IconButton
                icon={Plus}
                label="Add a page inside"
                size="sm"
                tabIndex={tabIndex}
                className={cx(page && "pointer-coarse:hidden")}
              />
            </Menu>
          )}
        </span>
        {(zone === "before" || zone === "after") && (
          <span
            style={{ left: indent(row.depth + (zone === "after" && row.open ? 1 : 0)) + 20 }}
            className={cx(
              "pointer-events-none absolute right-0 h-0.5 rounded bg-accent",
              zone === "before" ? "-top-px" : "-bottom-px",
            )}
          />
        )}
      </div>
    </ContextMenu>
  );
});
