import { useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import { type ReactNode, Suspense, useState } from "react";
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
  const tabs = TABS.filter(({ forViewers }) => forViewers || !live.readOnly);
  /** The tabs that have been opened, the latest first. */
  const [opened, setOpened] = useState<string[]>([]);
  const current = (tabs.find(({ label }) => label === opened[0]) ?? tabs[0])?.label;
  return (
    <Tabs.Root
      value={current}
      onValueChange={(label) => setOpened([...new Set([label, ...opened])])}
      // Passing over Preview with the arrow keys would start one.
      activationMode="manual"
      className="flex min-h-0 flex-1 flex-col"
    >
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 pt-3 pb-2 md:px-6">
        <div className="min-w-48 flex-1 [&_.page-title]:text-xl">
          <PageTitle page={page} />
        </div>
        {study && <PublishBar {...props} study={study} />}
      </div>
      <Tabs.List aria-label="Study" className="flex shrink-0 gap-5 border-b px-4 md:px-6">
        {tabs.map(({ label }) => (
          <Tabs.Trigger key={label} value={label} className={TAB}>
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {tabs.map(({ label, View, kept }) => (
        <Tabs.Content
          key={label}
          value={label}
          tabIndex={-1}
          forceMount={(kept && opened.includes(label)) || undefined}
          className="@container relative flex min-h-0 flex-1 flex-col overflow-y-auto outline-none data-[state=inactive]:hidden"
        >
          <Suspense fallback={<LoadingState />}>
            <View {...props} active={label === current} />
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
