import type { EditorView } from "@codemirror/view";
import { CloudOff, Highlighter, History, Lock } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import type { Page } from "../../../shared/pages.ts";
import type { Session } from "../../editor/sync/session.ts";
import { holdSession } from "../../editor/sync/sessions.ts";
import { REFUSALS } from "../../editor/UnsavedText.tsx";
import type { LiveText } from "../../editor/useLiveView.ts";
import { IconButton } from "../../ui/Button.tsx";
import { EmptyState, LoadingState } from "../../ui/states.tsx";
import { useMe } from "../account/useMe.ts";
import { PageActions } from "../pages/PageActions.tsx";
import { AuthorLegend, useAuthorship } from "./Authors.tsx";
import { Notices } from "./Notices.tsx";
import { PeopleHere } from "./PeopleHere.tsx";
import { SaveIndicator } from "./SaveIndicator.tsx";

const HistoryDialog = lazy(() => import("./HistoryDialog.tsx"));

export interface Live extends LiveText {
  view: EditorView | undefined;
}

type Body = (live: Live) => ReactNode;

interface Props {
  page: Page;
  session: Session;
  onDiscarded: () => void;
  children: Body;
}

function LiveDocument({ page, session, onDiscarded, children }: Props): ReactNode {
  const status = session.status.use();
  const [view, setView] = useState<EditorView>();
  const [showAuthors, setShowAuthors] = useState(false);
  const [showHistory, setShowHistory] = useState(false);
  const authorship = useAuthorship(page.id, session, showAuthors);
  const readOnly = !page.can.edit || status.viewer;
  const lost = status.refusal === "noAccess";

  useEffect(() => session.visit(), [session]);
  useEffect(() => {
    if (status.discarded && !lost) onDiscarded();
  }, [status.discarded, lost, onDiscarded]);

  if (lost)
    return <EmptyState icon={Lock} title="This page is not available" description={REFUSALS.noAccess} />;
  return (
    <div className="flex size-full min-h-0 min-w-0 flex-1 flex-col">
      <PageActions>
        <SaveIndicator status={status} readOnly={readOnly} />
        <PeopleHere awareness={session.provider.awareness} />
        <IconButton
          icon={Highlighter}
          label="Show authors"
          aria-pressed={showAuthors}
          onClick={() => setShowAuthors(!showAuthors)}
        />
        <IconButton icon={History} label="History" onClick={() => setShowHistory(true)} />
      </PageActions>
      <Notices session={session} title={page.title} view={readOnly ? undefined : view} />
      {showAuthors && <AuthorLegend {...authorship} />}
      {status.loaded ? (
        children({ session, readOnly, overlay: authorship.overlay, view, onView: setView })
      ) : status.link === "offline" ? (
        <EmptyState
          icon={CloudOff}
          title="This page is not on this device"
          description="It will open as soon as the server can be reached."
        />
      ) : (
        <LoadingState label="Loading the document" />
      )}
      {showHistory && (
        <Suspense>
          <HistoryDialog page={page} session={session} onClose={() => setShowHistory(false)} />
        </Suspense>
      )}
    </div>
  );
}

/** What surrounds a page's live text: its session, its notices, and its controls in the header bar. */
export function LivePage({ page, children }: { page: Page; children: Body }): ReactNode {
  const { id, name } = useMe().user;
  const [held, setHeld] = useState<{ key: string; session: Session }>();
  const [restarts, setRestarts] = useState(0);
  const key = `${page.id} ${page.trashedAt} ${restarts}`;

  useEffect(() => {
    const { session, release } = holdSession({ id, name }, page.id);
    setHeld({ key, session });
    return release;
  }, [id, name, page.id, key]);

  if (held?.key !== key) return <LoadingState label="Loading the document" />;
  return (
    <LiveDocument key={key} page={page} session={held.session} onDiscarded={() => setRestarts(restarts + 1)}>
      {children}
    </LiveDocument>
  );
}
