import type { ConversationEvent } from "../../../shared/conversations.ts";
import type { Exposure } from "./exposure.ts";

export interface Logged {
  /**
   * `seq` for a stored event. With provisional text, `seq.length`: the last stored event, and how much has come
   * of the text that is still to be stored.
   */
  id: string;
  event: ConversationEvent;
  exposure: Exposure | undefined;
}

/** Text that has been sent but not yet stored. */
export interface Pending {
  runId: string;
  text: string;
  exposure: Exposure;
}

export interface Head {
  seq: number;
  pending?: Pending | undefined;
}

export const idOf = ({ seq, pending }: Head): string =>
  pending ? `${seq}.${pending.text.length}` : String(seq);

/** How far this node's watchers have got in one conversation, whichever node is writing it. */
export class Channel implements Head {
  /** Negative until it has been read from the database. */
  seq = -1;
  pending: Pending | undefined;
  ownerId: string | null = null;
  readonly watchers = new Set<(logged: Logged) => void>();
  /** The last event that may have stored or ended provisional text. News of such text from before it is late. */
  #settledAt = 0;

  /** Moves to `seq` without showing anything. */
  skipTo(seq: number): void {
    if (seq === this.seq) return;
    this.seq = seq;
    this.#settledAt = seq;
    this.pending = undefined;
  }

  show(event: ConversationEvent, exposure?: Exposure): void {
    const logged = { id: idOf(this), event, exposure };
    for (const watcher of this.watchers) watcher(logged);
  }

  /** Shows a stored event, without any text that watchers have had already. */
  showStored({ id, event, exposure }: Logged): void {
    const { name, data } = event;
    this.seq = Number(id);
    let shown = "";
    if (name === "token" || name === "done" || name === "state") {
      this.#settledAt = this.seq;
      if (this.pending?.runId === data.runId) {
        shown = this.pending.text;
        const rest = name === "token" ? shown.slice(data.text.length) : "";
        this.pending = rest ? { ...this.pending, text: rest } : undefined;
      }
    }
    if (name !== "token") this.show(event, exposure);
    else if (data.text.length > shown.length)
      this.show({ name, data: { ...data, text: data.text.slice(shown.length) } }, exposure);
  }

  /** Shows what is new in `pending`: all of a run's provisional text, as it stood after event `seq`. */
  showPending(pending: Pending, seq = this.seq): void {
    const { runId, exposure } = pending;
    const text = pending.text.slice(this.pending?.runId === runId ? this.pending.text.length : 0);
    if (seq < this.#settledAt || !text) return;
    this.pending = pending;
    this.show({ name: "token", data: { runId, text } }, exposure);
  }
}
