import { Files } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { openPlace } from "../pages/navigation.tsx";
import { indent, type TreeRow } from "./TreeRow.tsx";

type Props = Pick<ComponentProps<typeof TreeRow>, "row" | "active" | "onActivate" | "onKey">;

/** One row for all the files of a place that has many. */
export function FilesRow({ row, active, onActivate, onKey }: Props): ReactNode {
  return (
    <div
      role="treeitem"
      data-row={row.id}
      aria-label={row.title}
      aria-level={row.depth + 1}
      aria-selected={false}
      tabIndex={active ? 0 : -1}
      style={{ paddingLeft: indent(row.depth) + 22 }}
      className="flex h-full cursor-pointer select-none items-center gap-1.5 rounded-md text-muted -outline-offset-2 hover:bg-hover"
      onFocus={() => onActivate(row.id)}
      onClick={() => openPlace(row.place)}
      onKeyDown={(event) => onKey(event, row)}
    >
      <Files aria-hidden />
      {row.title}
    </div>
  );
}
