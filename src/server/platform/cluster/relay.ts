import type { Bus, Relay, Topic, Topics } from "../bus.ts";
import type { Mailbox } from "./mailbox.ts";
import { BEAT_MS, type NodeRow } from "./membership.ts";

/** How many messages a node has sent on each topic. */
type Counts = Partial<Record<Topic, number>>;

interface Letter {
  from: string;
  /** Each with its number within its topic. */
  messages?: [Topic, number, Topics[Topic]][];
  /** Asks for a letter that `confirms` this, once the messages have been acted on. */
  confirm?: number;
  confirms?: number;
}

/** Without a confirmation, this is long enough for the other node to find in the database that it missed something. */
const CONFIRM_MS = 3 * BEAT_MS;

const REPAIRED: Topic[] = [
  "access",
  "tree",
  "files",
  "conversations",
  "study",
  "edited",
  "forgotten",
  "appended",
];

/**
 * Carries a bus's messages between nodes. Delivery is not certain, so messages are numbered, and each node
 * also writes its counts into its lease: a gap in either tells a node what it must read from the database.
 */
export class NodeRelay implements Relay {
  readonly #id: string;
  readonly #bus: Bus;
  readonly #post: Mailbox["post"];
  readonly #sent: Counts = {};
  readonly #peers = new Map<string, { heard: Counts; heardAt: number }>();
  readonly #unconfirmed = new Map<number, (peerId: string) => void>();
  #outbox: NonNullable<Letter["messages"]> = [];
  #confirmations = 0;

  constructor(id: string, bus: Bus, post: Mailbox["post"]) {
    this.#id = id;
    this.#bus = bus;
    this.#post = post;
  }

  get sent(): string {
    return JSON.stringify(this.#sent);
  }

  get peers(): number {
    return this.#peers.size;
  }

  send(topic: Topic, message: object, confirmed: boolean): Promise<void> | undefined {
    this.#sent[topic] = (this.#sent[topic] ?? 0) + 1;
    // What one turn of the event loop sends goes as one letter.
    if (this.#outbox.push([topic, this.#sent[topic], message]) === 1) setImmediate(() => this.flush());
    if (!confirmed || this.#peers.size === 0) return undefined;
    const confirm = ++this.#confirmations;
    const waiting = new Set(this.#peers.keys());
    this.flush(confirm);
    return new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, CONFIRM_MS);
      this.#unconfirmed.set(confirm, (peerId) => {
        if (!waiting.delete(peerId) || waiting.size > 0) return;
        clearTimeout(timer);
        resolve();
      });
    }).finally(() => this.#unconfirmed.delete(confirm));
  }

  flush(confirm?: number): void {
    const messages = this.#outbox;
    this.#outbox = [];
    if (messages.length > 0) this.#write(this.#peers.keys(), { messages, confirm });
  }

  #write(to: Iterable<string>, letter: Omit<Letter, "from">): void {
    const text = JSON.stringify({ from: this.#id, ...letter });
    for (const peerId of to) this.#post(peerId, text);
  }

  async receive(text: string): Promise<void> {
    const { from, messages = [], confirm, confirms }: Letter = JSON.parse(text);
    const peer = this.#peers.get(from) ?? { heard: {}, heardAt: 0 };
    peer.heardAt = performance.now();
    this.#peers.set(from, peer);
    if (confirms) this.#unconfirmed.get(confirms)?.(from);
    const acting = messages.flatMap(([topic, number, message]) => {
      const repair = this.#account(peer.heard, { [topic]: number - 1 });
      peer.heard[topic] = Math.max(peer.heard[topic] ?? 0, number);
      return [repair, this.#bus.deliver(topic, message, "elsewhere")];
    });
    if (!confirm) return;
    await Promise.all(acting);
    this.#write([from], { confirms: confirm });
  }

  /** Takes in the other nodes as the database had them at `readAt`, on `performance.now`'s clock. */
  meet(rows: NodeRow[], readAt: number): void {
    for (const { id, sent } of rows) {
      const peer = this.#peers.get(id) ?? { heard: {}, heardAt: 0 };
      if (!this.#peers.has(id)) this.#write([id], {});
      this.#peers.set(id, peer);
      void this.#account(peer.heard, JSON.parse(sent));
    }
    for (const [id, { heardAt }] of this.#peers) {
      if (heardAt >= readAt || rows.some((row) => row.id === id)) continue;
      this.#peers.delete(id);
      for (const confirmed of this.#unconfirmed.values()) confirmed(id);
      // It may have died between a commit and its message.
      void this.#repair(REPAIRED);
    }
  }

  #account(heard: Counts, sent: Counts): Promise<unknown> | undefined {
    const topics = REPAIRED.filter((topic) => (sent[topic] ?? 0) > (heard[topic] ?? 0));
    for (const topic of topics) heard[topic] = sent[topic];
    return topics.length > 0 ? this.#repair(topics) : undefined;
  }

  #repair(topics: Topic[]): Promise<unknown> {
    return Promise.all([
      topics.includes("access") && this.#bus.deliver("access", {}, "elsewhere"),
      this.#bus.deliver("missed", { topics }, "elsewhere"),
    ]);
  }

  /** A repair that was due while the database was out of reach has failed. */
  repairAll(): void {
    void this.#repair(REPAIRED);
  }
}
