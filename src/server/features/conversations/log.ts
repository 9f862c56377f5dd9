import type { Logger } from "pino";
import type { ConversationEvent } from "../../../shared/conversations.ts";
import type { Bus } from "../../platform/bus.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { fold, withoutTargets } from "../search/words.ts";
import type { Exposure } from "./exposure.ts";

const CHECKPOINT_MS = 1000;

export interface Logged {
  /**
   * `seq` for a stored event. For provisional text, `seq.length`: the last stored event, and how much has come
   * of the text that the next one will store.
   */
  id: string;
  event: ConversationEvent;
  exposure: Exposure | undefined;
}

/** Adds an event to the transaction, and gives its number. */
export type Add = (event: ConversationEvent, exposure?: Exposure) => number;

export interface Head {
  seq: number;
  /** Text that has been sent but not yet stored. */
  pending?: { runId: string; text: string; exposure: Exposure };
}

interface Channel extends Head {
  ownerId?: string | null;
  tail: Promise<unknown>;
  waiting: number;
  watchers: Set<(logged: Logged) => void>;
  checkpoint?: NodeJS.Timeout;
}

export const idOf = ({ seq, pending }: Head): string =>
  pending ? `${seq}.${pending.text.length}` : String(seq);

const searchable = (text: string): string => fold(withoutTargets(text)).replaceAll("\0", "").toWellFormed();

const rowOf = (conversationId: string, seq: number, { name, data }: ConversationEvent, owned = false) => ({
  conversationId,
  seq,
  runId: "runId" in data ? data.runId : null,
  name,
  data: JSON.stringify(data),
  words: owned && name === "message" ? searchable(data.content) : null,
});

/** Conversations' ordered logs. One that is neither watched nor being written takes no memory. */
export class ConversationLogs {
  readonly #channels = new Map<string, Channel>();
  readonly #db: Db;
  readonly #bus: Bus;
  readonly #log: Logger;

  constructor({ db, bus, log }: { db: Db; bus: Bus; log: Logger }) {
    this.#bus = bus;
    this.#db = db;
    this.#log = log;
  }

  /** Everything that reads or moves a log's head takes its turn here. */
  #inOrder<T>(id: string, work: (channel: Channel) => T | Promise<T>): Promise<T> {
    const channel: Channel = this.#channels.get(id) ?? {
      seq: -1,
      tail: Promise.resolve(),
      waiting: 0,
      watchers: new Set(),
    };
    this.#channels.set(id, channel);
    channel.waiting++;
    const result = channel.tail.then(async () => {
      if (channel.seq < 0) {
        const query = this.#db.selectFrom("conversations").select(["seq", "ownerId"]).where("id", "=", id);
        Object.assign(channel, (await query.executeTakeFirst()) ?? { seq: 0 });
      }
      return work(channel);
    });
    const release = (): void => {
      if (--channel.waiting === 0 && channel.watchers.size === 0 && !channel.pending)
        this.#channels.delete(id);
    };
    channel.tail = result.then(release, release);
    return result;
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((err: unknown) => this.#log.error({ err }, "A conversation could not be written"));
  }

  /** Runs `work` in a transaction. The events that it adds reach watchers once that has committed. */
  append<T>(id: string, work: (trx: Db, add: Add) => T | Promise<T>): Promise<T> {
    return this.#inOrder(id, async (channel) => {
      const added: Logged[] = [];
      const { ownerId } = channel;
      let { seq, pending } = channel;
      const result = await this.#db.transaction().execute(async (trx) => {
        const counter = trx.updateTable("conversations").where("id", "=", id);
        if (pending) {
          const { runId, text } = pending;
          // An erased conversation takes its text with it, and must not be kept in memory for it.
          const { numUpdatedRows } = await counter.set({ seq: ++seq }).executeTakeFirst();
          const row = rowOf(id, seq, { name: "token", data: { runId, text } });
          if (numUpdatedRows) await trx.insertInto("conversationEvents").values(row).execute();
          else channel.pending = undefined;
        }
        const value = await work(trx, (event, exposure) => {
          added.push({ id: String(++seq), event, exposure });
          return seq;
        });
        for (const batch of inBatches(added)) {
          const rows = batch.map((logged) => rowOf(id, Number(logged.id), logged.event, Boolean(ownerId)));
          await trx.insertInto("conversationEvents").values(rows).execute();
        }
        if (added.length > 0) await counter.set({ seq }).execute();
        return value;
      });
      clearTimeout(channel.checkpoint);
      channel.seq = seq;
      channel.pending = undefined;
      for (const logged of added) for (const watcher of channel.watchers) watcher(logged);
      if (ownerId && added.some(({ event }) => ["message", "state", "done"].includes(event.name)))
        void this.#bus.publish("conversations", { ownerId });
      return result;
    });
  }

  /** Sends an answer's text at once. It is stored within a second, and before any later event. */
  stream(id: string, runId: string, text: string, exposure: Exposure): void {
    const send = (channel: Channel): void => {
      if (!channel.pending)
        channel.checkpoint = setTimeout(() => this.#inBackground(this.append(id, () => {})), CHECKPOINT_MS);
      channel.pending = { runId, text: (channel.pending?.text ?? "") + text, exposure };
      const logged: Logged = { id: idOf(channel), event: { name: "token", data: { runId, text } }, exposure };
      for (const watcher of channel.watchers) watcher(logged);
    };
    this.#inBackground(this.#inOrder(id, send));
  }

  /** Sends an event that is not stored. */
  announce(id: string, event: ConversationEvent): Promise<void> {
    return this.#inOrder(id, (channel) => {
      for (const watcher of channel.watchers) watcher({ id: idOf(channel), event, exposure: undefined });
    });
  }

  /** Runs `read` while the log stands still. */
  read<T>(id: string, read: (head: Head) => Promise<T>): Promise<T> {
    return this.#inOrder(id, read);
  }

  /** Runs `catchUp` while the log stands still, then gives `watcher` all that follows, until `signal` aborts. */
  watch(
    id: string,
    signal: AbortSignal,
    catchUp: (head: Head) => Promise<void>,
    watcher: (logged: Logged) => void,
  ): Promise<void> {
    return this.#inOrder(id, async (channel) => {
      await catchUp(channel);
      if (signal.aborted) return;
      channel.watchers.add(watcher);
      signal.addEventListener("abort", () => this.#inOrder(id, () => channel.watchers.delete(watcher)));
    });
  }
}
