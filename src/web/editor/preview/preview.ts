import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { Canvas, type Construct } from "./canvas.ts";
import { checkboxes } from "./checkboxes.ts";
import { code } from "./code.ts";
import { emphasis } from "./emphasis.ts";
import { drawFrontMatter, frontMatterEnd } from "./front-matter.ts";
import { headings } from "./headings.ts";
import { html } from "./html.ts";
import { images } from "./images.ts";
import { linkClicks, links } from "./links.ts";
import { lists } from "./lists.ts";
import { quotes } from "./quotes.ts";
import { rules } from "./rules.ts";
import { tables } from "./tables.ts";

const constructs: Construct = {
  ...checkboxes,
  ...code,
  ...emphasis,
  ...headings,
  ...html,
  ...images,
  ...links,
  ...lists,
  ...quotes,
  ...rules,
  ...tables,
};

function paint(view: EditorView): Canvas {
  const { state, viewport } = view;
  const canvas = new Canvas(state, viewport, view.hasFocus && !state.readOnly);
  const bodyStart = frontMatterEnd(state.doc);
  if (bodyStart > 0) drawFrontMatter(canvas, bodyStart);
  // A node that spans two visible ranges is entered in both.
  const drawn = new Set<string>();
  for (const { from, to } of view.visibleRanges) {
    syntaxTree(state).iterate({
      from,
      to,
      enter(node) {
        const draw = constructs[node.name];
        const key = `${node.name}${node.from}`;
        if (!draw || node.from < bodyStart || drawn.has(key)) return;
        drawn.add(key);
        draw(node.node, canvas);
      },
    });
  }
  canvas.finish();
  return canvas;
}

class Preview {
  styles: DecorationSet = Decoration.none;
  hidden: DecorationSet = Decoration.none;
  boxes: DecorationSet = Decoration.none;
  #stale = false;

  constructor(view: EditorView) {
    this.#draw(view);
  }

  update(update: ViewUpdate): void {
    this.#stale ||=
      update.docChanged ||
      update.viewportChanged ||
      update.selectionSet ||
      update.focusChanged ||
      syntaxTree(update.startState) !== syntaxTree(update.state);
    if (!this.#stale) return;
    if (update.view.composing) {
      // Redrawing the text under an input method would end its composition.
      this.styles = this.styles.map(update.changes);
      this.hidden = this.hidden.map(update.changes);
      this.boxes = this.boxes.map(update.changes);
    } else this.#draw(update.view);
  }

  #draw(view: EditorView): void {
    const canvas = paint(view);
    this.styles = Decoration.set(canvas.styles, true);
    this.hidden = Decoration.set(canvas.hidden, true);
    this.boxes = Decoration.set(canvas.boxes, true);
    this.#stale = false;
  }
}

const plugin = ViewPlugin.fromClass(Preview);

const part =
  (name: "styles" | "hidden" | "boxes") =>
  (view: EditorView): DecorationSet =>
    view.plugin(plugin)?.[name] ?? Decoration.none;

/** The visible ranges whose text the preview hides. */
export const hiddenRanges = part("hidden");

/** Draws the visible Markdown as it reads. */
export const preview: Extension = [
  plugin,
  linkClicks,
  EditorView.decorations.of(part("styles")),
  EditorView.decorations.of(hiddenRanges),
  EditorView.outerDecorations.of(part("boxes")),
  EditorView.atomicRanges.of(hiddenRanges),
];
