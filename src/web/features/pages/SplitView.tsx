import { useQuery } from "@tanstack/react-query";
import { useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { deviceStore } from "../../offline/stored.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Splitter } from "../../ui/Splitter.tsx";
import { usePhone } from "../../ui/usePhone.ts";
import { Pane } from "./Pane.tsx";
import { PageIcon } from "./pageTypes.tsx";
import { pageQuery } from "./queries.ts";

const besideWidth = deviceStore("beside-width", 440);
const PANE = "flex min-h-0 min-w-0 flex-col";

function PaneTab({
  pageId,
  shown,
  onShow,
}: {
  pageId: string;
  shown: boolean;
  onShow: () => void;
}): ReactNode {
  const { data: page } = useQuery(pageQuery(pageId));
  return (
    <Button variant="ghost" aria-pressed={shown} className="h-9 min-w-0 flex-1" onClick={onShow}>
      {page && <PageIcon type={page.type} />}
      <span className="truncate">{page?.title ?? "Page"}</span>
    </Button>
  );
}

/** One page, or two: side by side where there is room, and one at a time on a phone. */
export function SplitView(): ReactNode {
  const { pageId } = useParams({ from: "/member/layout/p/$pageId" });
  const search = useSearch({ from: "/member/layout/p/$pageId" });
  const beside = search.beside === pageId ? undefined : search.beside;
  const phone = usePhone();
  const width = besideWidth.use();

  // A phone shows whichever page was opened last.
  const [view, setView] = useState({ pageId, beside, front: pageId });
  if (view.pageId !== pageId || view.beside !== beside)
    setView({ pageId, beside, front: view.pageId === pageId ? (beside ?? pageId) : pageId });
  const behind = (id: string): boolean => phone && view.front !== id;

  return (
    <>
      <div className="flex min-h-0 flex-1">
        <div hidden={behind(pageId)} data-pane="main" className={cx(PANE, "flex-1")}>
          <Pane key={pageId} pageId={pageId} otherId={beside} />
        </div>
        {beside && !phone && (
          <Splitter
            label="Resize side pane"
            pane="right"
            value={width}
            min={320}
            max={Math.round(innerWidth * 0.6)}
            onChange={besideWidth.set}
          />
        )}
        {beside && (
          <section
            hidden={behind(beside)}
            data-pane="side"
            aria-label="Side pane"
            style={phone ? undefined : { width }}
            className={cx(PANE, phone ? "flex-1" : "max-w-[65%]")}
          >
            <Pane key={beside} pageId={beside} otherId={pageId} secondary />
          </section>
        )}
      </div>
      {beside && phone && (
        <nav aria-label="Open pages" className="flex gap-1 border-t p-1.5">
          {[pageId, beside].map((id) => (
            <PaneTab
              key={id}
              pageId={id}
              shown={!behind(id)}
              onShow={() => setView({ ...view, front: id })}
            />
          ))}
        </nav>
      )}
    </>
  );
}
