import { EditorView } from "@codemirror/view";
import type { ReactNode } from "react";
import { locate } from "../../editor/sync/clashes.ts";
import type { Session } from "../../editor/sync/session.ts";
import { offerUnsavedText, REFUSALS } from "../../editor/UnsavedText.tsx";
import { Button } from "../../ui/Button.tsx";

const BAR = "flex flex-wrap items-center gap-2 px-4 py-1.5";

/** Bars above the text for refused edits, an outage, and clashes that may be off screen. */
export function Notices({
  session,
  title,
  view,
}: {
  session: Session;
  title: string;
  view?: EditorView;
}): ReactNode {
  const { refusal, outage, keptOnDevice } = session.status.use();
  const clashes = session.clashes.use();
  const [first] = clashes;
  if (refusal) {
    return (
      <div role="alert" className={`${BAR} bg-danger-soft text-danger`}>
        <span className="flex-1">{REFUSALS[refusal]}</span>
        <Button size="sm" className="text-ink" onClick={() => session.reconnect()}>
          Try again
        </Button>
        <Button size="sm" className="text-ink" onClick={() => offerUnsavedText(session, title)}>
          Download or discard
        </Button>
      </div>
    );
  }
  if (outage) {
    return (
      <p role="alert" className={`${BAR} bg-warning-soft text-warning`}>
        {outage}{" "}
        {keptOnDevice ? "Your edits are kept on this device." : "Leave this tab open to keep your edits."}
      </p>
    );
  }
  if (!first || !view) return null;
  const show = (): void => {
    const anchor = locate(session.text, first)?.mine.to ?? 0;
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  };
  return (
    <div className={`${BAR} bg-warning-soft text-warning`}>
      <span role="alert" className="flex-1">
        {clashes.length === 1 ? "A passage has" : `${clashes.length} passages have`} two versions, yours and
        someone else's.
      </span>
      <Button size="sm" className="text-ink" onClick={show}>
        Show
      </Button>
    </div>
  );
}
