import { EditorSelection, type Extension } from "@codemirror/state";
import {
  type EditorView,
  type LayerMarker,
  layer,
  RectangleMarker,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type { Awareness } from "y-protocols/awareness";
import * as Y from "yjs";
import { type Person, personOf } from "./sync/people.ts";

interface Cursor {
  anchor: number;
  head: number;
  person: Person;
}

/** A caret or one rectangle of a selection, in its owner's colour. */
class Marker implements LayerMarker {
  readonly box: RectangleMarker;
  readonly color: string;
  readonly name: string;

  constructor(box: RectangleMarker, color: string, name: string) {
    this.box = box;
    this.color = color;
    this.name = name;
  }

  eq(other: Marker): boolean {
    return other.box.eq(this.box) && other.color === this.color && other.name === this.name;
  }

  draw(): HTMLElement {
    const dom = this.box.draw();
    dom.style.setProperty("--person", this.color);
    if (this.name) dom.appendChild(document.createElement("span")).textContent = this.name;
    return dom;
  }

  update(dom: HTMLElement, previous: Marker): boolean {
    return previous.color === this.color && previous.name === this.name && this.box.update(dom, previous.box);
  }
}

/** A caret in the right half of the editor carries its name on its left, where there is room. */
function caretAt(view: EditorView, pos: number): RectangleMarker[] {
  return RectangleMarker.forRange(view, "", EditorSelection.cursor(pos)).map(({ left, top, height }) => {
    const late = left > view.scrollDOM.clientWidth / 2;
    return new RectangleMarker(`md-peer-caret${late ? " md-peer-caret-late" : ""}`, left, top, null, height);
  });
}

/** Others' cursors are untrusted, and may name text that has not arrived yet. Null is a place in another text. */
function resolve(text: Y.Text, position: unknown): number | null | undefined {
  try {
    const relative = Y.createRelativePositionFromJSON(position);
    const found = text.doc && Y.createAbsolutePositionFromRelativePosition(relative, text.doc);
    return found ? (found.type === text ? found.index : null) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Shares this editor's selection and draws everyone else's, in y-codemirror.next's awareness format.
 * They are drawn in a layer above the text, so they never move it or disturb an input method, and a
 * cursor is looked up in the Y.Text (a walk of the whole text) only when its owner moves it.
 */
export function cursors(text: Y.Text, awareness: Awareness): Extension {
  class Tracker {
    readonly cursors = new Map<number, Cursor>();
    readonly #moved = new Set(awareness.getStates().keys());
    readonly #view: EditorView;
    #frame = 0;
    #shared = "";
    /** Changes whenever the layer has something new to draw. */
    revision = 0;

    constructor(view: EditorView) {
      this.#view = view;
      awareness.on("change", this.#onChange);
      this.#schedule();
    }

    readonly #onChange = (changes: Record<"added" | "updated" | "removed", number[]>): void => {
      const others = Object.values(changes)
        .flat()
        .filter((client) => client !== awareness.clientID);
      for (const client of others) this.#moved.add(client);
      if (others.length > 0) this.#schedule();
    };

    #schedule(): void {
      this.#frame ||= requestAnimationFrame(() => {
        this.#frame = 0;
        this.#share();
        if (this.#readMoved()) this.#view.dispatch({});
      });
    }

    #share(): void {
      if (!this.#view.hasFocus) {
        // Another field of the same document may share its cursor meanwhile.
        this.#shared = "";
        return;
      }
      const { main } = this.#view.state.selection;
      const anchor = Y.createRelativePositionFromTypeIndex(text, main.anchor);
      const head = main.empty ? anchor : Y.createRelativePositionFromTypeIndex(text, main.head);
      const key = JSON.stringify([anchor, head]);
      if (key !== this.#shared) awareness.setLocalStateField("cursor", { anchor, head });
      this.#shared = key;
    }

    /** Gives whether anything in view changed. */
    #readMoved(): boolean {
      const { from, to } = this.#view.viewport;
      const drawnAs = (cursor: Cursor | undefined): string =>
        cursor && Math.max(cursor.anchor, cursor.head) >= from && Math.min(cursor.anchor, cursor.head) <= to
          ? JSON.stringify(cursor)
          : "";
      const before = this.revision;
      this.#moved.delete(awareness.clientID);
      for (const client of this.#moved) {
        const state = awareness.getStates().get(client);
        const person = personOf(state);
        const previous = drawnAs(this.cursors.get(client));
        if (person && state?.cursor) {
          const [anchor, head] = [resolve(text, state.cursor.anchor), resolve(text, state.cursor.head)];
          if (anchor === undefined || head === undefined) continue;
          if (anchor === null || head === null) this.cursors.delete(client);
          else this.cursors.set(client, { anchor, head, person });
        } else this.cursors.delete(client);
        this.#moved.delete(client);
        if (drawnAs(this.cursors.get(client)) !== previous) this.revision++;
      }
      return this.revision > before;
    }

    update(update: ViewUpdate): void {
      if (update.docChanged) {
        for (const cursor of this.cursors.values()) {
          cursor.anchor = update.changes.mapPos(cursor.anchor, 1);
          cursor.head = update.changes.mapPos(cursor.head, 1);
        }
      }
      if (update.docChanged || update.selectionSet || update.focusChanged) this.#schedule();
    }

    destroy(): void {
      cancelAnimationFrame(this.#frame);
      awareness.off("change", this.#onChange);
      awareness.setLocalStateField("cursor", null);
    }
  }

  const tracker = ViewPlugin.fromClass(Tracker);
  let drawn = 0;

  function markers(view: EditorView): Marker[] {
    const { from, to } = view.viewport;
    return [...(view.plugin(tracker)?.cursors.values() ?? [])].flatMap(({ anchor, head, person }) => {
      const selection =
        anchor === head
          ? []
          : RectangleMarker.forRange(view, "md-peer-selection", EditorSelection.range(anchor, head));
      const caret = head < from || head > to ? [] : caretAt(view, head);
      return [
        ...selection.map((box) => new Marker(box, person.color, "")),
        ...caret.map((box) => new Marker(box, person.color, person.name)),
      ];
    });
  }

  return [
    tracker,
    layer({
      above: true,
      class: "md-peers",
      markers,
      update(update) {
        const previous = drawn;
        drawn = update.view.plugin(tracker)?.revision ?? 0;
        return drawn !== previous || update.docChanged || update.viewportChanged;
      },
    }),
  ];
}
