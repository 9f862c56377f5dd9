import { type Extension, Facet, type Range } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { createStore } from "../../ui/store.ts";
import { foldedBlocks, type Placed, placedBlocks, showsSource } from "./placed.ts";

interface Look {
  id: string | undefined;
  source: string;
  isSelected: boolean;
  showsSource: boolean;
  isOverLimit: boolean;
}

/** An element of the editor's that React fills with a block. */
export interface Host extends Look {
  key: number;
  dom: HTMLElement;
}

/** What one editor shares with the React tree that draws its blocks. */
export class Stage {
  readonly pageId: string;
  readonly hosts = createStore<Host[]>([]);
  /** The block whose form is open. */
  readonly editing = createStore<{ id: string; source: string } | undefined>(undefined);

  constructor(pageId: string) {
    this.pageId = pageId;
  }
}

export const stageOf = Facet.define<Stage, Stage>({ combine: (stages) => stages[0] as Stage });

const USUAL_HEIGHT = 240;
/** By id, or else by source: a block that is scrolled back into view takes its space at once. */
const heights = new Map<string, number>();
const observers = new WeakMap<HTMLElement, ResizeObserver>();
let lastKey = 0;

class BlockWidget extends WidgetType {
  readonly stage: Stage;
  readonly look: Look;

  constructor(stage: Stage, look: Look) {
    super();
    this.stage = stage;
    this.look = look;
  }

  override eq({ look }: BlockWidget): boolean {
    const fields = ["source", "isSelected", "showsSource", "isOverLimit"] as const;
    return fields.every((field) => look[field] === this.look[field]);
  }

  override get estimatedHeight(): number {
    return heights.get(this.look.id ?? this.look.source) ?? USUAL_HEIGHT;
  }

  override toDOM(view: EditorView): HTMLElement {
    const { hosts } = this.stage;
    const dom = Object.assign(document.createElement("div"), { className: "md-block" });
    dom.style.setProperty("--height", `${this.estimatedHeight}px`);
    const observer = new ResizeObserver(() => {
      if (dom.offsetHeight > 0) heights.set(this.look.id ?? this.look.source, dom.offsetHeight);
      view.requestMeasure();
    });
    observer.observe(dom);
    observers.set(dom, observer);
    hosts.set([...hosts.get(), { ...this.look, key: ++lastKey, dom }]);
    return dom;
  }

  /** A block that has changed keeps its element, and with it its open tab and what was typed in its search box. */
  override updateDOM(dom: HTMLElement): boolean {
    const { hosts } = this.stage;
    const old = hosts.get().find((host) => host.dom === dom);
    if (!old || old.id !== this.look.id) return false;
    hosts.set(hosts.get().map((host) => (host === old ? { ...old, ...this.look } : host)));
    return true;
  }

  override destroy(dom: HTMLElement): void {
    observers.get(dom)?.disconnect();
    this.stage.hosts.set(this.stage.hosts.get().filter((host) => host.dom !== dom));
  }
}

const decorations = EditorView.decorations.compute([placedBlocks, "selection"], (state) => {
  const draw = (block: Placed): Range<Decoration> => {
    const { id, source, from, to, isOverLimit } = block;
    const open = showsSource(state, block);
    const isSelected = !open && state.selection.main.from <= to && state.selection.main.to >= from;
    const widget = new BlockWidget(state.facet(stageOf), {
      id,
      source,
      isSelected,
      showsSource: open,
      isOverLimit,
    });
    if (!open) return Decoration.replace({ widget, block: true }).range(from, to);
    // The end of a block that is not closed is the end of the page.
    return Decoration.widget({ widget, block: true, side: block.isBroken ? -1 : 1 }).range(
      block.isBroken ? from : to,
    );
  };
  return Decoration.set(state.field(placedBlocks).map(draw), true);
});

const FOLDED = Decoration.mark({});

export const blockWidgets = (stage: Stage): Extension => [
  stageOf.of(stage),
  placedBlocks,
  decorations,
  EditorView.atomicRanges.of(({ state }) =>
    Decoration.set(foldedBlocks(state).map(({ from, to }) => FOLDED.range(from, to))),
  ),
  EditorView.updateListener.of(({ state, docChanged }) => {
    const editing = stage.editing.get();
    if (!editing || !docChanged) return;
    const source = state.field(placedBlocks).find(({ id }) => id === editing.id)?.source;
    if (source !== editing.source)
      stage.editing.set(source === undefined ? undefined : { ...editing, source });
  }),
];
