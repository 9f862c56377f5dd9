import { ApiError, type Client, createClient, type Input } from "../client.ts";
import { CloseCode } from "../sync.ts";
import {
  applyChatUpdate,
  type ChatState,
  PARTICIPANT_SOCKET,
  type SocketMessage,
  type View,
} from "./participation.ts";
import type { State } from "./study.ts";

type Submission = Input<"POST /api/participant/acts">;
export type Act = Submission["act"];
type Draft = NonNullable<Submission["drafts"]>[number];

/** The little that is needed of the browser's WebSocket, or of `ws`. */
interface Socket {
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
  addEventListener(type: "error", listener: () => void): void;
  close(): void;
}

export interface Link {
  /** The server's origin. */
  url: string;
  WebSocket: new (url: string, protocols: string[]) => Socket;
}

/** `gone` is for good: the session or its study was deleted. */
export type Connection = "connecting" | "online" | "gone";

const DRAFT_MS = 300;
const SILENCE_MS = 15_000;
const newActId = (): string => Math.random().toString(36).slice(2);
const pauseBefore = (attempt: number): number => Math.min(3000, 100 * 2 ** attempt) * (0.5 + Math.random());

/** Repeats a call that is safe to repeat, for as long as the server cannot be reached. */
export async function persistently<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (signal?.aborted || (error instanceof ApiError && error.status < 500)) throw error;
    }
    await new Promise((resume) => setTimeout(resume, pauseBefore(attempt)));
  }
}

const clientOf = (url: string, token: string): Client =>
  createClient({ url, headers: { authorization: `Bearer ${token}` } });

/** For a session that someone else began, as in a preview. */
export const viewByToken = (url: string, token: string): Promise<View> =>
  persistently(() => clientOf(url, token)("GET /api/participant/view"));

/**
 * One participant's side of a session, for their page and for simulations alike. It keeps the view current,
 * and sends acts one at a time, each until it is acknowledged.
 */
export class Participant {
  readonly token: string;
  readonly api: Client;
  view: View;
  connection: Connection = "connecting";
  /** The server's clock less this one. */
  clockOffset = 0;
  /** The page's chats by component, once their history has come. */
  readonly chats = new Map<string, ChatState>();
  /** Each resolves once what was typed in a workspace is saved. */
  readonly savers = new Set<() => Promise<void>>();
  readonly #link: Link;
  readonly #listeners = new Set<() => void>();
  readonly #closed = new AbortController();
  readonly #drafts = new Map<string, Draft>();
  #socket: Socket | undefined;
  #timeIsUp = false;
  #sending: Promise<unknown> = Promise.resolve();
  #draftTimer: ReturnType<typeof setTimeout> | undefined;
  #socketTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(link: Link, { token, view }: { token: string; view: View }) {
    this.#link = link;
    this.token = token;
    this.api = clientOf(link.url, token);
    this.view = view;
    this.#show(view);
    this.#connect(0);
  }

  /** Hears of every change of view, chat or connection. Gives the way to stop. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Notes a survey's answers so far. They go with the next act, or by themselves in a moment. */
  draft(componentId: string, values: State, step?: number): void {
    this.#drafts.set(componentId, { componentId, values, step });
    this.#draftTimer ??= setTimeout(() => this.act({ type: "draft" }).catch(() => {}), DRAFT_MS);
  }

  act(act: Act, visit = this.view.visit): Promise<View> {
    clearTimeout(this.#draftTimer);
    this.#draftTimer = undefined;
    // All of the visit's drafts go each time, so that one which was refused is never silently missing later.
    const drafts = visit === this.view.visit ? [...this.#drafts.values()] : [];
    const submission = { id: newActId(), visit, at: Date.now(), drafts, act };
    return this.#inTurn(async () => {
      this.#show(await this.api("POST /api/participant/acts", submission));
      return this.view;
    });
  }

  /** For a page that is closing: sends what is still waiting in a request that outlives it. */
  sendDraftsNow(): void {
    if (this.#draftTimer === undefined) return;
    const drafts = [...this.#drafts.values()];
    const submission = { id: newActId(), visit: this.view.visit, drafts, act: { type: "draft" } } as const;
    this.api("POST /api/participant/acts", submission, { keepalive: true }).catch(() => {});
  }

  /** An act that may leave the page, and so waits until all that was typed there is saved. */
  async move(act: Act, visit = this.view.visit): Promise<View> {
    await Promise.all([...this.savers].map((save) => save()));
    return this.act(act, visit);
  }

  /** Gives the id that the message has in its chat, and the promise that it is saved. */
  say(componentId: string, content: string): { id: string; saved: Promise<unknown> } {
    const message = { id: newActId(), visit: this.view.visit, componentId, content };
    const saved = this.#inTurn(() => this.api("POST /api/participant/messages", message));
    return { id: `${this.view.sessionId}-${message.id}`, saved };
  }

  #inTurn<T>(call: () => Promise<T>): Promise<T> {
    const sent = this.#sending.then(() => persistently(call, this.#closed.signal));
    this.#sending = sent.catch(() => {});
    return sent;
  }

  close(): void {
    this.#closed.abort();
    clearTimeout(this.#draftTimer);
    clearTimeout(this.#socketTimer);
    this.#socket?.close();
  }

  #tell(): void {
    for (const listener of this.#listeners) listener();
  }

  #show(view: View): void {
    if (view.revision < this.view.revision) return;
    if (view.visit !== this.view.visit) {
      this.#drafts.clear();
      this.chats.clear();
    }
    this.view = view;
    this.clockOffset = view.now - Date.now();
    if (view.timeIsUp && !this.#timeIsUp) this.move({ type: "sent" }).catch(() => {});
    this.#timeIsUp = view.timeIsUp;
    this.#tell();
  }

  #connect(attempt: number): void {
    const { url, WebSocket } = this.#link;
    const { path, protocol } = PARTICIPANT_SOCKET;
    const socket = new WebSocket(url.replace(/^http/, "ws") + path, [protocol, this.token]);
    this.#socket = socket;
    const after = (ms: number, work: () => void): void => {
      clearTimeout(this.#socketTimer);
      this.#socketTimer = setTimeout(work, ms);
    };
    const isCurrent = (): boolean => this.#socket === socket && !this.#closed.signal.aborted;
    const lost = (code?: number): void => {
      if (!isCurrent()) return;
      const next = this.connection === "online" ? 0 : attempt + 1;
      this.#socket = undefined;
      socket.close();
      this.connection = code === CloseCode.noAccess ? "gone" : "connecting";
      if (this.connection === "gone") this.close();
      else after(pauseBefore(next), () => this.#connect(next));
      this.#tell();
    };
    after(SILENCE_MS, lost);
    socket.addEventListener("error", () => {});
    socket.addEventListener("close", ({ code }) => lost(code));
    socket.addEventListener("message", ({ data }) => {
      if (!isCurrent()) return;
      after(SILENCE_MS, lost);
      const message: SocketMessage = JSON.parse(String(data));
      this.connection = "online";
      if (message.type === "view") this.#show(message.view);
      if (message.type === "chat" && message.visit === this.view.visit) {
        const chat = this.chats.get(message.componentId) ?? { messages: [] };
        this.chats.set(message.componentId, applyChatUpdate(chat, message.update));
      }
      this.#tell();
    });
  }
}
