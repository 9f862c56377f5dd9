import { type ReactNode, useState } from "react";
import type { LibraryResults, LibrarySort } from "../../../shared/library.ts";
import { Dialog } from "../../ui/Dialog.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { useSize } from "../../ui/useSize.ts";
import { importAction, newPageMenu } from "../pages/menus.tsx";
import type { Place } from "../pages/queries.ts";
import { DropZone } from "../uploads/DropZone.tsx";
import { uploadActions } from "../uploads/UploadButton.tsx";
import { Chips } from "./Chips.tsx";
import { detailsOpen, suitedView, useChoice } from "./choices.ts";
import { NothingFound, NothingHere } from "./empty.tsx";
import { formatCount } from "./format.ts";
import { IndexingStatus } from "./Indexing.tsx";
import { Items } from "./Items.tsx";
import type { View } from "./layout.ts";
import { keyOf, subjectOf, useHead } from "./listing.ts";
import { SearchBox } from "./SearchBox.tsx";
import { SelectionBar } from "./SelectionBar.tsx";
import { SelectionDetails } from "./SelectionDetails.tsx";
import { ListHeading, ViewControls } from "./Toolbar.tsx";
import { useSelection } from "./useSelection.ts";

/** With less room than this, details open in a dialog. */
const WIDTH_FOR_PANEL = 720;

interface Props {
  place: Place;
  canAdd: boolean;
  query: string;
  onQuery: (query: string) => void;
}

/** The view that suits a listing when it first has contents. It then stays, whatever arrives. */
function useSuitedView(query: string, results: LibraryResults | undefined): View {
  const [suited, setSuited] = useState<{ query: string; view: View }>();
  if (suited?.query === query || !results?.items.some(({ type }) => type !== "FOLDER"))
    return suited?.view ?? "list";
  const view = suitedView(results.items);
  setSuited({ query, view });
  return view;
}

/** The pages and files of a folder or drive, or what a search finds below it. */
export function Library({ place, canAdd, query, onQuery }: Props): ReactNode {
  const [root, setRoot] = useState<HTMLElement | null>(null);
  const [choice, choose] = useChoice(place);
  const [resultSort, setResultSort] = useState<LibrarySort>("relevance");
  const sort = query ? resultSort : (choice.sort ?? "name");
  const onSort = query ? setResultSort : (next: LibrarySort) => choose({ sort: next });
  const { head, shown } = useHead(subjectOf(place, query, sort));
  const { data } = head;
  const suited = useSuitedView(shown.query, data);
  const view = choice.view ?? suited;
  const whole = data && data.items.length >= data.total ? data.items : undefined;
  const selection = useSelection(shown, whole, head.dataUpdatedAt);
  const selecting = selection.items.length > 0 || selection.busy;

  const roomy = useSize(root).width >= WIDTH_FOR_PANEL;
  const panel = detailsOpen.use() && roomy;
  const [dialog, setDialog] = useState(false);
  const showDetails = roomy ? detailsOpen.set : setDialog;
  const additions = canAdd ? [...uploadActions(place), ...newPageMenu(place), importAction(place)] : [];

  const contents = (
    <DropZone place={place} disabled={!canAdd} className="@container flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex shrink-0 items-center gap-2 px-3 pt-3 @xl:px-6">
        <SearchBox
          label={place.parentId ? "Search this folder" : "Search this drive"}
          query={query}
          busy={head.isPlaceholderData}
          onChange={onQuery}
          onLeave={() => root?.querySelector<HTMLElement>("[role=grid]")?.focus({ preventScroll: true })}
        />
        <ViewControls
          {...{ sort, onSort, view }}
          searching={!!query}
          onView={(next) => choose({ view: next })}
          details={panel}
          onDetails={() => showDetails(!panel)}
        />
      </div>
      <div className="flex min-h-11 shrink-0 items-center gap-3 px-3 pt-1.5 pb-0.5 @xl:px-6">
        {selecting ? (
          <SelectionBar selection={selection} total={data?.total ?? 0} />
        ) : (
          <>
            <p role="status" className="shrink-0 text-muted text-xs tabular-nums">
              {data &&
                (data.total > 0 || shown.query) &&
                formatCount(data.total, shown.query ? "result" : "item")}
            </p>
            <Chips chips={data?.chips ?? []} onChange={onQuery} />
            <IndexingStatus driveId={place.driveId} />
          </>
        )}
      </div>
      <Loaded query={head}>
        {({ total, chips }) =>
          total > 0 ? (
            <>
              {view === "list" && <ListHeading sort={sort} onSort={onSort} />}
              <Items
                key={keyOf(shown)}
                {...{ total, view, selection }}
                subject={shown}
                placeMenu={additions}
                onDetails={() => showDetails(true)}
              />
            </>
          ) : shown.query ? (
            <NothingFound place={place} query={shown.query} chips={chips} onQuery={onQuery} />
          ) : (
            <NothingHere additions={additions} />
          )
        }
      </Loaded>
    </DropZone>
  );
  return (
    <div ref={setRoot} className="flex min-h-0 flex-1">
      {contents}
      {panel && (
        <aside aria-label="Details" className="flex w-76 shrink-0 flex-col overflow-y-auto border-l p-4">
          <SelectionDetails items={selection.items} />
        </aside>
      )}
      {dialog && (
        <Dialog title="Details" onClose={() => setDialog(false)}>
          <SelectionDetails items={selection.items} />
        </Dialog>
      )}
    </div>
  );
}
