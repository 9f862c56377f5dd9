import { type EditorView, WidgetType } from "@codemirror/view";
import { enclosing } from "../language.ts";
import type { Construct } from "./canvas.ts";

/** Ticks or unticks the task on the line at `pos`; false when there is none. */
export function toggleTask(view: EditorView, pos: number): boolean {
  const { state } = view;
  const marker = enclosing(state, state.doc.lineAt(pos).to, "Task")?.getChild("TaskMarker");
  if (!marker || state.readOnly) return false;
  const from = marker.from + 1;
  const insert = state.sliceDoc(from, from + 1) === " " ? "x" : " ";
  view.dispatch({ changes: { from, to: from + 1, insert }, userEvent: "input" });
  return true;
}

class Checkbox extends WidgetType {
  readonly done: boolean;

  constructor(done: boolean) {
    super();
    this.done = done;
  }

  override eq(other: Checkbox): boolean {
    return other.done === this.done;
  }

  override toDOM(view: EditorView): HTMLElement {
    const dom = document.createElement("span");
    dom.className = "md-marker";
    const box = dom.appendChild(document.createElement("input"));
    Object.assign(box, { type: "checkbox", checked: this.done, tabIndex: -1, ariaLabel: "Done" });
    box.onmousedown = (event) => event.preventDefault();
    box.onclick = (event) => {
      if (!toggleTask(view, view.posAtDOM(dom))) event.preventDefault();
    };
    return dom;
  }

  override updateDOM(dom: HTMLElement): boolean {
    const box = dom.querySelector("input");
    if (box) box.checked = this.done;
    return true;
  }
}

export const checkboxes: Construct = {
  Task(node, canvas) {
    const marker = node.getChild("TaskMarker");
    if (!marker) return;
    const done = canvas.text(marker) !== "[ ]";
    canvas.hideThrough(marker, new Checkbox(done));
    if (done) canvas.style({ from: marker.to + 1, to: node.to }, "md-done");
  },
};
