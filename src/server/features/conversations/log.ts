import type { ConversationEvent } from "../../../shared/conversations.ts";
import type { Topics } from "../../platform/bus.ts";
import { type Db, inBatches, lock } from "../../platform/database.ts";
import type { Services } from "../services.ts";
import { Channel, type Head, type Logged, type Pending } from "./channel.ts";
import type { Exposure } from "./exposure.ts";
import { storedEvents, storeEvents } from "./stored-events.ts";

const CHECKPOINT_MS = 1000;

/** Adds an event to the transaction, and gives its number. */
export type Add = (event: ConversationEvent, exposure?: Exposure) => number;

/** What other nodes are told of without its being stored. */
type News = { pending: Pending } | { event: ConversationEvent };

interface Slot {
  channel: Channel;
  tail: Promise<unknown>;
  waiting: number;
  /** Set while the provisional text is this node's to store. */
  checkpoint?: NodeJS.Timeout | undefined;
}

type Base = Pick<Services, "db" | "bus" | "log" | "node">;

/** Conversations' ordered logs. One that is neither watched nor being written takes no memory. */
export class ConversationLogs {
  readonly #slots = new Map<string, Slot>();
  readonly #base: Base;

  constructor(base: Base) {
    this.#base = base;
    base.bus.subscribe("appended", ({ conversationId, seq }) => this.#follow(conversationId, seq));
    base.bus.subscribe("provisional", (message) => this.#hear(message));
    base.bus.onMissed(["appended"], () => this.#followAll());
  }

  /** Everything that reads or moves a log's head takes its turn here. */
  #inOrder<T>(id: string, work: (channel: Channel, slot: Slot) => T | Promise<T>): Promise<T> {
    const slot = this.#slots.get(id) ?? { channel: new Channel(), tail: Promise.resolve(), waiting: 0 };
    this.#slots.set(id, slot);
    slot.waiting++;
    const result = slot.tail.then(() => work(slot.channel, slot));
    const release = (): void => {
      // Once stored, or ended by another node, the text needs no checkpoint.
      if (!slot.channel.pending) {
        clearTimeout(slot.checkpoint);
        slot.checkpoint = undefined;
      }
      if (--slot.waiting === 0 && slot.channel.watchers.size === 0 && !slot.checkpoint)
        this.#slots.delete(id);
    };
    slot.tail = result.then(release, release);
    return result;
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((err: unknown) => this.#base.log.error({ err }, "A conversation could not be written"));
  }

  /** Brings a channel to the log's end, showing what other nodes have added. */
  async #advance(db: Db, id: string, channel: Channel): Promise<void> {
    const query = db.selectFrom("conversations").select(["seq", "ownerId"]).where("id", "=", id);
    const { seq, ownerId } = (await query.executeTakeFirst()) ?? { seq: 0, ownerId: null };
    channel.ownerId = ownerId;
    if (seq <= channel.seq || (channel.watchers.size === 0 && !channel.pending)) return channel.skipTo(seq);
    for (const logged of await storedEvents(db, id, { after: channel.seq, upTo: seq }))
      channel.showStored(logged);
    channel.seq = seq;
  }

  /** Catches up with another node that has got to `seq`, if anyone here cares, and `then` goes on. */
  async #follow(id: string, seq: number, then?: (channel: Channel, slot: Slot) => void): Promise<void> {
    if (!this.#slots.has(id)) return;
    await this.#inOrder(id, async (channel, slot) => {
      if (seq > channel.seq) await this.#advance(this.#base.db, id, channel);
      then?.(channel, slot);
    });
  }

