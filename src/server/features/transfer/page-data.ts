import type { PageType } from "../../../shared/pages.ts";
import type { Context } from "../operation.ts";
import type { TreeContext } from "../pages/tree.ts";
import { agentData } from "./agent-data.ts";
import { fileData } from "./file-data.ts";
import { taskData } from "./task-data.ts";

/** How a page type takes its own data, such as settings, through an export. It travels as JSON in the manifest. */
export interface PageData {
  /**
   * Gives equal JSON for equal pages, so no ids or times: `pathOf` names another page of the export instead.
   * Undefined when there is nothing to carry.
   */
  save(context: Context, pageId: string, pathOf: (pageId: string) => string | undefined): Promise<unknown>;
  /** What the page's own file shows of its data, for people to read. Empty if absent. `data` is unchecked. */
  markdown?(data: unknown): string;
  /**
   * Runs in a transaction, once every page of the import exists. `data` comes from a file, so parse it with
   * `parseInput`: a refusal refuses the whole import. The page is not open to anyone yet; `scopeId` is the
   * scope that it will have. Gives warnings for whoever imports.
   */
  restore(
    tree: TreeContext,
    pageId: string,
    data: unknown,
    place: { scopeId: string; idOf(path: string): string | undefined },
  ): Promise<string[]>;
}

/** A type that is not here keeps its title, type, place and children. */
export const PAGE_DATA: Partial<Record<PageType, PageData>> = {
  AI_CHAT: agentData,
  TASK_LIST: taskData,
  FILE: fileData,
};
