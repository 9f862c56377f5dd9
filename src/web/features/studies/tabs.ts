import { type ComponentType, lazy } from "react";
import type { Page } from "../../../shared/pages.ts";
import type { StudyDetails } from "../../../shared/studies/configs.ts";
import type { Live } from "../documents/LivePage.tsx";
import { Design } from "./design/Design.tsx";
import type { Draft } from "./useDraft.ts";

export interface TabProps {
  page: Page;
  /** Undefined while it loads, and offline. */
  study: StudyDetails | undefined;
  /** The live YAML. */
  live: Live;
  draft: Draft;
}

export interface ViewProps extends TabProps {
  /** False while a `kept` tab is out of sight. */
  active: boolean;
}

interface Tab {
  label: string;
  View: ComponentType<ViewProps>;
  /** Viewers see the YAML alone. */
  forViewers?: boolean;
  /** Once opened, it stays as it is behind the other tabs. */
  kept?: boolean;
}

/** The tabs of a STUDY page, in order. A view fills a flex column, and may be `lazy`. */
export const TABS: Tab[] = [
  { label: "Design", View: Design, forViewers: true },
  { label: "Preview", View: lazy(() => import("./preview/Preview.tsx")), kept: true },
  { label: "Monitor", View: lazy(() => import("./monitor/Monitor.tsx")) },
  { label: "Data", View: lazy(() => import("./data/Data.tsx")) },
  { label: "Media", View: lazy(() => import("./media/StudyMedia.tsx")) },
];
