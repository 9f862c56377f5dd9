import type { Logger } from "pino";
import { CloseCode } from "../../shared/sync.ts";
import type { Bus } from "../platform/bus.ts";
import type { Db } from "../platform/database.ts";
import { appendEntries, compact, loadState } from "./log.ts";
import { Room, type Staged } from "./room.ts";

/** Edits gather for this long, then those of all rooms are committed together. */
const GATHER_MS = 15;
const IDLE_MS = 30_000;
const IDLE_ROOMS = 64;
/** The log is compacted once it outgrows this and half the snapshot, so storage stays linear in the edits. */
const COMPACT_BYTES = 64 * 1024;

interface Slot {
  room: Promise<Room>;
  holders: number;
}

export interface Held {
  room: Room;
  release(): void;
}

/** The open rooms, and the one queue in which their edits are committed before anyone sees them. */
export class Rooms {
  readonly #db: Db;
  readonly #bus: Bus;
  readonly #log: Logger;
  readonly #slots = new Map<string, Slot>();
  /** Rooms that nobody holds, oldest first. */
  readonly #idle = new Map<string, NodeJS.Timeout>();
  readonly #waiting = new Set<Room>();
  readonly #compacting = new Map<string, Promise<void>>();
  /** Rooms whose memory no longer matches the disk. */
  readonly #discarded = new WeakSet<Room>();
  #timer: NodeJS.Timeout | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(services: { db: Db; bus: Bus; log: Logger }) {
    this.#db = services.db;
    this.#bus = services.bus;
    this.#log = services.log;
  }

  get size(): number {
    return this.#slots.size;
  }

  /** Opens a room and keeps it in memory until released. */
  async hold(id: string): Promise<Held> {
    clearTimeout(this.#idle.get(id));
    this.#idle.delete(id);
    const slot = this.#slots.get(id) ?? {
      room: loadState(this.#db, id).then((loaded) => new Room(id, loaded)),
      holders: 0,
    };
    this.#slots.set(id, slot);
    slot.holders++;
    const room = await slot.room.catch((error: unknown) => {
      if (this.#slots.get(id) === slot) this.#slots.delete(id);
      throw error;
    });
    const rest = (): void => {
      if (--slot.holders > 0 || this.#slots.get(id) !== slot) return;
      this.#idle.set(id, setTimeout(() => this.#evict(id), IDLE_MS).unref());
      const [oldest] = this.#idle.keys();
      if (oldest && this.#idle.size > IDLE_ROOMS) this.#evict(oldest);
    };
    // What a socket sent just before it closed is committed first.
    return { room, release: () => (room.hasWork || room.ahead ? void this.flush().then(rest) : rest()) };
  }

  #evict(id: string): void {
    clearTimeout(this.#idle.get(id));
    this.#idle.delete(id);
    this.#slots.delete(id);
  }

  /** Runs `work` on a room whose memory is exactly what is on disk, and stays so until `work` first awaits. */
  async settled<T>(id: string, work: (room: Room) => T): Promise<T> {
    const { room, release } = await this.hold(id);
    try {
      return room.ahead ? await this.exclusively(id, work) : work(room);
    } finally {
      release();
    }
  }

  /** Runs `work` on a room, after the edits that have arrived are committed and before any others are. */
  exclusively<T>(id: string, work: (room: Room) => T | Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      await this.#commitWaiting();
      const { room, release } = await this.hold(id);
      try {
        return await work(room);
      } finally {
        release();
      }
    });
  }

  /** Has the room's queued work done with the next commit. */
  schedule(room: Room): void {
    if (!room.hasWork) return;
    this.#waiting.add(room);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): Promise<void> {
    return this.#enqueue(() => this.#commitWaiting());
  }

  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #commitWaiting(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const room of this.#waiting) if (this.#discarded.has(room)) this.#discard(room);
    const rooms = [...this.#waiting];
    this.#waiting.clear();
    try {
      const staged: Staged[] = [];
      for (const room of rooms) staged.push(await room.stage(() => loadState(this.#db, room.id)));
      await this.commit(staged);
    } catch (err) {
      this.#log.error({ err }, "Edits could not be saved; their editors will send them again");
      for (const room of rooms) this.#discard(room);
    }
  }

  /** Saves staged changes in one transaction, with whatever `alongside` writes, and only then shows them. */
  async commit(staged: Staged[], alongside?: (trx: Db) => Promise<void>): Promise<void> {
    const entries = staged.flatMap(({ room, change }) =>
      change ? [{ documentId: room.id, ...change.entry }] : [],
    );
    if (entries.length > 0 || alongside) {
      for (const { room } of staged) room.ahead = true;
      try {
        await this.#db.transaction().execute(async (trx) => {
          await appendEntries(trx, entries);
          await alongside?.(trx);
        });
      } catch (error) {
        for (const { room } of staged) this.#discard(room);
        throw error;
      }
    }
    for (const item of staged) item.room.publish(item);
    for (const { room, change } of staged) if (change) this.#compactIfDue(room);
    if (entries.length > 0)
      void this.#bus.publish("edited", { documentIds: entries.map((entry) => entry.documentId) });
  }

  /** Closes a room whose document is about to be deleted. */
  forget(id: string): Promise<void> {
    return this.exclusively(id, (room) => this.#discard(room));
  }

  /** Clients keep what was not acknowledged, and send it to the room that is loaded when they reconnect. */
  #discard(room: Room): void {
    if (!this.#discarded.has(room)) this.#evict(room.id);
    this.#discarded.add(room);
    this.#waiting.delete(room);
    room.ahead = true;
    for (const peer of room.peers) peer.close(CloseCode.tryAgain, "Your edits could not be saved yet.");
  }

  #compactIfDue({ id, loaded }: Room): void {
    if (loaded.tailBytes < Math.max(COMPACT_BYTES, loaded.snapshotBytes / 2) || this.#compacting.has(id))
      return;
    const snapshot = loaded.state.snapshot();
    loaded.snapshotBytes = snapshot.length;
    loaded.tailBytes = 0;
    const done = compact(this.#db, id, loaded.state.seq, snapshot)
      .catch((err: unknown) => this.#log.error({ err }, "A document's log could not be compacted"))
      .finally(() => this.#compacting.delete(id));
    this.#compacting.set(id, done);
  }

  async close(): Promise<void> {
    await this.flush();
    await Promise.all(this.#compacting.values());
  }
}
