import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { ArrowUp, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { Button } from "../../ui/Button.tsx";
import { CommandInput, CommandItem } from "../../ui/Command.tsx";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { FormError } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";
import { drivesQuery } from "../drives/queries.ts";
import { useSearch } from "../palette/useSearch.ts";
import { movePage } from "./changes.ts";
import { DriveIcon, PageIcon } from "./pageTypes.tsx";
import { inside, listQuery, type Place, pageQuery, placeOf, topOf } from "./queries.ts";

const SHOWN = 200;

interface Option {
  place: Place;
  icon: ReactNode;
  title: string;
  note?: string;
}

interface Props {
  title: string;
  pages: PageSummary[];
  onMove: (to: Place, name: string) => void;
  onClose: () => void;
}

/** Browse or search for the pages' new parent. */
export function DestinationDialog({ title, pages: moving, onMove, onClose }: Props): ReactNode {
  const movingIds = new Set(moving.map(({ id }) => id));
  /** Undefined among the drives. */
  const [place, setPlace] = useState<Place | undefined>(moving[0] && placeOf(moving[0]));
  const [typed, setTyped] = useState("");
  const search = useSearch(typed);
  const drives = useQuery(drivesQuery).data ?? [];
  const list = useQuery({ ...listQuery(place ?? topOf("")), enabled: !!place });
  const parent = useQuery({ ...pageQuery(place?.parentId ?? ""), enabled: !!place?.parentId }).data;
  const drive = drives.find(({ id }) => id === place?.driveId);

  const target = place?.parentId ? parent : drive && { title: drive.name, can: drive.can, ancestors: [] };
  const unmoved = moving.every((page) => place?.driveId === page.driveId && place.parentId === page.parentId);
  const allowed = target?.can.edit && !unmoved && !target.ancestors.some(({ id }) => movingIds.has(id));
  const pages = typed ? search.hits : place ? (list.data?.items ?? []) : [];
  const options: Option[] = [
    ...drives
      .filter(({ name }) => (typed ? name.toLowerCase().includes(typed.toLowerCase()) : !place))
      .map((each) => ({ place: topOf(each.id), icon: <DriveIcon drive={each} />, title: each.name })),
    ...pages
      .filter(({ id, type }) => !movingIds.has(id) && type !== "FILE")
      .map((each) => ({
        place: inside(each),
        icon: <PageIcon type={each.type} />,
        title: each.title,
        note: typed && drives.find(({ id }) => id === each.driveId)?.name,
      })),
  ];

  const go = (to: Place | undefined): void => {
    setPlace(to);
    setTyped("");
  };
  const move = (to: Place): void => {
    onClose();
    onMove(to, target?.title ?? "");
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <Command label="Search for a destination" shouldFilter={false} className="rounded-lg border">
        <CommandInput
          placeholder="Search for a destination"
          value={typed}
          onValueChange={setTyped}
          busy={search.busy}
        />
        <Command.List label="Destinations" className="h-64 overflow-y-auto p-1">
          {place && !typed && (
            <CommandItem value="up" onSelect={() => go(parent ? placeOf(parent) : undefined)}>
              <ArrowUp aria-hidden className="text-muted" />
              <span className="truncate text-muted">{place.parentId ? "Up one level" : "All drives"}</span>
            </CommandItem>
          )}
          {options.slice(0, SHOWN).map(({ place: to, icon, title, note }) => (
            <CommandItem
              key={to.parentId ?? to.driveId}
              value={to.parentId ?? to.driveId}
              onSelect={() => go(to)}
            >
              {icon}
              <span className="truncate">{title}</span>
              <span className="flex-1 truncate text-muted text-xs">{note}</span>
              <ChevronRight aria-hidden className="text-muted" />
            </CommandItem>
          ))}
          {!search.busy && (
            <Command.Empty className="p-6 text-center text-muted">Nothing matches.</Command.Empty>
          )}
        </Command.List>
      </Command>
      <FormError error={search.error ?? list.error} />
      <p className="text-muted" aria-live="polite">
        {target ? (
          <>
            {unmoved ? `${moving.length > 1 ? "They are" : "It is"} now in ` : "Destination: "}
            <strong className="wrap-anywhere font-medium text-ink">{target.title}</strong>
            {target.can.edit ? "" : " (you cannot add pages there)"}
          </>
        ) : (
          "Choose a drive."
        )}
      </p>
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" disabled={!allowed} onClick={() => place && move(place)}>
          Move here
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export default function MoveDialog({ page, onClose }: { page: PageSummary; onClose: () => void }): ReactNode {
  const move = async (to: Place, name: string): Promise<void> => {
    if (await movePage(page, to)) toast(`Moved “${page.title}” to ${name}`);
  };
  return <DestinationDialog title={`Move “${page.title}”`} pages={[page]} onMove={move} onClose={onClose} />;
}
