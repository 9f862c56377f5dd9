import { useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import { type ReactNode, Suspense } from "react";
import type { Page } from "../../../shared/pages.ts";
import { LoadingState } from "../../ui/states.tsx";
import { TAB } from "../../ui/tab.ts";
import { type Live, LivePage } from "../documents/LivePage.tsx";
import { PageTitle } from "../pages/PageTitle.tsx";
import { PublishBar } from "./PublishBar.tsx";
import { studyQuery } from "./queries.ts";
import { TABS } from "./tabs.ts";
import { useDraft } from "./useDraft.ts";

function Study({ page, live }: { page: Page; live: Live }): ReactNode {
  const { data: study } = useQuery(studyQuery(page));
  const draft = useDraft(live.session, study?.files);
  const props = { page, study, live, draft };
  return (
    <Tabs.Root defaultValue={TABS[0]?.label} className="flex min-h-0 flex-1 flex-col">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 pt-3 pb-2 md:px-6">
        <div className="min-w-48 flex-1 [&_.page-title]:text-xl">
          <PageTitle page={page} />
        </div>
        {study && <PublishBar {...props} study={study} />}
      </div>
      <Tabs.List aria-label="Study" className="flex shrink-0 gap-5 border-b px-4 md:px-6">
        {TABS.map(({ label }) => (
          <Tabs.Trigger key={label} value={label} className={TAB}>
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {TABS.map(({ label, View }) => (
        <Tabs.Content
          key={label}
          value={label}
          tabIndex={-1}
          className="flex min-h-0 flex-1 flex-col overflow-y-auto outline-none"
        >
          <Suspense fallback={<LoadingState />}>
            <View {...props} />
          </Suspense>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}

/** A STUDY page: its title, its publishing controls and its tabs. */
export default function StudyView({ page }: { page: Page }): ReactNode {
  return <LivePage page={page}>{(live) => <Study page={page} live={live} />}</LivePage>;
}
