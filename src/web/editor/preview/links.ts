import { EditorView } from "@codemirror/view";
import { readLink } from "../link-target.ts";
import { canOpen, openLink } from "../open-link.ts";
import type { Canvas, Construct, Span } from "./canvas.ts";

function styleLink(canvas: Canvas, label: Span, url: string): void {
  if (canOpen(url)) canvas.style(label, "md-link", { "data-url": url, title: url });
  else canvas.style(label, "md-link md-link-inert", { title: url });
}

export const links: Construct = {
  Link(node, canvas) {
    const link = readLink(canvas.state, node);
    // Without a label there would be nothing left to see.
    if (!link || link.label.from === link.label.to) return;
    styleLink(canvas, link.label, link.url);
    canvas.hint({ from: link.from, to: link.label.from }, node);
    canvas.hint({ from: link.label.to, to: link.to }, node, "]");
  },
  URL(node, canvas) {
    if (["Link", "Image", "LinkReference"].includes(node.parent?.name ?? "")) return;
    const link = readLink(canvas.state, node);
    if (link) styleLink(canvas, node, link.url);
  },
  Autolink(node, canvas) {
    for (const mark of node.getChildren("LinkMark")) canvas.hint(mark, node);
  },
  LinkReference: (node, canvas) => canvas.style(node, "md-source"),
};

export const linkClicks = EditorView.domEventHandlers({
  click(event, view) {
    const url =
      event.target instanceof Element && event.target.closest("[data-url]")?.getAttribute("data-url");
    // A drag that ends on a link selects it, and Alt places the caret in it.
    if (!url || event.altKey || !view.state.selection.main.empty) return false;
    openLink(view, url);
    return true;
  },
});
