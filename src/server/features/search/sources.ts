import type { PageType } from "../../../shared/pages.ts";
import type { Db } from "../../platform/database.ts";
import { loadState } from "../../sync/log.ts";
import { fileText } from "../library/file-text.ts";
import { taskListText } from "../tasks/queries.ts";

export const storedText = async (db: Db, pageId: string): Promise<string> =>
  (await loadState(db, pageId)).state.content.toString();

/**
 * The text of each type of page, as search and agents' context see it; other types have only a title.
 * A source runs in a worker thread, with a database that it may only read. Whatever changes its text
 * calls `markStale` in the same transaction, and publishes `edited` or `tree` after it.
 */
export const TEXT_SOURCES: Partial<Record<PageType, (db: Db, pageId: string) => Promise<string>>> = {
  DOCUMENT: storedText,
  STUDY: storedText,
  TASK_LIST: taskListText,
  FILE: fileText,
};
