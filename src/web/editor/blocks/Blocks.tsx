import type { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect } from "react";
import { blockCode, withBlocks } from "./load.ts";
import { stageOf } from "./widgets.ts";

/** Fills an editor's block widgets from inside the app's React tree, which has the router and the queries. */
export function Blocks({ view, readOnly }: { view: EditorView; readOnly: boolean }): ReactNode {
  const code = blockCode.use();
  const needed = view.state.facet(stageOf).hosts.use().length > 0;
  useEffect(() => {
    if (needed) withBlocks(() => {});
  }, [needed]);
  return code && <code.EditorBlocks view={view} readOnly={readOnly} />;
}
