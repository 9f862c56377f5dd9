import type { Cursor } from "../platform/bus.ts";
import type { PresenceEntry } from "./messages.ts";

/** Who announced a state: a socket, an agent's run, or another node at `relayedAt`. */
interface Owner {
  authorId: string;
  relayedAt?: number;
}

interface State {
  entry: PresenceEntry;
  owner: Owner;
}

const STATES_PER_OWNER = 8;
/** Clients renew their state twice in this time, and forget any that is older. So a dead node's cursors go. */
const OUTDATED_MS = 30_000;

const ownOf = (states: Iterable<State>): Cursor[] =>
  [...states].flatMap(({ entry, owner }) => (owner.relayedAt ? [] : { authorId: owner.authorId, ...entry }));

/** A room's cursors. They are relayed as they came, gathered into one message for each commit. */
export class Presence {
  readonly #states = new Map<number, State>();
  readonly #changed = new Map<number, State>();

  /** Stock clients send back every state that they receive; those echoes are dropped here. */
  announce(owner: Owner, entry: PresenceEntry): void {
    const known = this.#states.get(entry.client);
    if (known && (known.owner.authorId !== owner.authorId || entry.clock <= known.entry.clock)) return;
    if (!known && (entry.state === "null" || this.#ownedBy(owner).length >= STATES_PER_OWNER)) return;
    // Throws here what would otherwise throw in every other client.
    if (typeof JSON.parse(entry.state) !== "object") throw new Error("An awareness state must be an object.");
    this.#set({ entry, owner });
  }

  /** Takes a state that another node has checked. A withdrawal repeats the clock of the state that it ends. */
  relay({ authorId, ...entry }: Cursor): void {
    const known = this.#states.get(entry.client);
    const isWithdrawal = entry.state === "null";
    const newest = (known?.entry.clock ?? -1) - Number(isWithdrawal && Boolean(known?.owner.relayedAt));
    if (known ? known.owner.authorId !== authorId || entry.clock <= newest : isWithdrawal) return;
    this.#set({ entry, owner: { authorId, relayedAt: Date.now() } });
    if (isWithdrawal) this.#states.delete(entry.client);
  }

  #set(state: State): void {
    this.#states.set(state.entry.client, state);
    this.#changed.set(state.entry.client, state);
  }

  withdraw(owner: Owner): void {
    for (const { client, clock } of this.#ownedBy(owner)) {
      this.#states.delete(client);
      this.#changed.set(client, { entry: { client, clock, state: "null" }, owner });
    }
  }

  #ownedBy(owner: Owner): PresenceEntry[] {
    return [...this.#states.values()].filter((state) => state.owner === owner).map(({ entry }) => entry);
  }

  all(): PresenceEntry[] {
    for (const [client, { owner }] of this.#states)
      if (owner.relayedAt && Date.now() - owner.relayedAt > OUTDATED_MS) this.#states.delete(client);
    return [...this.#states.values()].map(({ entry }) => entry);
  }

  /** Those announced on this node. */
  own(): Cursor[] {
    return ownOf(this.#states.values());
  }

  ownChanges(): Cursor[] {
    return ownOf(this.#changed.values());
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  takeChanges(): PresenceEntry[] {
    const changes = [...this.#changed.values()].map(({ entry }) => entry);
    this.#changed.clear();
    return changes;
  }
}