  async #followAll(): Promise<void> {
    for (const ids of inBatches([...this.#slots.keys()])) {
      const heads = this.#base.db.selectFrom("conversations").select(["id", "seq"]).where("id", "in", ids);
      await Promise.all((await heads.execute()).map(({ id, seq }) => this.#follow(id, seq)));
    }
  }

  #tell(conversationId: string, { seq }: Channel, news: News): void {
    this.#base.bus.tellOthers("provisional", { conversationId, seq, news });
  }

  #hear({ conversationId, seq, ...message }: Topics["provisional"]): Promise<void> {
    const news = message.news as News;
    return this.#follow(conversationId, seq, (channel, { checkpoint }) => {
      if ("event" in news) channel.show(news.event);
      else if (!checkpoint) channel.showPending(news.pending, seq);
    });
  }

  /** Runs `work` in a transaction. The events that it adds reach watchers once that has committed. */
  append<T>(id: string, work: (trx: Db, add: Add) => T | Promise<T>): Promise<T> {
    const { db, bus, node } = this.#base;
    return this.#inOrder(id, async (channel, slot) => {
      const added: Logged[] = [];
      const add: Add = (event, exposure) => {
        const seq = channel.seq + added.length + 1;
        added.push({ id: String(seq), event, exposure });
        return seq;
      };
      const result = await db.transaction().execute(async (trx) => {
        await lock(trx, `conversation ${id}`);
        await this.#advance(trx, id, channel);
        if (slot.checkpoint && channel.pending) {
          const { runId, text, exposure } = channel.pending;
          const run = trx.selectFrom("runs").select("id").where("id", "=", runId);
          // A run that was erased, or that another node has ended, takes its text with it.
          if (await run.where("holder", "=", node.id).executeTakeFirst()) {
            add({ name: "token", data: { runId, text } }, exposure);
            await storeEvents(trx, id, added, false);
          } else channel.pending = undefined;
        }
        const stored = added.length;
        const value = await work(trx, add);
        await storeEvents(trx, id, added.slice(stored), channel.ownerId !== null);
        return value;
      });
      for (const logged of added) channel.showStored(logged);
      const { seq, ownerId } = channel;
      if (added.length > 0) bus.tellOthers("appended", { conversationId: id, seq });
      if (ownerId && added.some(({ event }) => ["message", "state", "done"].includes(event.name)))
        void bus.publish("conversations", { ownerId });
      return result;
    });
  }

  /** Sends an answer's text at once. It is stored within a second, and before any later event of its run. */
  stream(id: string, runId: string, text: string, exposure: Exposure): void {
    const send = async (channel: Channel, slot: Slot): Promise<void> => {
      if (channel.seq < 0) await this.#advance(this.#base.db, id, channel);
      slot.checkpoint ??= setTimeout(() => this.#inBackground(this.append(id, () => {})), CHECKPOINT_MS);
      const before = channel.pending?.runId === runId ? channel.pending.text : "";
      const pending = { runId, text: before + text, exposure };
      channel.showPending(pending);
      this.#tell(id, channel, { pending });
    };
    this.#inBackground(this.#inOrder(id, send));
  }

  /** Sends an event that is not stored. */
  announce(id: string, event: ConversationEvent): Promise<void> {
    return this.#atEnd(id, (channel) => {
      channel.show(event);
      this.#tell(id, channel, { event });
    });
  }

  #atEnd<T>(id: string, work: (channel: Channel) => T | Promise<T>): Promise<T> {
    return this.#inOrder(id, async (channel) => {
      await this.#advance(this.#base.db, id, channel);
      return work(channel);
    });
  }

  /** Runs `read` while the head stands still. Other nodes may add to the log beyond it. */
  read<T>(id: string, read: (head: Head) => Promise<T>): Promise<T> {
    return this.#atEnd(id, read);
  }

  /** Runs `catchUp` as `read` does, then gives `watcher` all that follows the head, until `signal` aborts. */
  watch(
    id: string,
    signal: AbortSignal,
    catchUp: (head: Head) => Promise<void>,
    watcher: (logged: Logged) => void,
  ): Promise<void> {
    return this.#atEnd(id, async (channel) => {
      await catchUp(channel);
      if (signal.aborted) return;
      channel.watchers.add(watcher);
      signal.addEventListener("abort", () => this.#inOrder(id, () => channel.watchers.delete(watcher)));
    });
  }
}
