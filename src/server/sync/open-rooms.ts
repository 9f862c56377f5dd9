import type { Room } from "./room.ts";

const IDLE_MS = 30_000;
const IDLE_ROOMS = 64;

interface Slot {
  room: Promise<Room>;
  holders: number;
}

export interface Held {
  room: Room;
  release(): void;
}

/** The rooms in memory: those that someone holds, and a few that someone did lately. */
export class OpenRooms {
  readonly #load: (id: string) => Promise<Room>;
  readonly #slots = new Map<string, Slot>();
  /** Rooms that nobody holds, oldest first. */
  readonly #idle = new Map<string, NodeJS.Timeout>();

  constructor(load: (id: string) => Promise<Room>) {
    this.#load = load;
  }

  get size(): number {
    return this.#slots.size;
  }

  get heldIds(): string[] {
    return [...this.#slots.keys()].filter((id) => this.isHeld(id));
  }

  isHeld(id: string): boolean {
    return this.#slots.has(id) && !this.#idle.has(id);
  }

  /** Calls `visit` with the room if it is in memory, or once it is if it is being loaded. */
  ifOpen(id: string, visit: (room: Room) => void): void {
    this.#slots.get(id)?.room.then(visit, () => {});
  }

  async hold(id: string): Promise<Held> {
    clearTimeout(this.#idle.get(id));
    this.#idle.delete(id);
    const slot = this.#slots.get(id) ?? { room: this.#load(id), holders: 0 };
    this.#slots.set(id, slot);
    slot.holders++;
    const room = await slot.room.catch((error: unknown) => {
      if (this.#slots.get(id) === slot) this.#slots.delete(id);
      throw error;
    });
    const release = (): void => {
      if (--slot.holders > 0 || this.#slots.get(id) !== slot) return;
      this.#idle.set(id, setTimeout(() => this.evict(id), IDLE_MS).unref());
      const [oldest] = this.#idle.keys();
      if (oldest && this.#idle.size > IDLE_ROOMS) this.evict(oldest);
    };
    return { room, release };
  }

  evict(id: string): void {
    clearTimeout(this.#idle.get(id));
    this.#idle.delete(id);
    this.#slots.delete(id);
  }

  evictIdle(): void {
    for (const id of this.#idle.keys()) this.evict(id);
  }
}
