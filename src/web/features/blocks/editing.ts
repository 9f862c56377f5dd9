import type { EditorView } from "@codemirror/view";
import { openFence } from "../../../shared/blocks/fences.ts";
import { newBlockId, readBlock, writeBlock } from "../../../shared/blocks/read.ts";
import type { Block, Fields } from "../../../shared/blocks/types.ts";
import { diffHunks } from "../../../shared/hunks.ts";
import { blockAt, type Placed, placedBlocks } from "../../editor/blocks/placed.ts";
import { stageOf } from "../../editor/blocks/widgets.ts";
import { insertBlock } from "../../editor/commands/blocks.ts";
import { queryClient } from "../../queryClient.ts";
import { toastError } from "../../ui/toast.tsx";
import { pageQuery } from "../pages/queries.ts";
import { starterBlock } from "./form/starters.ts";

/** Changes only the words that differ, so that it merges with what others change in the same block. */
function rewrite(view: EditorView, block: Placed, fields: Fields): string {
  const source = writeBlock(fields, block.source);
  const { fields: readable, error } = readBlock(source);
  if (!readable) {
    toastError(new Error(error));
    return block.source;
  }
  const changes = diffHunks(block.source, source).map(({ from, to, text }) => ({
    from: block.from + from,
    to: block.from + to,
    insert: text,
  }));
  view.dispatch({ changes });
  return source;
}

export const blockWithId = (view: EditorView, id: string | undefined): Placed | undefined =>
  view.state.field(placedBlocks).find((placed) => placed.id === id);

export function changeBlock(view: EditorView, id: string, fields: Fields): void {
  const block = blockWithId(view, id);
  if (block && !view.state.readOnly) rewrite(view, block, fields);
}

export function showSource(view: EditorView, { from, source }: Placed): void {
  const anchor = Math.min(from + openFence(source).offset, from + source.length - 1);
  view.dispatch({ selection: { anchor }, scrollIntoView: true });
  view.focus();
}

/** A form finds its block by id, so one whose id is missing or copied gets its own first. */
export function openForm(view: EditorView, block: Placed): void {
  const { fields } = readBlock(block.source);
  if (!fields) {
    showSource(view, block);
    return;
  }
  const own = blockWithId(view, block.id)?.from === block.from ? block.id : undefined;
  const id = own ?? newBlockId();
  const source = own ? block.source : rewrite(view, block, Object.assign({ id }, fields, { id }));
  view.state.facet(stageOf).editing.set({ id, source });
}

/** The drive that the nearest block searches, above the caret if any is: a dashboard is seldom in the drive it shows. */
function driveInUse({ state }: EditorView): string | undefined {
  const blocks = state.field(placedBlocks);
  const above = blocks.filter(({ from }) => from < state.selection.main.head);
  for (const { source } of [...above.toReversed(), ...blocks.slice(above.length)]) {
    const bucketId = readBlock(source).fields?.bucketId;
    if (typeof bucketId === "string") return bucketId;
  }
  return undefined;
}

export function addBlock(view: EditorView, type: Block["type"]): void {
  const id = newBlockId();
  const { pageId, editing } = view.state.facet(stageOf);
  const driveId = driveInUse(view) ?? queryClient.getQueryData(pageQuery(pageId).queryKey)?.driveId;
  const source = writeBlock({ id, ...starterBlock(type, driveId) });
  insertBlock(view, source, source.length);
  editing.set({ id, source });
}

export const blockOfHost = (view: EditorView, dom: HTMLElement): Placed | undefined =>
  blockAt(view.state, view.posAtDOM(dom));
