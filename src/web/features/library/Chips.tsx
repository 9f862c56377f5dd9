import { Calendar, Folder, type LucideIcon, Scale, Shapes, Tag, UserRound, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Chip } from "../../../shared/library.ts";

const ICONS: Record<Chip["type"], LucideIcon> = {
  kind: Shapes,
  date: Calendar,
  size: Scale,
  folder: Folder,
  tag: Tag,
  person: UserRound,
};

interface Props {
  chips: Chip[];
  /** Makes the chips removable. It is given the query without the chip. */
  onChange?: (query: string) => void;
}

/** The filters that were understood from a query. */
export function Chips({ chips, onChange }: Props): ReactNode {
  if (chips.length === 0) return null;
  return (
    <ul aria-label="Filters" className="flex min-w-0 flex-wrap gap-1.5">
      {chips.map(({ type, label, without }) => {
        const Icon = ICONS[type];
        return (
          <li
            key={`${type} ${label} ${without}`}
            className="flex h-6 min-w-0 items-center gap-1 rounded-full bg-accent-soft px-2 font-medium text-accent text-xs"
          >
            <Icon aria-hidden className="size-3" />
            <span className="truncate">{label}</span>
            {onChange && (
              <button
                type="button"
                aria-label={`Remove filter ${label}`}
                className="-mr-2 -ml-1 flex size-6 shrink-0 items-center justify-center rounded-full hover:bg-accent/15"
                onClick={() => onChange(without)}
              >
                <X aria-hidden className="size-3" />
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
