import type { ConversationEvent, EventName, Turn, TurnPart } from "./conversations.ts";

export const EVENT_NAMES: readonly EventName[] = [
  "message",
  "state",
  "status",
  "token",
  "tool",
  "change",
  "confirm",
  "note",
  "hidden",
  "done",
  "undone",
  "thread",
  "typing",
  "reset",
];

export const isOpen = (state: Turn["state"]): boolean =>
  state === "queued" || state === "running" || state === "paused";

function withPart(parts: TurnPart[], index: number, part: TurnPart): TurnPart[] {
  return index < 0 ? [...parts, part] : parts.map((old, at) => (at === index ? part : old));
}

function advance(turn: Turn, { name, data }: ConversationEvent): Turn {
  const { parts } = turn;
  switch (name) {
    case "message":
      return { ...turn, answer: data };
    case "state":
      return { ...turn, state: data.state, confirm: data.state === "paused" ? turn.confirm : undefined };
    case "status":
      return { ...turn, status: data.text };
    case "token": {
      const last = parts.at(-1);
      const [index, before] = last?.type === "text" ? [parts.length - 1, last.text] : [-1, ""];
      return { ...turn, parts: withPart(parts, index, { type: "text", text: before + data.text }) };
    }
    case "tool": {
      const { runId: _, ...call } = data;
      const index = parts.findIndex((part) => part.type === "tool" && part.callId === call.callId);
      return { ...turn, parts: withPart(parts, index, { ...parts[index], ...call, type: "tool" }) };
    }
    case "change": {
      const { runId: _, ...change } = data;
      return { ...turn, changes: [...turn.changes, change] };
    }
    case "confirm":
      return { ...turn, confirm: { confirmId: data.confirmId, reason: data.reason, summary: data.summary } };
    case "note":
      return { ...turn, notes: [...turn.notes, data.text] };
    case "hidden":
      return { ...turn, hidden: true, parts: [], changes: [] };
    case "done": {
      const { status: state, usage, model, error } = data;
      return { ...turn, state, usage, model, error, confirm: undefined };
    }
    case "undone":
      return { ...turn, undone: { by: data.by, complete: data.complete } };
    default:
      return turn;
  }
}

/** The turns after one more event. Only the turn that it belongs to is replaced; unknown turns' events are ignored. */
export function applyEvent(turns: Turn[], event: ConversationEvent): Turn[] {
  if (!("runId" in event.data)) return turns;
  const { runId } = event.data;
  if (event.name === "message" && event.data.sender.kind === "person") {
    if (turns.some((turn) => turn.runId === runId)) return turns;
    const question = event.data;
    return [...turns, { runId, question, state: "queued", parts: [], changes: [], notes: [], hidden: false }];
  }
  return turns.map((turn) => (turn.runId === runId ? advance({ ...turn, status: undefined }, event) : turn));
}
