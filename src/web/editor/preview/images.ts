import { type EditorView, WidgetType } from "@codemirror/view";
import { fileUrl } from "../../../shared/links.ts";
import { readLink } from "../link-target.ts";
import { canOpen, openLink, ownPageId } from "../open-link.ts";
import type { Construct } from "./canvas.ts";

/** Heights of images already drawn, so that one scrolled back into view takes its space at once. */
const heights = new Map<string, number>();

function chip(tag: "span" | "button", text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className: "md-chip", textContent: text });
}

class Picture extends WidgetType {
  readonly url: string;
  readonly alt: string;

  constructor(url: string, alt: string) {
    super();
    this.url = url;
    this.alt = alt;
  }

  override eq(other: Picture): boolean {
    return other.url === this.url && other.alt === this.alt;
  }

  override get estimatedHeight(): number {
    return heights.get(this.url) ?? -1;
  }

  override toDOM(view: EditorView): HTMLElement {
    const dom = document.createElement("span");
    dom.append(this.#content(view));
    return dom;
  }

  #content(view: EditorView): HTMLElement {
    const { url } = this;
    // Obsidian writes an image's width after its text, as in "Map|300" or "Map|300x200".
    const [, alt = this.alt, width] = /^(.*)\|(\d+)(?:x\d+)?$/.exec(this.alt) ?? [];
    const name = alt || "Image";
    const missing = chip("span", `${name} · not found`);
    const pageId = ownPageId(url);
    if (pageId || url.startsWith("data:image/")) {
      const image = Object.assign(new Image(), { className: "md-image", alt, draggable: false });
      if (width) image.width = Number(width);
      image.onload = () => {
        if (pageId && image.isConnected) heights.set(url, image.height);
        view.requestMeasure();
      };
      image.onerror = () => {
        image.replaceWith(missing);
        view.requestMeasure();
      };
      image.src = pageId ? fileUrl(pageId) : url;
      return image;
    }
    // Loading a remote image would tell its host who reads this page, and whatever the address carries.
    if (!/^https?:/i.test(url) || !canOpen(url)) return missing;
    const button = chip("button", `${name} · open from ${new URL(url).host}`);
    button.title = `Open ${url} in a new tab`;
    button.onclick = () => openLink(view, url);
    return button;
  }

  override ignoreEvent(event: Event): boolean {
    return event.target instanceof HTMLButtonElement;
  }
}

export const images: Construct = {
  Image(node, canvas) {
    const link = readLink(canvas.state, node);
    if (link) canvas.replace(node, new Picture(link.url, canvas.text(link.label).replace(/\\(.)/g, "$1")));
  },
};
