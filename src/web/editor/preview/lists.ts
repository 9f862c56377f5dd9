import { WidgetType } from "@codemirror/view";
import type { Construct } from "./canvas.ts";

const INDENT_REM = 1.625;

class ListMarker extends WidgetType {
  readonly label: string;

  constructor(label: string) {
    super();
    this.label = label;
  }

  override eq(other: ListMarker): boolean {
    return other.label === this.label;
  }

  override toDOM(): HTMLElement {
    const dom = document.createElement("span");
    dom.className = "md-marker";
    dom.textContent = this.label;
    return dom;
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

export const lists: Construct = {
  ListItem(node, canvas) {
    const mark = node.getChild("ListMark");
    if (!mark || !canvas.spaced(mark)) return;
    const first = canvas.state.doc.lineAt(node.from);
    const contentColumn = mark.to + 1 - first.from;
    for (const line of canvas.lines(node)) {
      const lead = canvas.lead(line);
      lead.indent += INDENT_REM;
      // Indentation past the item's own belongs to its content, as in a code block.
      const indentation = /^[\s>]*/.exec(line.text.slice(0, contentColumn))?.[0] ?? "";
      lead.end = Math.max(lead.end, line.from + indentation.length);
    }
    canvas.hideThrough(mark, new ListMarker(node.parent?.name === "OrderedList" ? canvas.text(mark) : "•"));
  },
};
