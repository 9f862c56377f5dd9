import { useQuery } from "@tanstack/react-query";
import { CatchBoundary } from "@tanstack/react-router";
import { Ellipsis, Lock, Maximize2, Share2, X } from "lucide-react";
import { type ReactNode, Suspense, useEffect, useState } from "react";
import { hasText } from "../../../shared/page-types.ts";
import { forgetLostPage } from "../../editor/local-copies.ts";
import { Crashed, NotFound } from "../../layout/fallbacks.tsx";
import { HeaderBar } from "../../layout/HeaderBar.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { LoadingState } from "../../ui/states.tsx";
import { useTitle } from "../../ui/useTitle.ts";
import { useMe } from "../account/useMe.ts";
import { AskAi } from "./AskAi.tsx";
import { Breadcrumbs } from "./Breadcrumbs.tsx";
import { pageMenu, showShare } from "./menus.tsx";
import { openSplit } from "./navigation.tsx";
import { PageActionsSlot } from "./PageActions.tsx";
import { PageBody } from "./PageBody.tsx";
import { isGone, pageQuery } from "./queries.ts";
import { noteOpened } from "./recent.ts";

interface Props {
  pageId: string;
  /** The page in the other pane. */
  otherId?: string;
  secondary?: boolean;
}

/** A page under its header bar. The body is a flex column of the remaining height, which scrolls. */
export function Pane({ pageId, otherId, secondary }: Props): ReactNode {
  const query = useQuery(pageQuery(pageId));
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  const gone = isGone(query.error);
  const page = gone ? undefined : query.data;
  const live = page?.trashedAt ? undefined : page;
  const openedId = live?.id;
  useTitle(secondary ? undefined : gone ? "Not available" : page?.title);
  useEffect(() => {
    if (openedId) noteOpened(openedId);
  }, [openedId]);
  const { user } = useMe();
  useEffect(() => {
    if (gone) void forgetLostPage(user, pageId);
  }, [gone, user, pageId]);

  const actions = (
    <>
      <div ref={setSlot} className="flex shrink-0 items-center gap-1" />
      {live && hasText(live.type) && !secondary && <AskAi page={live} besideId={otherId} />}
      {live && !secondary && (
        <Button
          variant="ghost"
          size="sm"
          icon={live.restricted ? Lock : Share2}
          className="@max-2xl:hidden"
          onClick={() => showShare(live)}
        >
          Share
        </Button>
      )}
      {live && (
        <Menu
          align="end"
          items={[
            secondary && {
              label: "Open as full page",
              icon: Maximize2,
              onSelect: () => openSplit(pageId, undefined),
            },
            "separator",
            ...pageMenu(live, { open: true }),
          ]}
        >
          <IconButton icon={Ellipsis} label="Page actions" />
        </Menu>
      )}
      {secondary && otherId && (
        <IconButton icon={X} label="Close side pane" onClick={() => openSplit(otherId, undefined)} />
      )}
    </>
  );
  return (
    <>
      <HeaderBar secondary={secondary} actions={actions}>
        {page && <Breadcrumbs page={page} label={secondary ? "Side pane location" : "Location"} />}
      </HeaderBar>
      <div className="relative flex min-h-0 flex-1 flex-col overflow-y-auto">
        <PageActionsSlot value={slot}>
          <CatchBoundary getResetKey={() => pageId} errorComponent={Crashed}>
            <Suspense fallback={<LoadingState />}>
              {gone ? (
                <NotFound />
              ) : (
                <Loaded query={query}>{(data) => <PageBody page={data} otherId={otherId} />}</Loaded>
              )}
            </Suspense>
          </CatchBoundary>
        </PageActionsSlot>
      </div>
    </>
  );
}
