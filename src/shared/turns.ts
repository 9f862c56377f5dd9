import type { ConversationEvent, EventName, Sender, Turn, TurnPart } from "./conversations.ts";

export const EVENT_NAMES: readonly EventName[] = [
  "message",
  "state",
  "status",
  "token",
  "tool",
  "files",
  "build",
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

export const PANEL_AGENT: Sender = { id: "library", name: "Agent", kind: "agent" };

/** What the web app keeps in a panel conversation's `uiState`. `seen` is the last turn whose end was seen. */
export type View = { view: "open" | "minimized" | "closed"; seen?: string };

export function viewOf(uiState: unknown): View {
  const { view, seen }: Record<string, unknown> = Object(uiState);
  return {
    view: view === "open" || view === "minimized" ? view : "closed",
    ...(typeof seen === "string" && { seen }),
  };
}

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
    case "files": {
      const { runId: _, ...strip } = data;
      return { ...turn, parts: [...parts, { ...strip, type: "files" }] };
    }
    case "build": {
      const { runId: _, ...build } = data;
      return { ...turn, build };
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
      return { ...turn, hidden: true, parts: [], changes: [], build: undefined };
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
