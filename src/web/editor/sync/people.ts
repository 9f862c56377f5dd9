import type { Awareness } from "y-protocols/awareness";
import { authorColor, type Presence } from "../../../shared/sync.ts";

export interface Person {
  id: string;
  name: string;
  kind: "person" | "agent";
  color: string;
}

/** Who an awareness state names. Any client may send one, so only text is taken from it, never a style. */
export function personOf(state: { user?: Partial<Presence> } | undefined): Person | undefined {
  const user = state?.user;
  if (typeof user?.name !== "string") return undefined;
  const id = typeof user.id === "string" ? user.id : user.name;
  const kind = user.kind === "agent" ? "agent" : "person";
  return { id, name: user.name, kind, color: authorColor({ id, kind }) };
}

/** Everyone else in the document, once each however many tabs they have. */
export function othersHere(awareness: Awareness, myId: string): Person[] {
  const people = new Map<string, Person>();
  for (const state of awareness.getStates().values()) {
    const person = personOf(state);
    if (person && person.id !== myId) people.set(person.id, person);
  }
  return [...people.values()];
}
