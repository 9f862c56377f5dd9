import { type ChangeSpec, EditorState, type Extension, Prec } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { withBlocks } from "./load.ts";
import { chosenBlock, foldedBlocks, type Placed } from "./placed.ts";

function moveTo(view: EditorView, anchor: number): true {
  view.dispatch({ selection: { anchor }, scrollIntoView: true, userEvent: "select" });
  return true;
}

function openLine(view: EditorView, { from, to }: Placed, step: 1 | -1): true {
  if (view.state.readOnly) return true;
  const changes = { from: step > 0 ? to : from, insert: "\n" };
  view.dispatch({
    changes,
    selection: { anchor: step > 0 ? to + 1 : from },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
}

export function removeBlock(view: EditorView, { from, to }: Placed): true {
  if (!view.state.readOnly)
    view.dispatch({ changes: { from, to }, selection: { anchor: from }, userEvent: "delete" });
  return true;
}

/** The block on the line after or before the caret's. */
function neighbour({ state }: EditorView, step: 1 | -1): Placed | undefined {
  const line = state.doc.lineAt(state.selection.main.head);
  return foldedBlocks(state).find(({ from, to }) => (step > 0 ? from === line.to + 1 : to === line.from - 1));
}

/** The caret stops once on a block. Leaving one at an end of the page makes a line to write on. */
const arrow =
  (step: 1 | -1): Command =>
  (view) => {
    const block = chosenBlock(view.state);
    if (!block) return false;
    const next = step > 0 ? block.to + 1 : block.from - 1;
    return next < 0 || next > view.state.doc.length ? openLine(view, block, step) : moveTo(view, next);
  };

/** CodeMirror's own vertical motion passes over a block without stopping. */
const onto =
  (step: 1 | -1): Command =>
  (view) => {
    const range = view.state.selection.main;
    const block = range.empty && neighbour(view, step);
    if (!block) return false;
    const staysOnLine = view.state.doc.lineAt(view.moveVertically(range, step > 0).head).from;
    if (staysOnLine === view.state.doc.lineAt(range.head).from) return false;
    return moveTo(view, step > 0 ? block.from : block.to);
  };

/** Deleting towards a block chooses it first, and takes it only with the next key. */
const erase =
  (step: 1 | -1): Command =>
  (view) => {
    const chosen = chosenBlock(view.state);
    if (chosen) return removeBlock(view, chosen);
    const { empty, head } = view.state.selection.main;
    const line = view.state.doc.lineAt(head);
    const block =
      empty && line.length > 0 && head === (step > 0 ? line.to : line.from) && neighbour(view, step);
    return block ? moveTo(view, step > 0 ? block.from : block.to) : false;
  };

const onChosen =
  (act: (view: EditorView, block: Placed) => void): Command =>
  (view) => {
    const block = chosenBlock(view.state);
    if (block && !view.state.readOnly) act(view, block);
    return block !== undefined;
  };

/** Text that is pasted, dropped or joined against a block would spoil its fence, so it gets a line of its own. */
const keepFencesWhole = EditorState.transactionFilter.of((transaction) => {
  const { changes, newDoc, startState } = transaction;
  if (!["input", "delete", "move"].some((event) => transaction.isUserEvent(event))) return transaction;
  const breaks: ChangeSpec[] = [];
  for (const block of transaction.docChanged ? foldedBlocks(startState) : []) {
    if (
      !changes.touchesRange(block.from - 1, block.to + 1) ||
      changes.touchesRange(block.from + 1, block.to - 1)
    )
      continue;
    const [from, to] = [changes.mapPos(block.from, 1), changes.mapPos(block.to, -1)];
    if (newDoc.lineAt(from).from < from) breaks.push({ from, insert: "\n" });
    if (newDoc.lineAt(to).to > to) breaks.push({ from: to, insert: "\n" });
  }
  return breaks.length > 0 ? [transaction, { changes: breaks, sequential: true }] : transaction;
});

export const blockKeys: Extension = [
  keepFencesWhole,
  Prec.high([
    keymap.of([
      { key: "ArrowDown", run: (view) => arrow(1)(view) || onto(1)(view) },
      { key: "ArrowUp", run: (view) => arrow(-1)(view) || onto(-1)(view) },
      { key: "ArrowRight", run: arrow(1) },
      { key: "ArrowLeft", run: arrow(-1) },
      { key: "Backspace", run: erase(-1) },
      { key: "Delete", run: erase(1) },
      { key: "Enter", run: onChosen((view, block) => openLine(view, block, 1)) },
      {
        key: "Mod-Enter",
        run: onChosen((view, block) => withBlocks(({ openForm }) => openForm(view, block))),
      },
    ]),
    EditorView.domEventHandlers({
      // Beside a block the browser has no text to type into.
      keydown({ key, ctrlKey, metaKey }, view) {
        const types = (key.length === 1 && !ctrlKey && !metaKey) || ["Dead", "Process"].includes(key);
        if (types) onChosen((_, block) => openLine(view, block, 1))(view);
        return false;
      },
    }),
  ]),
];
