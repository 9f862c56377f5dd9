import type { Logger } from "pino";

/** What parts of the server tell each other, always after the commit that made it true. */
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
}

type Listener<T extends keyof Topics> = (message: Topics[T]) => void | Promise<void>;

export class Bus {
  readonly #listeners: { [T in keyof Topics]?: Set<Listener<T>> } = {};
  readonly #log: Logger;

  constructor(log: Logger) {
    this.#log = log;
  }

  /** Gives the function that unsubscribes. */
  subscribe<T extends keyof Topics>(topic: T, listener: Listener<T>): () => void {
    const all: { [K in T]?: Set<Listener<K>> } = this.#listeners;
    const listeners = all[topic] ?? new Set<Listener<T>>();
    all[topic] = listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** Resolves when every listener has finished, so that revoked access is gone before the caller is answered. */
  async publish<T extends keyof Topics>(topic: T, message: Topics[T]): Promise<void> {
    const results = await Promise.allSettled(
      [...(this.#listeners[topic] ?? [])].map(async (listener) => listener(message)),
    );
    for (const result of results) {
      if (result.status === "rejected") this.#log.error({ err: result.reason, topic }, "A listener failed");
    }
  }
}
