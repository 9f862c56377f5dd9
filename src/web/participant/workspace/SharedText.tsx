import { insertNewline, standardKeymap } from "@codemirror/commands";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { yCollab, yUndoManagerKeymap } from "y-codemirror.next";
import * as Y from "yjs";
import { holdWhileComposing } from "../../editor/composition.ts";
import { cursors } from "../../editor/cursors.ts";
import type { WorkspaceLink } from "./link.ts";
import "../../editor/editor.css";

const access = new Compartment();

const LOOK = EditorView.theme({
  "&": { flex: "1", minWidth: "0" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "inherit", lineHeight: "1.6", overflow: "visible", minHeight: "100%" },
  ".cm-content": { padding: "0.5rem 0.75rem", caretColor: "var(--color-ink)", outline: "none" },
  ".cm-line": { padding: "0" },
});

/** Pasted line breaks become spaces, and Enter does nothing. */
const ONE_LINE: Extension = [
  EditorView.clipboardInputFilter.of((text) => text.replace(/\s*[\r\n]\s*/g, " ")),
  EditorView.inputHandler.of((_, __, ___, text) => text.includes("\n")),
  keymap.of([{ key: "Enter", run: () => true, shift: () => true }]),
];
const LINES: Extension = [
  EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, "\n")),
  keymap.of([{ key: "Enter", run: insertNewline, shift: insertNewline }]),
];

interface Props {
  link: WorkspaceLink;
  /** The Y.Text's name. */
  name: string;
  label: string;
  oneLine?: boolean;
  readOnly: boolean;
  className: string;
}

/** Plain text that several people type in at once, with their cursors. */
export function SharedText({ link, name, label, oneLine = false, readOnly, className }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  useLayoutEffect(() => {
    const text = link.doc.getText(name);
    const undoManager = new Y.UndoManager(text, { trackedOrigins: new Set() });
    const created = new EditorView({
      parent: parent.current ?? undefined,
      doc: text.toString(),
      extensions: [
        EditorState.lineSeparator.of("\n"),
        yCollab(text, null, { undoManager }),
        cursors(text, link.provider.awareness),
        holdWhileComposing((held) => link.inbox.hold(held)),
        oneLine ? ONE_LINE : LINES,
        keymap.of([...yUndoManagerKeymap, ...standardKeymap]),
        access.of([]),
        EditorView.contentAttributes.of({
          "aria-label": label,
          "aria-multiline": String(!oneLine),
          spellcheck: "true",
          autocapitalize: "sentences",
          dir: "auto",
        }),
        EditorView.lineWrapping,
        LOOK,
      ],
    });
    setView(created);
    return () => {
      created.destroy();
      undoManager.destroy();
    };
  }, [link, name, label, oneLine]);
  useLayoutEffect(
    () =>
      view?.dispatch({
        effects: access.reconfigure([EditorState.readOnly.of(readOnly), EditorView.editable.of(!readOnly)]),
      }),
    [view, readOnly],
  );
  return (
    <div
      ref={parent}
      className={`flex outline-accent -outline-offset-1 focus-within:outline-2 ${className}`}
    />
  );
}
