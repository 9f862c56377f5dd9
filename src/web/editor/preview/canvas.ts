import type { EditorState, Line, Range } from "@codemirror/state";
import { Decoration, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";

export interface Span {
  from: number;
  to: number;
}

/** How one Markdown construct is drawn: a function for each syntax node that it owns. */
export type Construct = Record<string, (node: SyntaxNode, canvas: Canvas) => void>;

/** The start of a line, which lists, quotes and headings share and which is hidden as one piece. */
interface Lead {
  end: number;
  /** In rem. */
  indent: number;
  /** The indents at which quote bars stand. */
  bars: number[];
  marker?: WidgetType;
}

/** Syntax drawn beside the text in no width of its own, so that showing it moves nothing. */
export class SyntaxHint extends WidgetType {
  readonly label: string;
  readonly place: "above" | "margin";

  constructor(label: string, place: "above" | "margin") {
    super();
    this.label = label;
    this.place = place;
  }

  override eq(other: SyntaxHint): boolean {
    return other.label === this.label && other.place === this.place;
  }

  override toDOM(): HTMLElement {
    const dom = document.createElement("span");
    dom.ariaHidden = "true";
    this.updateDOM(dom);
    return dom;
  }

  override updateDOM(dom: HTMLElement): boolean {
    dom.className = `md-hint md-hint-${this.place}`;
    dom.dataset.syntax = this.label;
    return true;
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

/** Collects the decorations of one visible stretch of the document. */
export class Canvas {
  readonly state: EditorState;
  readonly styles: Range<Decoration>[] = [];
  /** Ranges whose text is not drawn. The caret steps over each in one move. */
  readonly hidden: Range<Decoration>[] = [];
  /** Marks that no other decoration may split. */
  readonly boxes: Range<Decoration>[] = [];
  readonly #visible: Span;
  readonly #active: boolean;
  readonly #leads = new Map<number, Lead>();

  constructor(state: EditorState, visible: Span, active: boolean) {
    this.state = state;
    this.#visible = visible;
    this.#active = active;
  }

  text({ from, to }: Span): string {
    return this.state.sliceDoc(from, to);
  }

  touched({ from, to }: Span): boolean {
    return this.#active && this.state.selection.ranges.some(({ head }) => head >= from && head <= to);
  }

  /** The span's visible lines. */
  *lines(span: Span): Generator<Line> {
    const end = Math.min(span.to, this.#visible.to);
    for (let pos = Math.max(span.from, this.#visible.from); pos <= end; ) {
      const line = this.state.doc.lineAt(pos);
      yield line;
      pos = line.to + 1;
    }
  }

  styleLines(span: Span, className: string, attributes?: Record<string, string>): void {
    const style = Decoration.line({ class: className, attributes });
    for (const line of this.lines(span)) this.styles.push(style.range(line.from));
  }

  style({ from, to }: Span, className: string, attributes?: Record<string, string>): void {
    if (from < to) this.styles.push(Decoration.mark({ class: className, attributes }).range(from, to));
  }

  /** Line breaks are left in place: replacing one breaks the arrow keys. */
  replace(span: Span, widget?: WidgetType): void {
    for (const line of this.lines(span)) {
      const from = Math.max(line.from, span.from);
      const to = Math.min(line.to, span.to);
      if (from >= to) continue;
      this.hidden.push(
        Decoration.replace({ widget: from === span.from ? widget : undefined }).range(from, to),
      );
    }
  }

  /** Hides inline syntax, and shows it above the text while the caret touches its owner. */
  hint(span: Span, owner: Span, label = this.text(span)): void {
    this.replace(span, new SyntaxHint(this.touched(owner) ? label : "", "above"));
  }

  lead(line: Line): Lead {
    const lead = this.#leads.get(line.from) ?? { end: line.from, indent: 0, bars: [] };
    this.#leads.set(line.from, lead);
    return lead;
  }

  /** Hides a line up to a block's mark and the space after it. */
  hideThrough(mark: Span, marker?: WidgetType): void {
    const lead = this.lead(this.state.doc.lineAt(mark.from));
    lead.end = Math.max(lead.end, this.spaced(mark) ? mark.to + 1 : mark.to);
    lead.marker = marker ?? lead.marker;
  }

  /** A lone `#` or `-` is valid Markdown, but is usually the start of a word or of `---`. */
  spaced(mark: Span): boolean {
    return /[ \t]/.test(this.state.sliceDoc(mark.to, mark.to + 1));
  }

  finish(): void {
    for (const [from, { end, indent, bars, marker }] of this.#leads) {
      this.replace({ from, to: end }, marker);
      if (indent === 0) continue;
      const images = bars.map(
        (left) => `linear-gradient(var(--color-line) 0 0) ${left}rem 0 / 3px 100% no-repeat`,
      );
      const style = `--indent: ${indent}rem; --bars: ${images.join(",") || "none"}`;
      this.styleLines({ from, to: from }, "md-indented", { style });
    }
  }
}
