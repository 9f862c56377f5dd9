import type { PageSummary } from "../../../shared/pages.ts";
import { createStore } from "../../ui/store.ts";
import type { Place } from "../pages/queries.ts";

/** What is being dragged out of the library. Folders there and rows of the sidebar take it. */
export const carried = createStore<
  { pages: PageSummary[]; dropOn: (place: Place, name: string) => void } | undefined
>(undefined);
