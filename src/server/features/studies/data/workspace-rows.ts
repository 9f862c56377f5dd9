import { setImmediate } from "node:timers/promises";
import type * as Y from "yjs";
import type { Field, State } from "../../../../shared/studies/study.ts";
import { fieldText, NUMBERS } from "../../../../shared/sync.ts";
import { isoTime } from "../../../platform/database.ts";
import type { Tables } from "../../../platform/tables.ts";
import { decodeEdits, entriesBackFrom, entriesInOrder, loadState, NEWEST } from "../../../sync/log.ts";
import { DocumentState, inspectUpdate } from "../../../sync/state.ts";
import { fieldValues } from "../workspace/workspaces.ts";
import { marked, type Rows, type Selection } from "./rows.ts";

type Workspace = Tables["studyWorkspaces"];

const EDITS_PER_BATCH = 500;

function workspacesOf({ db, studyId, includeTest, groupId }: Selection): Promise<Workspace[]> {
  return db
    .selectFrom("studyWorkspaces")
    .selectAll()
    .where("studyId", "=", studyId)
    .$if(!includeTest, (query) => query.where("cohort", "=", ""))
    .$if(groupId !== undefined, (query) => query.where("groupId", "=", groupId ?? ""))
    .orderBy("createdAt")
    .orderBy("id")
    .execute();
}

async function lastEdit(
  { db }: Selection,
  { id, createdAt }: Workspace,
  seq: number,
): Promise<{ at: number; by: string | null }> {
  for await (const { at, edits } of entriesBackFrom(db, id, seq))
    return { at, by: [...decodeEdits(edits)].at(-1)?.authorId ?? null };
  return { at: createdAt, by: null };
}

export const documentRows: Rows = async function* (selection) {
  const dated: { workspace: Workspace; at: number }[] = [];
  for (const workspace of await workspacesOf(selection)) {
    dated.push({ workspace, ...(await lastEdit(selection, workspace, NEWEST)) });
    await setImmediate();
  }
  for (const { workspace } of dated.sort((a, b) => a.at - b.at)) {
    const { id, groupId, mode, cohort, createdAt } = workspace;
    const { state } = await loadState(selection.db, id);
    const { at, by } = await lastEdit(selection, workspace, state.seq);
    const fields: Field[] = JSON.parse(workspace.fields);
    yield [
      {
        groupId,
        mode,
        content: state.content.toString() || (mode === "freeform" ? "" : null),
        fields: fields.length > 0 ? fieldValues(state.doc, fields) : null,
        updatedBy: by,
        createdAt: isoTime(createdAt),
        updatedAt: isoTime(at),
        ...marked(selection, cohort),
      },
    ];
    await setImmediate();
  }
};

/** One replacement, at a place in the text as the changes before it left it. */
interface Change {
  field: string | null;
  position: number;
  codePoint: number;
  deleted: string;
  inserted: string;
}

function watchText(text: Y.Text, field: string | null, tell: (change: Change) => void): void {
  let shadow = "";
  const replace = (position: number, length: number, inserted: string): void => {
    const before = shadow.slice(0, position);
    const codePoint = position - (before.match(/[\ud800-\udbff]/g)?.length ?? 0);
    tell({ field, position, codePoint, deleted: shadow.slice(position, position + length), inserted });
    shadow = before + inserted + shadow.slice(position + length);
  };
  text.observe(({ delta }) => {
    let [position, length, inserted] = [0, 0, ""];
    for (const { retain, insert = "", delete: deleted = 0 } of [...delta, { retain: 0 }]) {
      length += deleted;
      inserted += insert;
      if (retain === undefined) continue;
      if (length > 0 || inserted) replace(position, length, inserted);
      [position, length, inserted] = [position + inserted.length + retain, 0, ""];
    }
  });
}

function watchNumbers(numbers: Y.Map<string>, tell: (change: Change) => void): void {
  const shadow = new Map<string, string>();
  numbers.observe(({ keysChanged }) => {
    for (const field of keysChanged) {
      const [deleted, inserted] = [shadow.get(field) ?? "", numbers.get(field) ?? ""];
      if (deleted !== inserted) tell({ field, position: 0, codePoint: 0, deleted, inserted });
      shadow.set(field, inserted);
    }
  });
}

/** Every change to every workspace, found by applying its log again in the order that the server did. */
export const editRows: Rows = async function* (selection) {
  for (const { id, groupId, cohort, fields } of await workspacesOf(selection)) {
    const state = new DocumentState();
    const changes: Change[] = [];
    const tell = (change: Change): void => void changes.push(change);
    watchText(state.content, null, tell);
    watchNumbers(state.doc.getMap(NUMBERS), tell);
    for (const field of JSON.parse(fields) as Field[])
      watchText(state.doc.getText(fieldText(field.id)), field.id, tell);
    const rows: State[] = [];
    let number = 0;
    for await (const { at, edits } of entriesInOrder(selection.db, id)) {
      for (const edit of decodeEdits(edits)) {
        state.apply(edit, inspectUpdate(edit.update).clients);
        const made = { timestamp: isoTime(at), author: edit.authorId };
        for (const change of changes.splice(0))
          rows.push({ groupId, number: ++number, ...made, ...change, ...marked(selection, cohort) });
      }
      if (rows.length < EDITS_PER_BATCH) continue;
      yield rows.splice(0);
      await setImmediate();
    }
    yield rows;
    await setImmediate();
  }
};
