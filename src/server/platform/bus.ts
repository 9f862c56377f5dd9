import type { Logger } from "pino";

/** One client's awareness state, and who announced it. */
export interface Cursor {
  authorId: string;
  client: number;
  clock: number;
  state: string;
}

/** What parts of the server tell each other, as plain JSON and always after the commit that made it true. */
export interface Topics {
  /** Someone may have lost or gained access: this user only, if one is named. */
  access: { userId?: string };
  /** Pages were created, renamed, moved, trashed or restored in these scopes. */
  tree: { driveId: string; scopeIds: string[] };
  /** What is known of these files has changed: their text, thumbnail, description, tags or indexing state. */
  files: { driveId: string; scopeIds: string[]; pageIds: string[] };
  /** An admin changed the providers or the server's models, so `libraryModel` may give another. */
  models: Record<string, never>;
  /** One of a member's private conversations began, was renamed or deleted, or a turn of it changed state. */
  conversations: { ownerId: string };
  /** Pages were deleted for good. */
  erased: Record<string, never>;
  /** These sessions of a study have changed, or are gone. */
  study: { studyId: string; sessionIds: string[] };
  /** Live documents were edited. */
  edited: { documentIds: string[] };
  /** A live document is being deleted, and its id may be used again. */
  forgotten: { documentId: string };
  /** A conversation's log has grown to this event. */
  appended: { conversationId: string; seq: number };
  /** Someone wants a run stopped that another node holds. */
  stop: Record<string, never>;
  /** Other nodes' messages on these topics may have been lost: read the database instead. */
  missed: { topics: (keyof Topics)[] };

  // These are never stored, so a lost one is not repaired.
  /** Cursors that have moved on the sender. With `asks`, it has just opened the room and wants the others'. */
  cursors: { rooms: { id: string; cursors: Cursor[]; asks?: boolean }[] };
  /** What happens in a conversation after event `seq` without being stored. Its log gives the shape. */
  provisional: { conversationId: string; seq: number; news: unknown };
}

export type Topic = keyof Topics;

/** What carries messages to the other nodes. With `confirmed` it resolves once their listeners have finished. */
export interface Relay {
  send(topic: Topic, message: object, confirmed: boolean): Promise<void> | undefined;
}

type Listener<T extends Topic> = (message: Topics[T]) => void | Promise<void>;
type Origin = "here" | "elsewhere";

export class Bus {
  readonly #listeners: { [T in Topic]?: Map<Listener<T>, Origin | undefined> } = {};
  readonly #log: Logger;
  #relay: Relay | undefined;

  constructor(log: Logger) {
    this.#log = log;
  }

  /** Whether other nodes may be using the database, so that what is in memory may be behind it. */
  get isShared(): boolean {
    return this.#relay !== undefined;
  }

  connect(relay: Relay): void {
    this.#relay = relay;
  }

  /**
   * Gives the function that unsubscribes. Work that one node should do for all listens `from` "here" only.
   * A listener that shows people what other nodes do also needs `onMissed`.
   */
  subscribe<T extends Topic>(topic: T, listener: Listener<T>, from?: Origin): () => void {
    const all: { [K in T]?: Map<Listener<K>, Origin | undefined> } = this.#listeners;
    const listeners = all[topic] ?? new Map<Listener<T>, Origin | undefined>();
    all[topic] = listeners.set(listener, from);
    return () => void listeners.delete(listener);
  }

  onMissed(topics: Topic[], repair: () => void | Promise<void>): () => void {
    return this.subscribe("missed", (missed) =>
      topics.some((topic) => missed.topics.includes(topic)) ? repair() : undefined,
    );
  }

  /** Resolves when every listener has finished, so that revoked access is gone before the caller is answered. */
  async publish<T extends Topic>(topic: T, message: Topics[T]): Promise<void> {
    const relayed = this.#relay?.send(topic, message, topic === "access");
    await this.deliver(topic, message, "here");
    await relayed;
  }

  tellOthers<T extends Topic>(topic: T, message: Topics[T]): void {
    void this.#relay?.send(topic, message, false);
  }

  async deliver<T extends Topic>(topic: T, message: Topics[T], origin: Origin): Promise<void> {
    const results = await Promise.allSettled(
      [...(this.#listeners[topic] ?? [])].map(async ([listener, from = origin]) =>
        from === origin ? listener(message) : undefined,
      ),
    );
    for (const result of results) {
      if (result.status === "rejected") this.#log.error({ err: result.reason, topic }, "A listener failed");
    }
  }
}
