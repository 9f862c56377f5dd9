import { Facet } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { linkedPageId } from "../../shared/links.ts";

/** Shows a page inside the app. */
export const pageOpener = Facet.define<(pageId: string, anchor?: string) => void>();

/** The page of this server that an address names, also when it was copied whole from the address bar. */
export function ownPageId(url: string): string | undefined {
  return linkedPageId(url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url);
}

const isExternal = (url: string): boolean => /^(?:https?:\/\/|mailto:)/i.test(url) && URL.canParse(url);

export function canOpen(url: string): boolean {
  return url.startsWith("#") || isExternal(url) || ownPageId(url) !== undefined;
}

const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export function showHeading(view: EditorView, anchor: string): void {
  const wanted = letters(new URLSearchParams(`a=${anchor}`).get("a") ?? "");
  let pos = 0;
  for (const line of view.state.doc.iterLines()) {
    if (/^#+ /.test(line) && letters(line) === wanted) {
      const effects = EditorView.scrollIntoView(pos, { y: "start", yMargin: 24 });
      view.dispatch({ selection: { anchor: pos + line.length }, effects });
      return;
    }
    pos += line.length + 1;
  }
}

/** Follows a link to a page, a heading, the web or an email address. Any other kind does nothing. */
export function openLink(view: EditorView, url: string): void {
  const pageId = ownPageId(url);
  if (pageId) view.state.facet(pageOpener)[0]?.(pageId, url.split("#")[1]);
  else if (url.startsWith("#")) showHeading(view, url.slice(1));
  else if (isExternal(url)) window.open(url, "_blank", "noopener,noreferrer");
}
