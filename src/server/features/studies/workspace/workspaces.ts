import type * as Y from "yjs";
import { readNumber } from "../../../../shared/studies/numbers.ts";
import type { Component, Field, State } from "../../../../shared/studies/study.ts";
import { CONTENT, readField } from "../../../../shared/sync.ts";
import { exclusively } from "../../../platform/database.ts";
import type { Services } from "../../services.ts";
import type { Place } from "../places.ts";

export type Workspace = Component<"live-workspace">;

/** The author of a workspace's initial content. */
export const STUDY_AUTHOR = "system";

/** Records a workspace when it is first needed, and gives it its initial content once. */
export async function openWorkspace(
  { db, bus, documents }: Pick<Services, "db" | "bus" | "documents">,
  place: Place,
  { props }: Workspace,
): Promise<void> {
  const { mode } = props;
  // A group has one document for all its pages, and each page may bring fields of its own.
  const changed = await exclusively(db, place.id, async (trx) => {
    const row = await trx
      .selectFrom("studyWorkspaces")
      .selectAll()
      .where("id", "=", place.id)
      .executeTakeFirst();
    const known: Field[] = JSON.parse(row?.fields ?? "[]");
    const added =
      mode === "structured" ? props.fields.filter(({ id }) => !known.some((field) => field.id === id)) : [];
    if (row?.mode === mode && added.length === 0) return false;
    const shape = { mode, fields: JSON.stringify([...known, ...added]) };
    await trx
      .insertInto("studyWorkspaces")
      .values({ ...place, ...shape, createdAt: Date.now() })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(shape))
      .execute();
    return true;
  });
  if (changed) await bus.publish("study", { studyId: place.studyId, sessionIds: [] });
  if (mode !== "freeform") return;
  await documents.write(place.id, {
    author: { id: STUDY_AUTHOR, name: "Study", kind: "person" },
    kind: "restore",
    base: "",
    wanted: props.initialContent,
    idempotencyKey: "initial content",
  });
}

/** Fields as they are exported: a number field's is a number, or null while it is blank or not a number. */
export function fieldValues(doc: Y.Doc, fields: Field[]): State {
  return Object.fromEntries(
    fields.map((field) => {
      const typed = readField(doc, field);
      return [field.id, field.type === "number" ? readNumber(typed).value : typed];
    }),
  );
}

/** What a component shows of its workspace. */
export const contentsOf = (doc: Y.Doc, { props }: Workspace): { content: string } | { fields: State } =>
  props.mode === "freeform"
    ? { content: doc.getText(CONTENT).toString() }
    : { fields: fieldValues(doc, props.fields) };
