import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { normalizeText } from "../../shared/text.ts";
import { inCode } from "./language.ts";
import { insertFiles, insertLater } from "./uploads.ts";

/** Code editors and terminals put coloured HTML on the clipboard too; their plain text is the better copy. */
const FORMATTED = /<(?:h[1-6]|a|b|strong|i|em|s|del|ul|ol|table|blockquote|code|img|hr)[\s>]/i;

function paste(event: ClipboardEvent, view: EditorView): boolean {
  const data = event.clipboardData;
  if (!data || view.state.readOnly) return false;
  const [html, plain] = [data.getData("text/html"), data.getData("text/plain")];
  // Office programs add a picture of the text that was copied.
  if (data.files.length > 0 && !(html && plain.trim())) {
    insertFiles(view, [...data.files]);
    return true;
  }
  if (!FORMATTED.test(html) || inCode(view.state, view.state.selection.main.from)) return false;
  const markdown = import("./html-to-markdown.ts")
    .then(({ htmlToMarkdown }) => htmlToMarkdown(html) || plain)
    .catch(() => plain);
  void insertLater(view, "Pasting…", markdown.then(normalizeText));
  return true;
}

function drop(event: DragEvent, view: EditorView): boolean {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0 || view.state.readOnly) return false;
  event.stopPropagation();
  view.dispatch({ selection: { anchor: view.posAtCoords(event, false) }, userEvent: "select" });
  view.focus();
  insertFiles(view, files);
  return true;
}

export const pasting: Extension = [
  EditorView.clipboardInputFilter.of(normalizeText),
  EditorView.domEventHandlers({ paste, drop }),
];
