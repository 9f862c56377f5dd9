import type { ComponentType } from "react";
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

/** The tabs of a STUDY page, in order. A view fills a flex column, and may be `lazy`. */
export const TABS: { label: string; View: ComponentType<TabProps> }[] = [{ label: "Design", View: Design }];
