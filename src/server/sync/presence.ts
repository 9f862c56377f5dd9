import type { PresenceEntry } from "./messages.ts";

/** Who announced a state: a socket, or an agent's run. */
interface Owner {
  authorId: string;
}

const STATES_PER_OWNER = 8;

/** A room's cursors. They are relayed as they came, gathered into one message for each commit. */
export class Presence {
  readonly #states = new Map<number, { entry: PresenceEntry; owner: Owner }>();
  readonly #changed = new Map<number, PresenceEntry>();

  /** Stock clients send back every state that they receive; those echoes are dropped here. */
  announce(owner: Owner, entry: PresenceEntry): void {
    const known = this.#states.get(entry.client);
    if (known && (known.owner.authorId !== owner.authorId || entry.clock <= known.entry.clock)) return;
    if (!known && (entry.state === "null" || this.#ownedBy(owner).length >= STATES_PER_OWNER)) return;
    // Throws here what would otherwise throw in every other client.
    if (typeof JSON.parse(entry.state) !== "object") throw new Error("An awareness state must be an object.");
    this.#states.set(entry.client, { entry, owner });
    this.#changed.set(entry.client, entry);
  }

  withdraw(owner: Owner): void {
    for (const { client, clock } of this.#ownedBy(owner)) {
      this.#states.delete(client);
      this.#changed.set(client, { client, clock, state: "null" });
    }
  }

  #ownedBy(owner: Owner): PresenceEntry[] {
    return [...this.#states.values()].filter((state) => state.owner === owner).map(({ entry }) => entry);
  }

  all(): PresenceEntry[] {
    return [...this.#states.values()].map(({ entry }) => entry);
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  takeChanges(): PresenceEntry[] {
    const changes = [...this.#changed.values()];
    this.#changed.clear();
    return changes;
  }
}
