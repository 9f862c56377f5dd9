import { setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Problem } from "../../../../shared/studies/compile.ts";
import { ClashCards } from "../../../editor/ClashCards.tsx";
import { useLiveView } from "../../../editor/useLiveView.ts";
import type { TabProps } from "../tabs.ts";
import { yamlEditing } from "./yaml-editing.ts";
import "./design.css";

function ProblemList({
  problems,
  onShow,
}: {
  problems: Problem[];
  onShow: (problem: Problem) => void;
}): ReactNode {
  return (
    <section
      aria-label="Problems"
      className="max-h-36 shrink-0 overflow-y-auto border-t bg-sidebar p-1 text-xs"
    >
      {problems.length === 0 && (
        <p className="flex items-center gap-2 px-3 py-1 text-muted md:px-5">
          <CircleCheck aria-hidden className="text-success" /> No problems
        </p>
      )}
      {problems.map((problem) => (
        <button
          key={`${problem.from} ${problem.message}`}
          type="button"
          className="flex w-full gap-2 rounded px-3 py-1 text-left -outline-offset-2 hover:bg-hover md:px-5"
          onClick={() => onShow(problem)}
        >
          {problem.severity === "error" ? (
            <CircleX role="img" aria-label="Error" className="text-danger" />
          ) : (
            <TriangleAlert role="img" aria-label="Warning" className="text-warning" />
          )}
          <span className="wrap-anywhere min-w-0 flex-1">{problem.message}</span>
          <span className="shrink-0 text-muted tabular-nums">Line {problem.line}</span>
        </button>
      ))}
    </section>
  );
}

/** The live YAML, with its problems marked in it and listed under it. */
export function Design({ page, live, draft }: TabProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useLiveView(parent, page.id, live, yamlEditing, "Start with pages:");

  useEffect(() => {
    // Once the text has moved on, the marks that moved with it are the better ones.
    if (view?.state.doc.toString() === draft.text) view.dispatch(setDiagnostics(view.state, draft.problems));
  }, [view, draft]);

  function show({ from }: Problem): void {
    if (!view) return;
    const anchor = Math.min(from, view.state.doc.length);
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    view.focus();
  }

  return (
    <>
      <div ref={parent} className="md-editor yaml-editor min-h-0 flex-1" />
      {view && !live.readOnly && <ClashCards view={view} session={live.session} />}
      <ProblemList problems={draft.problems} onShow={show} />
    </>
  );
}
