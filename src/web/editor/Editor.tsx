import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLocation } from "@tanstack/react-router";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { LIMITS } from "../../shared/limits.ts";
import { mainPageId, openPage } from "../features/pages/navigation.tsx";
import { sought } from "../features/pages/passage.ts";
import { noteSelected } from "../features/pages/selection.ts";
import { Blocks } from "./blocks/Blocks.tsx";
import { blockKeys } from "./blocks/keys.ts";
import { blockWidgets, Stage } from "./blocks/widgets.ts";
import { ClashCards } from "./ClashCards.tsx";
import { keys } from "./commands/keys.ts";
import { foundMark, showPassage } from "./found.ts";
import { language } from "./language.ts";
import { menus } from "./menus.ts";
import { pageOpener, showHeading } from "./open-link.ts";
import { pasting } from "./paste.ts";
import { preview } from "./preview/preview.ts";
import { Toolbar } from "./Toolbar.tsx";
import { tablePointer } from "./table-pointer.ts";
import { toolbarAnchor, toolbarMode } from "./toolbar-state.ts";
import { uploads } from "./uploads.ts";
import { type LiveText, useLiveView } from "./useLiveView.ts";

interface Props extends LiveText {
  pageId: string;
  /** Scrolls with the text, above it. */
  title: ReactNode;
}

/**
 * The live Markdown editor for a loaded session. It fills its parent, and scrolls by itself: only
 * then does CodeMirror hold a reader's place while others write above it.
 */
export function Editor({ pageId, title, ...live }: Props): ReactNode {
  const { session, readOnly } = live;
  const parent = useRef<HTMLDivElement>(null);
  const [toolbar] = useState(() => document.createElement("div"));
  const [titleSlot] = useState(() => document.createElement("div"));
  const [toolbarState, setToolbarState] = useState<EditorState>();

  const extensions = useMemo(
    () => [
      language,
      preview,
      blockWidgets(new Stage(pageId)),
      menus,
      blockKeys,
      keys,
      tablePointer,
      pasting,
      foundMark,
      uploads(pageId),
      toolbarAnchor(toolbar),
      pageOpener.of(openPage),
      EditorView.contentAttributes.of({
        "aria-label": "Document",
        spellcheck: "true",
        autocapitalize: "sentences",
      }),
      EditorView.updateListener.of(({ state }) => setToolbarState(toolbarMode(state) && state)),
      EditorView.updateListener.of(({ state }) => {
        const { from, to } = state.selection.main;
        noteSelected(
          pageId,
          state.sliceDoc(from, Math.min(to, from + LIMITS.chatMessageChars)).toWellFormed(),
        );
      }),
    ],
    [pageId, toolbar],
  );
  const onView = useCallback(
    (created: EditorView | undefined) => {
      titleSlot.className = "md-title w-full pt-8 md:pt-12";
      created?.scrollDOM.prepend(titleSlot);
      live.onView(created);
    },
    [titleSlot, live.onView],
  );
  const view = useLiveView(
    parent,
    pageId,
    { ...live, onView },
    extensions,
    "Write, or type / for headings, lists and more",
  );

  useEffect(() => () => noteSelected(pageId, ""), [pageId]);
  const hash = useLocation({ select: (location) => location.hash });
  useEffect(() => {
    if (view && hash && mainPageId() === pageId) showHeading(view, hash);
  }, [view, hash, pageId]);
  const hit = sought.use();
  useEffect(() => {
    if (!view || hit?.id !== pageId) return;
    showPassage(view, hit.snippet);
    sought.set(undefined);
  }, [view, hit, pageId]);

  return (
    <>
      <div ref={parent} className="md-editor min-h-0 flex-1 [--gutter:1.25rem] md:[--gutter:2.5rem]" />
      {createPortal(title, titleSlot)}
      {view && toolbarState && createPortal(<Toolbar view={view} state={toolbarState} />, toolbar)}
      {view && <Blocks view={view} readOnly={readOnly} />}
      {view && !readOnly && <ClashCards view={view} session={session} />}
    </>
  );
}
