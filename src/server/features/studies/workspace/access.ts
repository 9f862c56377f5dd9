import { CONTENT, fieldText } from "../../../../shared/sync.ts";
import { notFound } from "../../../platform/errors.ts";
import type { Writable } from "../../../sync/peer.ts";
import type { Session } from "../flow/session.ts";
import { placeOf } from "../places.ts";

/** What a participant may change in a document; nothing, if they may only read it. Throws unless it is on their page. */
export function writableBy(session: Session, documentId: string): Writable | undefined {
  const shown = session.all("live-workspace").filter((each) => placeOf(session, each).id === documentId);
  if (session.ended || shown.length === 0) notFound("workspace");
  const editable = shown.map(({ props }) => props).filter(({ editableBy }) => editableBy !== "agent");
  if (editable.length === 0) return undefined;
  const fields = editable.flatMap(({ mode, fields }) => (mode === "structured" ? fields : []));
  return {
    texts: [
      ...(editable.some(({ mode }) => mode === "freeform") ? [CONTENT] : []),
      ...fields.filter(({ type }) => type !== "number").map(({ id }) => fieldText(id)),
    ],
    numbers: fields.filter(({ type }) => type === "number").map(({ id }) => id),
  };
}
