/** A row of `workspace-edits`. */
export interface Edit {
  timestamp: string;
  author: string;
  field: string | null;
  position: number;
  deleted: string;
  inserted: string;
  testRun: string | null;
}

export interface Span {
  author: string;
  text: string;
}

/** Each field's text, in runs by one author. Freeform text is under null. */
export type Frame = ReadonlyMap<string | null, Span[]>;

const CHECKPOINT_EDITS = 200;

function applyEdit(spans: Span[], { author, position, deleted, inserted }: Edit): Span[] {
  const result: Span[] = [];
  const add = (span: Span): void => {
    const last = result.at(-1);
    if (last?.author === span.author) result[result.length - 1] = { ...last, text: last.text + span.text };
    else if (span.text) result.push(span);
  };
  const copy = (from: number, to: number): void => {
    let start = 0;
    for (const span of spans) {
      const end = start + span.text.length;
      if (start >= to) break;
      if (start >= from && end <= to) add(span);
      else if (end > from) add({ ...span, text: span.text.slice(Math.max(0, from - start), to - start) });
      start = end;
    }
  };
  copy(0, position);
  add({ author, text: inserted });
  copy(position + deleted.length, Infinity);
  return result;
}

/** Gives the workspace after any number of its edits. Checkpoints keep a jump short, backwards too. */
export function replayOf(edits: Edit[]): (count: number) => Frame {
  const checkpoints: Frame[] = [new Map()];
  return (count) => {
    const nearest = Math.min(Math.floor(count / CHECKPOINT_EDITS), checkpoints.length - 1);
    const frame = new Map(checkpoints[nearest]);
    let done = nearest * CHECKPOINT_EDITS;
    for (const edit of edits.slice(done, count)) {
      frame.set(edit.field, applyEdit(frame.get(edit.field) ?? [], edit));
      if (++done % CHECKPOINT_EDITS === 0) checkpoints[done / CHECKPOINT_EDITS] = new Map(frame);
    }
    return frame;
  };
}
