import { lazy, type ReactNode, Suspense } from "react";
import type { Shown } from "../../shared/studies/participation.ts";
import { cx } from "../ui/cx.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { useVisit } from "./context.ts";
import { Prose } from "./Prose.tsx";
import { Chat } from "./parts/Chat.tsx";
import { Embed } from "./parts/Embed.tsx";
import { Matchmaking } from "./parts/Matchmaking.tsx";
import { MediaPart } from "./parts/Media.tsx";
import { PagedSurvey, Survey } from "./parts/Survey.tsx";
import { Timer } from "./parts/Timer.tsx";
import { PRIMARY, SECONDARY } from "./styles.ts";

// A failed import is remembered until the page is loaded again, and the server has all that was done.
const Workspace = lazy(() =>
  import("./workspace/Workspace.tsx").catch(
    () => new Promise<never>(() => setTimeout(() => location.reload(), 3000)),
  ),
);

/** The buttons of a row look alike, so that none is favoured, unless the study highlights one. */
function Buttons({ id, props: { buttons } }: Shown<"buttons">): ReactNode {
  const { move, busy } = useVisit();
  return (
    <div className="flex flex-wrap gap-3">
      {buttons.map(({ id: buttonId, text, highlight }) => (
        <button
          key={buttonId}
          type="button"
          disabled={busy}
          className={cx(highlight === false ? SECONDARY : PRIMARY, highlight && "ring-4 ring-accent/30")}
          onClick={() => move({ type: "click", componentId: id, buttonId })}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function Part({ shown }: { shown: Shown }): ReactNode {
  switch (shown.type) {
    case "text":
      return <Prose text={shown.props.text} trusted />;
    case "buttons":
      return <Buttons {...shown} />;
    case "media":
      return <MediaPart {...shown} />;
    case "survey":
      return <Survey id={shown.id} survey={shown.props} />;
    case "paged_survey":
      return <PagedSurvey {...shown} />;
    case "timer":
      return <Timer {...shown} />;
    case "chat":
      return <Chat {...shown} />;
    case "html":
      return <Embed {...shown} />;
    case "matchmaking":
      return <Matchmaking {...shown} />;
    case "live-workspace":
      return (
        <Suspense fallback={<Spinner className="m-auto" />}>
          <Workspace key={shown.props.documentId} {...shown} />
        </Suspense>
      );
    case "randomization":
      return shown.props.assignment ? (
        <p>
          You have been assigned to <strong>{shown.props.assignment}</strong>.
        </p>
      ) : null;
  }
}
