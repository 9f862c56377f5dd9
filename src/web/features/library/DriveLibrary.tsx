import { Link, useSearch } from "@tanstack/react-router";
import { type ComponentType, lazy, type ReactNode, Suspense } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { cx } from "../../ui/cx.ts";
import { LoadingState } from "../../ui/states.tsx";
import { audienceOf } from "../drives/audience.ts";
import { topOf } from "../pages/queries.ts";
import { Heading } from "./Heading.tsx";
import { Indexing } from "./Indexing.tsx";
import { Library } from "./Library.tsx";
import { Usage } from "./Usage.tsx";
import { useAddressQuery } from "./useAddressQuery.ts";

const TABS: { name?: string; label: string; Screen?: ComponentType<{ drive: Drive }> }[] = [
  { label: "Files" },
  { name: "suggestions", label: "Suggestions", Screen: lazy(() => import("../suggestions/Suggestions.tsx")) },
  { name: "automations", label: "Automations", Screen: lazy(() => import("../automations/Automations.tsx")) },
  { name: "usage", label: "Usage", Screen: Usage },
  { name: "indexing", label: "Indexing", Screen: Indexing },
];

/** A drive's screen: its pages and files, and the tabs that keep them in order. */
export default function DriveLibrary({ drive }: { drive: Drive }): ReactNode {
  const { tab } = useSearch({ from: "/member/layout/d/$driveId" });
  const [query, onQuery] = useAddressQuery();
  const current = TABS.find(({ name }) => name === tab) ?? TABS[0];
  const props = { place: topOf(drive.id), canAdd: drive.can.edit };
  return (
    <>
      <Heading {...props}>
        <h1 className="page-title">{drive.name}</h1>
        <p className="text-muted text-xs">{audienceOf(drive)}</p>
      </Heading>
      <nav aria-label="Drive" className="@container shrink-0 border-b">
        <div className="flex gap-3.5 overflow-x-auto px-3 @xl:gap-5 @xl:px-6">
          {TABS.map((each) => (
            <Link
              key={each.label}
              to="/d/$driveId"
              params={{ driveId: drive.id }}
              search={{ tab: each.name }}
              activeOptions={{ explicitUndefined: true }}
              className={cx(
                "border-b-2 pt-3 pb-2 font-medium -outline-offset-2 @max-xl:text-[13px]",
                each === current ? "border-accent" : "border-transparent text-muted hover:text-ink",
              )}
            >
              {each.label}
            </Link>
          ))}
        </div>
      </nav>
      {current?.Screen ? (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <div className="mx-auto flex min-h-full w-full max-w-4xl flex-col px-3 py-6 md:px-6">
            <Suspense fallback={<LoadingState />}>
              <current.Screen drive={drive} />
            </Suspense>
          </div>
        </div>
      ) : (
        <Library {...props} query={query} onQuery={onQuery} />
      )}
    </>
  );
}
