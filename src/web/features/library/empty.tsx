import { Link } from "@tanstack/react-router";
import { FolderOpen, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { Chip } from "../../../shared/library.ts";
import { Button, buttonClass } from "../../ui/Button.tsx";
import type { MenuAction } from "../../ui/Menu.tsx";
import { EmptyState } from "../../ui/states.tsx";
import type { Place } from "../pages/queries.ts";

export function NothingHere({ additions }: { additions: MenuAction[] }): ReactNode {
  return (
    <EmptyState
      icon={FolderOpen}
      title="Nothing here yet"
      description={
        additions.length > 0
          ? "Drop files or folders here, add the first page, or import some."
          : "Pages and files will appear as they are added."
      }
    >
      {additions.map(({ label, icon, onSelect }) => (
        <Button key={label} icon={icon} onClick={onSelect}>
          {label}
        </Button>
      ))}
    </EmptyState>
  );
}

interface Props {
  place: Place;
  query: string;
  chips: Chip[];
  onQuery: (query: string) => void;
}

/** Offers each way to widen the search. */
export function NothingFound({ place: { driveId, parentId }, query, chips, onQuery }: Props): ReactNode {
  const wider = chips.filter(({ without }) => without.trim());
  return (
    <EmptyState
      icon={SearchX}
      title="Nothing found"
      description={
        <span className="wrap-anywhere">
          Nothing in this {parentId ? "folder" : "drive"} matches “{query}”. Try other words
          {wider.length > 0 && ", or fewer filters"}.
        </span>
      }
    >
      {wider.map(({ label, without }) => (
        <Button key={label} onClick={() => onQuery(without)}>
          Without “{label}”
        </Button>
      ))}
      {parentId && (
        <Link to="/d/$driveId" params={{ driveId }} search={{ q: query }} className={buttonClass()}>
          Search the whole drive
        </Link>
      )}
      <Button onClick={() => onQuery("")}>Show everything</Button>
    </EmptyState>
  );
}
