import type { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect, useMemo } from "react";
import { createPortal } from "react-dom";
import { Button } from "../ui/Button.tsx";
import { markClashes } from "./clash-marks.ts";
import { type Choice, type Clash, locate, rejected } from "./sync/clashes.ts";
import type { Session } from "./sync/session.ts";

const CHOICES: [Choice, string][] = [
  ["mine", "Keep mine"],
  ["theirs", "Keep theirs"],
  ["both", "Keep both"],
];

interface Props {
  view: EditorView;
  session: Session;
}

function Card({ view, session, clash }: Props & { clash: Clash }): ReactNode {
  const theirs = locate(session.text, clash)?.theirs;
  const choose = (choice: Choice): void => {
    view.dispatch({ changes: rejected(session.text, clash, choice), userEvent: "delete" });
    session.dismiss(clash);
    view.focus();
  };
  return (
    <div className="py-2">
      <section
        aria-label="Two versions of a passage"
        className="flex flex-wrap items-center gap-x-4 gap-y-2 whitespace-normal rounded-lg border bg-raised p-3 text-sm"
      >
        <p className="min-w-48 flex-1">
          {theirs && theirs.from < theirs.to ? (
            <>
              Someone changed this passage while you were editing it.{" "}
              <span className="md-clash-theirs">Theirs</span> and <span className="md-clash-mine">yours</span>{" "}
              are both kept.
            </>
          ) : (
            <>
              Someone deleted this passage while you were editing it.{" "}
              <span className="md-clash-mine">Yours</span> is kept.
            </>
          )}
        </p>
        <div className="flex gap-1.5">
          {CHOICES.map(([choice, label]) => (
            <Button key={choice} size="sm" onClick={() => choose(choice)}>
              {label}
            </Button>
          ))}
        </div>
      </section>
    </div>
  );
}

/** A card under each passage that the document holds in two versions. */
export function ClashCards({ view, session }: Props): ReactNode {
  const clashes = session.clashes.use();
  const cards = useMemo(
    () => clashes.map((clash) => ({ clash, dom: document.createElement("div") })),
    [clashes],
  );

  useEffect(() => {
    view.dispatch({ effects: markClashes(view.state.doc, session.text, cards) });
    const dismissSettled = (): void => {
      for (const { clash } of cards) if (!locate(session.text, clash)) session.dismiss(clash);
    };
    dismissSettled();
    session.text.observe(dismissSettled);
    return () => session.text.unobserve(dismissSettled);
  }, [view, session, cards]);

  return cards.map(({ clash, dom }) =>
    createPortal(<Card view={view} session={session} clash={clash} />, dom, clash.id),
  );
}
