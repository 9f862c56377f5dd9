import { syntaxTree } from "@codemirror/language";
import { type EditorState, StateField } from "@codemirror/state";
import { type Fence, fencesIn, openFence, writtenId } from "../../../shared/blocks/fences.ts";
import { frontMatterEnd } from "../preview/front-matter.ts";

export interface Placed extends Fence {
  id: string | undefined;
  /** Its fence is wrong, so it cannot stand in for its text: that may be the rest of the page. */
  isBroken: boolean;
}

function place(state: EditorState): Placed[] {
  const bodyStart = frontMatterEnd(state.doc);
  return fencesIn(syntaxTree(state).topNode, (from, to) => state.sliceDoc(from, to))
    .filter(({ from }) => from >= bodyStart)
    .map((fence) => ({ ...fence, id: writtenId(fence.source), isBroken: !!openFence(fence.source).error }));
}

/** The blocks in as much of the document as has been parsed, which always includes what is in view. */
export const placedBlocks = StateField.define<Placed[]>({
  create: place,
  update: (blocks, { docChanged, startState, state }) =>
    docChanged || syntaxTree(startState) !== syntaxTree(state) ? place(state) : blocks,
});

/** A block shows its source while either end of the selection is inside it. */
export function showsSource(state: EditorState, { from, to, isBroken }: Placed): boolean {
  const inside = (pos: number): boolean => pos > from && pos < to;
  return isBroken || state.selection.ranges.some(({ anchor, head }) => inside(anchor) || inside(head));
}

export const foldedBlocks = (state: EditorState): Placed[] =>
  state.field(placedBlocks).filter((block) => !showsSource(state, block));

export const blockAt = (state: EditorState, pos: number): Placed | undefined =>
  state.field(placedBlocks).find(({ from, to }) => from <= pos && pos <= to);

/** The block that the caret rests on, which keys then act on as a whole. */
export function chosenBlock(state: EditorState): Placed | undefined {
  const { empty, head } = state.selection.main;
  const block = empty ? blockAt(state, head) : undefined;
  return block && !showsSource(state, block) ? block : undefined;
}
