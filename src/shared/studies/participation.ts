import type { Button, Item, Props, State } from "./study.ts";

/** What a participant's browser is told. It holds no target, condition or prompt, and no other page. */

/** The socket takes the session's token as its second subprotocol, so that no URL holds it. */
export const PARTICIPANT_SOCKET = { path: "/api/participant/socket", protocol: "coterie" } as const;

/** The frame that an HTML component runs in. No config id has a slash. */
export const EMBED_PATH = "/s/embed/frame";

export interface ShownSurvey {
  title?: string | undefined;
  intro?: string | undefined;
  items: Omit<Item, "next">[];
  /** The saved draft, over the initial values. */
  values: State;
  /** By item, why the last attempt to go on was refused. */
  problems: Record<string, string>;
}

export type MatchStatus = "waiting" | "matched" | "timed_out" | "cancelled";

/** Times are the server's, in milliseconds: compare them with the view's `now`. */
export interface ShownProps {
  text: Props["text"];
  buttons: { buttons: (Pick<Button, "id" | "text"> & { highlight?: boolean | undefined })[] };
  media: Props["media"];
  survey: ShownSurvey;
  paged_survey: ShownSurvey & {
    /** How many steps the participant has been through, of at most `steps`. */
    step: number;
    steps: number;
    finished: boolean;
    backLabel: string;
    /** The finish label on the last step. */
    nextLabel: string;
  };
  timer: Omit<Props["timer"], "action"> & { endsAt: number };
  chat: Props["chat"] & { ended: boolean };
  "live-workspace": Pick<Props["live-workspace"], "mode" | "fields" | "scope"> & {
    editable: boolean;
    /** For `/sync/{documentId}`, which takes the same subprotocols as the participant's socket. */
    documentId: string;
  };
  html: { state: State; height: number /** Required, not done, and in the way. */; missing: boolean };
  matchmaking: {
    status: MatchStatus;
    groupSize: number;
    endsAt: number /** Nothing moves them on. */;
    stays: boolean;
  };
  randomization: { assignment?: string | undefined };
}

/** `hooks` names the hooks that the study has configured, so that the browser reports only those. */
export type Shown<T extends keyof ShownProps = keyof ShownProps> = {
  [K in T]: { type: K; id: string; hooks: string[]; props: ShownProps[K] };
}[T];

export interface View {
  sessionId: string;
  /** A view with a lower one is out of date. */
  revision: number;
  /** Counts the pages entered. Each act names the visit that it was made in. */
  visit: number;
  now: number;
  /** Only in a preview or simulation, since a page's id may name a condition. */
  test?:
    | {
        pageId: string;
        state: State;
        /** Something will happen by itself, which the `skip` act brings forward; when `moving`, a move. */
        timed: boolean;
        moving: boolean;
      }
    | undefined;
  layout: "inline" | "split";
  components: Shown[];
  /** A timer has run out and is about to move them on. */
  timeIsUp: boolean;
  /** An automatic move waits for answers; the `continue` act tries it again. */
  held: boolean;
  /** A fault of the study that kept them from going on. */
  error?: string | undefined;
  ended?: { redirectUrl?: string | undefined; canRestart: boolean } | undefined;
  group?:
    | { position: number; members: { position: number; status: "here" | "dropped" | "finished" }[] }
    | undefined;
}

export interface ChatMessage {
  id: string;
  /** A session's id, `agent:ID` or `system`. */
  senderId: string;
  senderType: "participant" | "agent" | "system";
  name: string;
  content: string;
  createdAt: string;
}

/** One agent writes at a time. `writing` adds to its provisional text, which `idle` and `history` clear. */
export type ChatUpdate =
  | { type: "history"; messages: ChatMessage[] }
  | { type: "message"; message: ChatMessage }
  | { type: "writing"; senderId: string; text: string }
  | { type: "idle" };

export interface ChatState {
  messages: ChatMessage[];
  writing?: { senderId: string; text: string } | undefined;
}

export function applyChatUpdate({ messages, writing }: ChatState, update: ChatUpdate): ChatState {
  if (update.type === "history") return { messages: update.messages };
  if (update.type === "idle") return { messages };
  if (update.type === "writing")
    return { messages, writing: { senderId: update.senderId, text: (writing?.text ?? "") + update.text } };
  const { message } = update;
  return {
    messages: [...messages, message],
    writing: message.senderType === "participant" ? writing : undefined,
  };
}

export type SocketMessage =
  | { type: "view"; view: View }
  | { type: "chat"; visit: number; componentId: string; update: ChatUpdate }
  | { type: "heartbeat" };
