import type { ConversationEvent } from "../../../shared/conversations.ts";
import type { Rights } from "../../access/rights.ts";

/** What a turn has learned, and so who may see it. */
export interface Exposure {
  askerId: string;
  /** The scopes of its context and of its tools' results. */
  scopes: string[];
  /** The scopes behind the earlier turns that its model was shown. */
  inherited: string[];
  /** The conversation's readers while it ran, to whom its answer was released. */
  audience: string[];
}

/** One person, or a model that answers for several with the rights that they share. */
export interface Onlooker {
  rights: Rights;
  userIds: readonly string[];
}

/** All of a turn, its answer without what its tools gave, or a placeholder. */
export type Sight = "full" | "answer" | "hidden";

export function sightOf({ scopes, inherited, audience }: Exposure, { rights, userIds }: Onlooker): Sight {
  const holds = (scopeIds: string[]): boolean => scopeIds.every((id) => rights.has(id));
  if (holds(scopes) && holds(inherited)) return "full";
  const released = new Set(audience);
  if (!userIds.every((id) => released.has(id))) return "hidden";
  return holds(scopes) ? "full" : "answer";
}

export const union = (...lists: Iterable<string>[]): string[] => [
  ...new Set(lists.flatMap((list) => [...list])),
];

/** An event as one person may see it, if at all. History, live streams and replays all pass through here. */
export function present(
  event: ConversationEvent,
  exposure: Exposure | undefined,
  person: Onlooker,
): ConversationEvent | undefined {
  const { name, data } = event;
  if (!exposure || !("runId" in data) || name === "state" || name === "done" || name === "undone")
    return event;
  if (name === "message" && data.sender.kind === "person") return event;
  if (name === "confirm" || name === "note")
    return person.userIds.includes(exposure.askerId) ? event : undefined;

  const sight = sightOf(exposure, person);
  if (sight === "full") return event;
  if (sight === "hidden") return { name: "hidden", data: { runId: data.runId } };
  if (name === "message") return { name, data: { ...data, sources: undefined } };
  if (name === "token") return event;
  if (name !== "tool") return undefined;
  const { runId, callId, state, parentCallId } = data;
  return { name, data: { runId, callId, name: data.name, state, parentCallId } };
}
