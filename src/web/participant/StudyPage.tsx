import { type ReactNode, useEffect, useReducer, useRef, useState } from "react";
import { ApiError } from "../../shared/client.ts";
import type { Act, Participant } from "../../shared/studies/participant.ts";
import type { Shown, View } from "../../shared/studies/participation.ts";
import { cx } from "../ui/cx.ts";
import { errorMessage } from "../ui/errorMessage.ts";
import { VisitContext } from "./context.ts";
import { Notice } from "./Notice.tsx";
import { Part } from "./Part.tsx";
import { PRIMARY, SECONDARY } from "./styles.ts";

const BANNER = "rounded-lg px-4 py-3";

function Ending({ view, onRestart }: { view: View; onRestart(): void }): ReactNode {
  const { redirectUrl, canRestart } = view.ended ?? {};
  return (
    <>
      {view.components.length === 0 && (
        <>
          <h1 className="font-semibold text-3xl tracking-tight">Thank you</h1>
          <p>You have completed the study.{!redirectUrl && " You can close this tab."}</p>
        </>
      )}
      <div className="flex flex-wrap items-center gap-3">
        {redirectUrl && (
          <a
            href={redirectUrl}
            target={view.test ? "_blank" : undefined}
            rel="noreferrer"
            className={PRIMARY}
          >
            {/prolific/i.test(redirectUrl) ? "Return to Prolific" : "Continue"}
          </a>
        )}
        {canRestart && (
          <button type="button" className={SECONDARY} onClick={onRestart}>
            Take part again
          </button>
        )}
      </div>
    </>
  );
}

function GroupNews({ group }: Pick<View, "group">): ReactNode {
  const gone =
    group?.members.filter(({ position, status }) => position !== group.position && status !== "here") ?? [];
  return (
    <div role="status" className="flex flex-col gap-2 empty:hidden">
      {gone.map(({ position, status }) => (
        <p
          key={position}
          className={cx(BANNER, status === "dropped" ? "bg-warning-soft text-warning" : "bg-subtle")}
        >
          Participant {position}{" "}
          {status === "dropped" ? "has left, and may not come back." : "has finished the study."}
        </p>
      ))}
    </div>
  );
}

const draw = (components: Shown[]): ReactNode =>
  components.map((shown) => <Part key={shown.id} shown={shown} />);

function Layout({ view: { layout, components } }: { view: View }): ReactNode {
  if (layout !== "split") return draw(components);
  const right = components.filter(({ type }) => type === "live-workspace");
  const below = components.filter(({ type }) => type === "buttons");
  return (
    <>
      <div className={cx("grid gap-6", right.length > 0 && "md:grid-cols-2")}>
        <div className="flex min-w-0 flex-col gap-5">
          {draw(components.filter((each) => !right.includes(each) && !below.includes(each)))}
        </div>
        <div className="flex min-w-0 flex-col gap-5 *:flex-1 empty:hidden">{draw(right)}</div>
      </div>
      {draw(below)}
    </>
  );
}

function Visiting({ me, onRestart }: { me: Participant; onRestart(): void }): ReactNode {
  const { view } = me;
  const main = useRef<HTMLElement>(null);
  const [moving, setMoving] = useState(false);
  const [tries, countTry] = useReducer((count: number) => count + 1, 0);
  const [failure, setFailure] = useState("");
  const showFailure = async (acted: Promise<View>): Promise<void> => {
    try {
      await acted;
    } catch (error) {
      // The component may have gone from the page meanwhile.
      if (!(error instanceof ApiError && error.status === 404)) setFailure(errorMessage(error));
    }
  };
  const move = async (act: Act): Promise<void> => {
    setMoving(true);
    setFailure("");
    await showFailure(me.move(act, view.visit));
    setMoving(false);
    countTry();
  };
  useEffect(() => {
    const wrong = tries > 0 ? main.current?.querySelector<HTMLElement>("[data-wrong]") : undefined;
    wrong?.scrollIntoView({ block: "center" });
    wrong?.querySelector<HTMLElement>("input, textarea, select, iframe")?.focus({ preventScroll: true });
  }, [tries]);
  useEffect(() => {
    scrollTo(0, 0);
    // Previews sit side by side, and must not take the keyboard from each other.
    if (document.hasFocus()) main.current?.focus({ preventScroll: true });
  }, []);

  const busy = moving || view.timeIsUp;
  const together = view.components.some(({ type }) => type === "chat" || type === "live-workspace");
  const problem = failure || view.error;
  return (
    <VisitContext value={{ me, busy, move, report: (act) => showFailure(me.act(act, view.visit)) }}>
      <main
        ref={main}
        tabIndex={-1}
        className={cx(
          "mx-auto flex w-full flex-col gap-6 px-5 py-6 outline-none md:py-10",
          view.layout === "split" ? "max-w-6xl" : "max-w-2xl",
        )}
      >
        {together && <GroupNews group={view.group} />}
        <Layout view={view} />
        {view.held && (
          <button
            type="button"
            disabled={busy}
            className={cx(PRIMARY, "self-start")}
            onClick={() => move({ type: "continue" })}
          >
            Continue
          </button>
        )}
        {problem && (
          <p role="alert" className={cx(BANNER, "bg-danger-soft text-danger")}>
            {problem}
          </p>
        )}
        {view.ended && <Ending view={view} onRestart={onRestart} />}
      </main>
    </VisitContext>
  );
}

/** The second half of a double click on a button would land on the next page, and answer or skip it unread. */
function ignoreDoubleClicks(): () => void {
  let onButton = false;
  const hear = (event: MouseEvent): void => {
    if (event.detail === 1) onButton = event.target instanceof HTMLButtonElement;
    if (event.detail <= 1 || !onButton) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", hear, true);
  return () => removeEventListener("click", hear, true);
}

/** The participant's current page, kept as the server says. */
export function StudyPage({ me, onRestart }: { me: Participant; onRestart(): void }): ReactNode {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    redraw();
    return me.subscribe(redraw);
  }, [me]);
  useEffect(ignoreDoubleClicks, []);
  useEffect(() => {
    const send = (): void => me.sendDraftsNow();
    addEventListener("beforeunload", send);
    return () => removeEventListener("beforeunload", send);
  }, [me]);
  if (me.connection === "gone") return <Notice title="This study is no longer available" />;
  return (
    <>
      <div role="status" className="fixed inset-x-0 top-0 z-10">
        {me.connection === "connecting" && !me.view.ended && (
          <p className="animate-[appear_200ms_2s_backwards] bg-warning-soft p-2 text-center text-sm text-warning">
            Reconnecting. Keep this tab open.
          </p>
        )}
      </div>
      <Visiting key={me.view.visit} me={me} onRestart={onRestart} />
    </>
  );
}
