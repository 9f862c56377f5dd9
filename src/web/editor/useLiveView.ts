import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { dropCursor, EditorView, placeholder } from "@codemirror/view";
import { type RefObject, useEffect, useLayoutEffect, useState } from "react";
import { yCollab } from "y-codemirror.next";
import * as Y from "yjs";
import { clashMarks } from "./clash-marks.ts";
import { holdWhileComposing } from "./composition.ts";
import { cursors } from "./cursors.ts";
import { places, reading } from "./reading.ts";
import { sizeLimit } from "./size-limit.ts";
import type { Session } from "./sync/session.ts";
import "./editor.css";

export interface LiveText {
  session: Session;
  readOnly: boolean;
  /** Drawn over the text, such as authorship. */
  overlay: Extension | undefined;
  onView: (view: EditorView | undefined) => void;
}

const access = new Compartment();
const overlays = new Compartment();

const READ_ONLY: Extension = [
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.contentAttributes.of({ tabindex: "0" }),
  placeholder("This page is empty"),
];

/**
 * An editor in `parent` that is bound to a loaded session, whatever the text's language. It is made anew
 * when `extensions` change. `hint` is shown to those who can write, while there is no text.
 */
export function useLiveView(
  parent: RefObject<HTMLElement | null>,
  pageId: string,
  { session, readOnly, overlay, onView }: LiveText,
  extensions: Extension,
  hint: string,
): EditorView | undefined {
  const [view, setView] = useState<EditorView>();

  useLayoutEffect(() => {
    const { text, provider } = session;
    // No origin is tracked until the binding adds its own, so undo reverts only what was done here.
    const undoManager = new Y.UndoManager(text, { trackedOrigins: new Set() });
    const created = new EditorView({
      parent: parent.current ?? undefined,
      doc: text.toString(),
      scrollTo: places.get(pageId),
      extensions: [
        // With any other separator, a CR in the Y.Text would put the two texts' offsets apart.
        EditorState.lineSeparator.of("\n"),
        yCollab(text, null, { undoManager }),
        access.of(READ_ONLY),
        cursors(text, provider.awareness),
        holdWhileComposing((held) => session.inbox.hold(held)),
        extensions,
        clashMarks,
        overlays.of([]),
        sizeLimit,
        reading,
        dropCursor(),
        EditorView.lineWrapping,
      ],
    });
    session.caret = {
      get: () => created.state.selection.main.head,
      set: (anchor) => created.dispatch({ selection: { anchor } }),
    };
    setView(created);
    onView(created);
    return () => {
      session.caret = undefined;
      onView(undefined);
      places.set(pageId, created.scrollSnapshot());
      created.destroy();
      undoManager.destroy();
    };
  }, [parent, session, pageId, extensions, onView]);

  useLayoutEffect(
    () => view?.dispatch({ effects: access.reconfigure(readOnly ? READ_ONLY : placeholder(hint)) }),
    [view, readOnly, hint],
  );
  useEffect(() => view?.dispatch({ effects: overlays.reconfigure(overlay ?? []) }), [view, overlay]);
  return view;
}
