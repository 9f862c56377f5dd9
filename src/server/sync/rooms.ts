import type { Logger } from "pino";
import { OUTAGES } from "../../shared/outages.ts";
import { CloseCode } from "../../shared/sync.ts";
import type { Bus } from "../platform/bus.ts";
import type { Db } from "../platform/database.ts";
import { outageOf } from "../platform/outages.ts";
import { exchangeEntries } from "./elsewhere.ts";
import { followOtherNodes } from "./follow.ts";
import { appendEntries, compact, loadState } from "./log.ts";
import { type Held, OpenRooms } from "./open-rooms.ts";
import { Room } from "./room.ts";

type Last<T> = (trx: Db, result: T) => Promise<void>;

/** Edits gather for this long, then those of all rooms are committed together. */
const GATHER_MS = 15;
/** The log is compacted once it outgrows this and half the snapshot, so storage stays linear in the edits. */
const COMPACT_BYTES = 64 * 1024;

const entriesOf = (rooms: Room[]): Parameters<typeof appendEntries>[1] =>
  rooms.flatMap(({ id, entry }) => (entry ? { documentId: id, ...entry } : []));

/** The one queue in which rooms' edits are committed before anyone sees them. */
export class Rooms {
  readonly #db: Db;
  readonly #bus: Bus;
  readonly #log: Logger;
  readonly #open = new OpenRooms((id) => this.#load(id));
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
    followOtherNodes(this.#bus, this.#open, this);
  }

  get size(): number {
    return this.#open.size;
  }

  async #load(id: string): Promise<Room> {
    this.#bus.tellOthers("cursors", { rooms: [{ id, cursors: [], asks: true }] });
    return new Room(id, await loadState(this.#db, id));
  }

  /** Opens a room with all that any node has committed so far, and keeps it in memory until released. */
  async hold(id: string): Promise<Held> {
    const { room, release } = await this.#open.hold(id);
    await this.#catchUp(this.#db, [room]).catch((error: unknown) => {
      release();
      throw error;
    });
    this.schedule(room);
    // What a socket sent just before it closed is committed first.
    return { room, release: () => (room.isBusy ? void this.flush().then(release) : release()) };
  }

  /** Reads what other nodes have added. A room that is in the middle of a commit does so with its next. */
  async #catchUp(db: Db, rooms: Room[], { lock = false } = {}): Promise<void> {
    if (!this.#bus.isShared || rooms.length === 0) return;
    const found = await exchangeEntries(
      db,
      rooms.map(({ id, savedSeq }) => ({ id, seq: savedSeq, lock })),
    );
    for (const room of rooms) {
      const entries = found.get(room.id);
      if (entries && room.ahead) room.isBehind = true;
      else if (entries) room.absorb(entries);
    }
  }

  /** Runs `work` on a room whose memory is exactly what is on disk, and stays so until `work` first awaits. */
  async settled<T>(id: string, work: (room: Room) => T): Promise<T> {
    const { room, release } = await this.hold(id);
    try {
      return room.ahead ? await this.#exclusively(id, work) : work(room);
    } finally {
      release();
    }
  }

  /**
   * Runs `work` in a transaction, on a room that nobody on any node can change meanwhile. What it does through
   * `room.edit` is saved with whatever else it writes. `last` ends the transaction, once the edit is stored.
   */
  write<T>(id: string, work: (room: Room, trx: Db) => Promise<T>, last?: Last<T>): Promise<T> {
    return this.#exclusively(id, async (room) => {
      try {
        const result = await this.#db.transaction().execute(async (trx) => {
          await this.#catchUp(trx, [room], { lock: true });
          const value = await work(room, trx);
          await appendEntries(trx, entriesOf([room]));
          await last?.(trx, value);
          return value;
        });
        this.#publish([room]);
        return result;
      } catch (error) {
        if (room.ahead) this.#discard(room, error);
        else this.schedule(room);
        throw error;
      }
    });
  }

  /** Runs `work` on a room, after the edits that have arrived are committed and before any others are. */
  #exclusively<T>(id: string, work: (room: Room) => T | Promise<T>): Promise<T> {
    return this.#enqueue(async () => {
      await this.#commitWaiting();
      const { room, release } = await this.#open.hold(id);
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
    const edited = rooms.filter((room) => room.take());
    try {
      // Otherwise a client could be credited with what others typed on another node.
      await this.#catchUp(
        this.#db,
        edited.filter((room) => room.isCatchingUp),
      );
      for (const room of edited) await room.stage(() => loadState(this.#db, room.id, room.savedSeq));
      await this.#save(rooms);
      this.#publish(rooms);
    } catch (err) {
      this.#log.error({ err }, "Edits could not be saved; their editors will send them again");
      for (const room of rooms) this.#discard(room, err);
    }
  }

  /** Saves what has been typed in all these rooms in one transaction, and takes in what other nodes have. */
  async #save(rooms: Room[]): Promise<void> {
    const due = rooms.filter((room) => room.entry || room.isBehind);
    if (due.length === 0) return;
    if (!this.#bus.isShared)
      return this.#db.transaction().execute((trx) => appendEntries(trx, entriesOf(due)));
    for (const room of due) room.isBehind = false;
    const known = due.map(({ id, savedSeq, entry }) => ({ id, seq: savedSeq, typed: entry?.edits }));
    const found = await exchangeEntries(this.#db, known);
    for (const room of due) room.absorb(found.get(room.id) ?? []);
  }

  #publish(rooms: Room[]): void {
    const changed = rooms.filter(({ entry }) => entry);
    const moved = (this.#bus.isShared ? rooms : [])
      .map(({ id, presence }) => ({ id, cursors: presence.ownChanges() }))
      .filter(({ cursors }) => cursors.length > 0);
    for (const room of rooms) room.publish();
    for (const room of changed) this.#compactIfDue(room);
    if (changed.length > 0) void this.#bus.publish("edited", { documentIds: changed.map(({ id }) => id) });
    if (moved.length > 0) this.#bus.tellOthers("cursors", { rooms: moved });
  }

  /** Closes a room whose document is about to be deleted, on every node. */
  forget(id: string): Promise<void> {
    this.#bus.tellOthers("forgotten", { documentId: id });
    return this.forgetHere(id);
  }

  forgetHere(id: string): Promise<void> {
    return this.#exclusively(id, (room) => this.#discard(room));
  }

  /** Clients keep what was not acknowledged, and send it to the room that is loaded when they reconnect. */
  #discard(room: Room, cause?: unknown): void {
    if (!this.#discarded.has(room)) this.#open.evict(room.id);
    this.#discarded.add(room);
    this.#waiting.delete(room);
    room.ahead = true;
    const outage = outageOf(cause);
    const reason = outage ? OUTAGES[outage] : "Your edits could not be saved yet.";
    for (const peer of room.peers) peer.close(CloseCode.tryAgain, reason);
  }

  #compactIfDue({ id, loaded }: Room): void {
    const due = Math.max(COMPACT_BYTES, loaded.snapshotBytes / 2);
    if (loaded.tailBytes < due || this.#compacting.has(id)) return;
    const state = loaded.state.snapshot();
    loaded.snapshotBytes = state.length;
    loaded.tailBytes = 0;
    const done = compact(this.#db, id, { lastSeq: loaded.state.seq, state, minBytes: due / 2 })
      .catch((err: unknown) => this.#log.error({ err }, "A document's log could not be compacted"))
      .finally(() => this.#compacting.delete(id));
    this.#compacting.set(id, done);
  }

  async close(): Promise<void> {
    await this.flush();
    await Promise.all(this.#compacting.values());
  }
}
