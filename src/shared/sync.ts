/** The `/sync/{pageId}` protocol: y-websocket's messages, and Coterie's additions to them. */

import type * as Y from "yjs";

/** The Y.Text that holds a live document's Markdown. */
export const CONTENT = "content";

/** A structured workspace has a Y.Text for each text field, and one Y.Map of its numbers as they were typed. */
export const fieldText = (fieldId: string): string => `field:${fieldId}`;
export const NUMBERS = "numbers";
export const NUMBER_CHARS = 100;

/** A number is one value, as it was typed: merged as text, a concurrent 5 and 7 would become 57. */
export interface FieldName {
  id: string;
  type: "text" | "textarea" | "number";
}

export const readField = (doc: Y.Doc, { id, type }: FieldName): string =>
  type === "number" ? (doc.getMap<string>(NUMBERS).get(id) ?? "") : doc.getText(fieldText(id)).toString();

export const Message = {
  sync: 0,
  awareness: 1,
  auth: 2,
  queryAwareness: 3,
  /**
   * The client sends this type and a varuint of its choice. The server sends both back once every
   * edit that came before it on the socket is on disk. Clients that never ask never get one.
   */
  saved: 100,
} as const;

/** A stock client reconnects after any code outside 4400-4499. */
export const CloseCode = {
  restarting: 1012,
  tryAgain: 1013,
  /** The caller's role changed: reconnect, and read the page's abilities again. */
  roleChanged: 4205,
  malformed: 4400,
  /** The page is gone, or the caller may no longer open it. */
  noAccess: 4404,
  tooLarge: 4413,
} as const;

/** The awareness field `user`, in the shape that y-codemirror.next draws. */
export interface Presence {
  name: string;
  color: string;
  colorLight: string;
  id?: string;
  kind?: "person" | "agent";
}

const COLORS = ["#2563eb", "#c2410c", "#047857", "#be185d", "#0e7490", "#a16207", "#b91c1c", "#4d7c0f"];
const AGENT_COLOR = "#7c3aed";

/** The one colour that stands for an author in cursors, avatars and authorship. White text is readable on it. */
export function authorColor(author: { id: string; kind?: "person" | "agent" }): string {
  if (author.kind === "agent") return AGENT_COLOR;
  let hash = 0;
  for (const character of author.id) hash = (hash * 31 + character.charCodeAt(0)) >>> 0;
  return COLORS[hash % COLORS.length] ?? AGENT_COLOR;
}

export function presenceOf(author: { id: string; name: string; kind: "person" | "agent" }): Presence {
  const color = authorColor(author);
  return { id: author.id, name: author.name, kind: author.kind, color, colorLight: `${color}33` };
}
