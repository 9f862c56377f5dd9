import * as Y from "yjs";
import { applyHunks } from "../../shared/hunks.ts";
import { type FieldName, fieldText, NUMBER_CHARS, NUMBERS, readField } from "../../shared/sync.ts";
import { normalizeText } from "../../shared/text.ts";
import type { Db } from "../platform/database.ts";
import { Refusal } from "../platform/errors.ts";
import { checkLength } from "./documents.ts";
import { merge } from "./merge.ts";
import type { Writable } from "./peer.ts";
import type { Room } from "./room.ts";
import type { Rooms } from "./rooms.ts";
import { replaceIn } from "./state.ts";

/** Throws unless what `client` has added since `from` is plain text or typed numbers, in these parts only. */
export function checkAdditions(doc: Y.Doc, client: number, from: number, { texts, numbers }: Writable): void {
  const structs = doc.store.clients.get(client) ?? [];
  for (
    let index = structs.length - 1, item = structs[index];
    item && item.id.clock + item.length > from;
    item = structs[--index]
  ) {
    if (!(item instanceof Y.Item) || !(item.parent instanceof Y.AbstractType)) continue;
    const { content, parentSub } = item;
    const root = Y.findRootTypeKey(item.parent);
    const isNumber = (value: unknown): boolean => typeof value === "string" && value.length <= NUMBER_CHARS;
    const fits =
      parentSub === null
        ? texts.includes(root) && !(content instanceof Y.ContentAny)
        : root === NUMBERS &&
          numbers.includes(parentSub) &&
          (content instanceof Y.ContentDeleted ||
            (content instanceof Y.ContentAny && content.arr.every(isNumber)));
    if (!fits) throw new Error("An update changes something that is not one of the document's fields.");
  }
}

/** Merges changes into several fields at once, as `Documents.write` does into the text. An overlap throws `conflict`. */
export function writeFields(
  rooms: Rooms,
  id: string,
  authorId: string,
  changes: { field: FieldName; base: string; wanted: string }[],
  alongside?: (trx: Db) => Promise<void>,
): Promise<void> {
  const change = async (room: Room): Promise<void> => {
    const { state } = room;
    const planned = changes.map(({ field, base, wanted }) => {
      const current = readField(state.doc, field);
      if (field.type !== "number") return { field, current, ...merge(base, normalizeText(wanted), current) };
      const changed = wanted !== base && wanted !== current;
      const edits = changed ? [{ from: 0, to: current.length, text: wanted }] : [];
      return { field, current, edits, overlaps: changed && current !== base ? [{ current, wanted }] : [] };
    });
    const clashing = planned.filter(({ overlaps }) => overlaps.length > 0).map(({ field }) => field.id);
    if (clashing.length > 0)
      throw new Refusal(
        "conflict",
        `Someone changed ${clashing.join(", ")} meanwhile, so nothing was written.`,
      );
    checkLength(
      planned.reduce(
        (size, { current, edits }) => size + applyHunks(current, edits).length - current.length,
        state.size,
      ),
    );
    const apply = (): void => {
      for (const { field, edits } of planned) {
        if (field.type !== "number") replaceIn(state.doc.getText(fieldText(field.id)), edits);
        else if (edits[0]) state.doc.getMap(NUMBERS).set(field.id, edits[0].text);
      }
    };
    room.edit("write", () => state.change(authorId, apply));
  };
  return rooms.write(id, change, alongside);
}
