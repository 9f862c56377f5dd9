import { Link, useParams } from "@tanstack/react-router";
import { type ComponentType, lazy, type ReactNode, Suspense } from "react";
import { HeaderBar, HeaderTitle } from "../../layout/HeaderBar.tsx";
import { cx } from "../../ui/cx.ts";
import { LoadingState } from "../../ui/states.tsx";
import { useTitle } from "../../ui/useTitle.ts";
import { Account } from "./Account.tsx";
import { ApiKeys } from "./ApiKeys.tsx";
import { Mcp } from "./Mcp.tsx";
import { Members } from "./Members.tsx";
import { SECTIONS, type SectionId } from "./sections.ts";

const VIEWS: Record<SectionId, ComponentType> = {
  account: Account,
  members: Members,
  models: lazy(() => import("../models/ModelSettings.tsx")),
  usage: lazy(() => import("../usage/UsageSettings.tsx")),
  keys: ApiKeys,
  mcp: Mcp,
  audit: lazy(() => import("./Audit.tsx")),
};

export default function Settings(): ReactNode {
  const { section } = useParams({ strict: false });
  const shown = SECTIONS.find(({ id }) => id === section) ?? SECTIONS[0];
  const View = VIEWS[shown.id];
  useTitle(shown.label);
  return (
    <>
      <HeaderBar>
        <HeaderTitle>Settings</HeaderTitle>
      </HeaderBar>
      <div className="overflow-y-auto [scrollbar-gutter:stable]">
        <div className="page-column py-8 md:py-12">
          <h1 className="page-title">Settings</h1>
          <nav aria-label="Settings" className="mt-4 mb-8 flex flex-wrap gap-x-4 border-b sm:gap-x-5">
            {SECTIONS.map(({ id, label, icon: Icon }) => (
              <Link
                key={id}
                to="/settings/$section"
                params={{ section: id }}
                className={cx(
                  "-mb-px flex items-center gap-1.5 whitespace-nowrap border-b-2 py-2 font-medium",
                  id === shown.id ? "border-accent" : "border-transparent text-muted hover:text-ink",
                )}
              >
                <Icon aria-hidden className="max-sm:hidden" /> {label}
              </Link>
            ))}
          </nav>
          <Suspense fallback={<LoadingState />}>
            <View />
          </Suspense>
        </div>
      </div>
    </>
  );
}
