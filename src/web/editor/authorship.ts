import type { Extension, Range } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type * as Y from "yjs";
import type { Author, Authorship } from "../../shared/pages.ts";
import { authorColor } from "../../shared/sync.ts";

export const authorLabel = ({ name, askedBy }: Author): string =>
  askedBy ? `${name}, for ${askedBy}` : name;

function markFor(author: Author): Decoration {
  const attributes = { title: authorLabel(author), style: `--person: ${authorColor(author)}` };
  return Decoration.mark({ class: "md-authored", attributes });
}

/**
 * Colours the visible text by who wrote it. The record names characters by Yjs client and clock,
 * so it stays right while the text moves. `onUnknown` is called when some text is newer than it.
 */
export function authorship(text: Y.Text, record: Authorship, me: Author, onUnknown: () => void): Extension {
  const marks = new Map(record.authors.map((author) => [author.id, markFor(author)]));
  const mine = markFor(me);
  const byClient = new Map<number, Authorship["clocks"]>();
  for (const range of record.clocks) {
    if (!byClient.has(range.client)) byClient.set(range.client, []);
    byClient.get(range.client)?.push(range);
  }

  function draw({ viewport }: EditorView): DecorationSet {
    const spans: { from: number; to: number; mark: Decoration }[] = [];
    const add = (from: number, to: number, mark: Decoration | undefined): void => {
      const last = spans.at(-1);
      if (last && last.mark === mark && last.to === from) last.to = to;
      else if (mark) spans.push({ from, to, mark });
    };
    let pos = 0;
    for (let item = text._start; item && pos < viewport.to; item = item.right) {
      if (item.deleted || !item.countable) continue;
      const { client, clock } = item.id;
      const shift = pos - clock;
      pos += item.length;
      if (pos < viewport.from) continue;
      let known = clock;
      for (const range of byClient.get(client) ?? []) {
        const [from, to] = [Math.max(range.from, clock), Math.min(range.to, clock + item.length)];
        if (from >= to) continue;
        add(from + shift, to + shift, marks.get(range.authorId));
        known = Math.max(known, to);
      }
      if (known + shift === pos) continue;
      if (client === text.doc?.clientID) add(known + shift, pos, mine);
      onUnknown();
    }
    const ranges: Range<Decoration>[] = spans.map(({ from, to, mark }) => mark.range(from, to));
    return Decoration.set(ranges, true);
  }

  // Listed after the plugin that writes local edits to the Y.Text, so the two texts agree here.
  return ViewPlugin.define(
    (view) => ({
      decorations: draw(view),
      stale: false,
      update(update: ViewUpdate): void {
        this.stale ||= update.docChanged || update.viewportChanged;
        if (!this.stale) return;
        this.stale = view.composing;
        this.decorations = view.composing ? this.decorations.map(update.changes) : draw(view);
      },
    }),
    { decorations: ({ decorations }) => decorations },
  );
}
