import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { dropCursor, EditorView, placeholder } from "@codemirror/view";
import { useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { yCollab } from "y-codemirror.next";
import * as Y from "yjs";
import { mainPageId, openPage } from "../features/pages/navigation.tsx";
import { ClashCards } from "./ClashCards.tsx";
import { clashMarks } from "./clash-marks.ts";
import { keys } from "./commands/keys.ts";
import { holdWhileComposing } from "./composition.ts";
import { cursors } from "./cursors.ts";
import { language } from "./language.ts";
import { menus } from "./menus.ts";
import { pageOpener, showHeading } from "./open-link.ts";
import { pasting } from "./paste.ts";
import { preview } from "./preview/preview.ts";
import { places, reading } from "./reading.ts";
import { sizeLimit } from "./size-limit.ts";
import type { Session } from "./sync/session.ts";
import { Toolbar } from "./Toolbar.tsx";
import { tablePointer } from "./table-pointer.ts";
import { toolbarAnchor, toolbarMode } from "./toolbar-state.ts";
import { uploads } from "./uploads.ts";
import "./editor.css";

interface Props {
  session: Session;
  pageId: string;
  readOnly: boolean;
  /** Drawn over the text, such as authorship. */
  overlay: Extension | undefined;
  /** Scrolls with the text, above it. */
  title: ReactNode;
  onView: (view: EditorView | undefined) => void;
}

const access = new Compartment();
const overlays = new Compartment();

function accessFor(readOnly: boolean): Extension {
  if (!readOnly) return placeholder("Write, or type / for headings, lists and more");
  return [
    EditorState.readOnly.of(true),
    EditorView.editable.of(false),
    EditorView.contentAttributes.of({ tabindex: "0" }),
    placeholder("This page is empty"),
  ];
}

/**
 * The live Markdown editor for a loaded session. It fills its parent, and scrolls by itself: only
 * then does CodeMirror hold a reader's place while others write above it.
 */
export function Editor({ session, pageId, readOnly, overlay, title, onView }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const [toolbar] = useState(() => document.createElement("div"));
  const [titleSlot] = useState(() => document.createElement("div"));
  const [view, setView] = useState<EditorView>();
  const [toolbarState, setToolbarState] = useState<EditorState>();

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
        access.of(accessFor(true)),
        language,
        preview,
        cursors(text, provider.awareness),
        holdWhileComposing((held) => session.inbox.hold(held)),
        clashMarks,
        overlays.of([]),
        menus,
        keys,
        tablePointer,
        pasting,
        uploads(pageId),
        sizeLimit,
        reading,
        dropCursor(),
        toolbarAnchor(toolbar),
        pageOpener.of(openPage),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({
          "aria-label": "Document",
          spellcheck: "true",
          autocapitalize: "sentences",
        }),
        EditorView.updateListener.of(({ state }) => setToolbarState(toolbarMode(state) && state)),
      ],
    });
    titleSlot.className = "md-title w-full pt-8 md:pt-12";
    created.scrollDOM.prepend(titleSlot);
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
  }, [session, pageId, toolbar, titleSlot, onView]);

  useLayoutEffect(
    () => view?.dispatch({ effects: access.reconfigure(accessFor(readOnly)) }),
    [view, readOnly],
  );
  useEffect(() => view?.dispatch({ effects: overlays.reconfigure(overlay ?? []) }), [view, overlay]);
  const hash = useLocation({ select: (location) => location.hash });
  useEffect(() => {
    if (view && hash && mainPageId() === pageId) showHeading(view, hash);
  }, [view, hash, pageId]);

  return (
    <>
      <div ref={parent} className="md-editor min-h-0 flex-1 [--gutter:1.25rem] md:[--gutter:2.5rem]" />
      {createPortal(title, titleSlot)}
      {view && toolbarState && createPortal(<Toolbar view={view} state={toolbarState} />, toolbar)}
      {view && !readOnly && <ClashCards view={view} session={session} />}
    </>
  );
}
