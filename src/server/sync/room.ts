import * as Y from "yjs";
import { LIMITS } from "../../shared/limits.ts";
import { CloseCode, CONTENT } from "../../shared/sync.ts";
import { checkAdditions } from "./fields.ts";
import { type Entry, encodeEdits, type Loaded, replay } from "./log.ts";
import {
  catchUpMessage,
  type Incoming,
  presenceMessage,
  readOnlyMessage,
  requestMessage,
  savedMessage,
  updateMessage,
} from "./messages.ts";
import { frames, type Peer } from "./peer.ts";
import { Presence } from "./presence.ts";
import type { DocumentState, Edit } from "./state.ts";

interface Queued {
  peer: Peer;
  message: Incoming;
}

/** A peer is not read from while this much of its input waits; each message counts for some overhead too. */
const QUEUE_BYTES = 1024 * 1024;
const MESSAGE_OVERHEAD = 256;

class TooLarge extends Error {}

/** One open document and the sockets on it. `Rooms` decides when it commits. */
export class Room {
  readonly id: string;
  readonly peers = new Set<Peer>();
  readonly presence = new Presence();
  loaded: Loaded;
  /** True while memory holds edits that the disk does not. */
  ahead = false;
  /** Another node has said that the log has grown. */
  isBehind = false;
  #queue: Queued[] = [];
  /** What the commit in progress is for, and the entry that it must save. */
  #taken: Queued[] = [];
  #entry: Entry | undefined;
  /** Peers whose edits depended on others that the server lacks. */
  #lacking = new Set<Peer>();
  /** Updates that are in memory, and that peers get with the next `publish`. */
  #unsent: Uint8Array[] = [];

  constructor(id: string, loaded: Loaded) {
    this.id = id;
    this.loaded = loaded;
  }

  get state(): DocumentState {
    return this.loaded.state;
  }

  get hasWork(): boolean {
    return this.#queue.length > 0 || this.presence.hasChanges || this.isBehind || this.#unsent.length > 0;
  }

  /** Whether forgetting the room now could lose something. */
  get isBusy(): boolean {
    return this.hasWork || this.ahead || this.#taken.length > 0;
  }

  join(peer: Peer): void {
    this.peers.add(peer);
    if (peer.canEdit) this.#requestCatchUp(peer);
    this.receive(peer, { type: "queryPresence" });
  }

  leave(peer: Peer): void {
    this.peers.delete(peer);
    this.presence.withdraw(peer);
  }

  receive(peer: Peer, message: Incoming): void {
    if (message.type === "presence") {
      for (const entry of message.entries) this.presence.announce(peer, entry);
    } else if (message.type === "queryPresence") {
      const entries = this.presence.all();
      if (entries.length > 0) peer.send(frames(presenceMessage(entries)));
    } else if (message.type === "request" && !this.ahead) {
      peer.send(frames(catchUpMessage(this.state.doc, message.stateVector)));
    } else if (message.type === "edit" && !peer.canEdit) {
      peer.send(frames(readOnlyMessage()));
    } else if (message.type === "edit" && message.structured && !peer.writable) {
      peer.close(CloseCode.malformed, `An update may only change the plain text of "${CONTENT}".`);
    } else {
      this.#queue.push({ peer, message });
      peer.queuedBytes += MESSAGE_OVERHEAD + (message.type === "edit" ? message.update.length : 0);
      if (peer.queuedBytes > QUEUE_BYTES) peer.socket.pause();
    }
  }

  #requestCatchUp(peer: Peer): void {
    peer.awaitingCatchUp = true;
    peer.send(frames(requestMessage(this.state.doc)));
  }

  /** The last entry that is on disk as well as in memory. */
  get savedSeq(): number {
    return this.state.seq - Number(this.#entry !== undefined);
  }

  /** Applies the entries that follow `savedSeq`. If the room has an entry of its own, it is now among them. */
  absorb(entries: Entry[]): void {
    this.state.seq = this.savedSeq;
    const update = this.state.updateFrom(() => replay(this.loaded, entries));
    if (update) this.#unsent.push(update);
  }

  /** Whether a client is sending all that it has, which may include what it has seen on another node. */
  get isCatchingUp(): boolean {
    return this.#taken.some(({ message }) => message.type === "edit" && message.catchUp);
  }

  /** Takes what has arrived for the next commit, and says whether any of it is an edit. */
  take(): boolean {
    this.#taken = this.#queue;
    this.#queue = [];
    for (const { peer } of this.#taken) {
      if (peer.queuedBytes > QUEUE_BYTES) peer.socket.resume();
      peer.queuedBytes = 0;
    }
    return this.#taken.some(({ message }) => message.type === "edit");
  }

  /**
   * Applies the edits taken, as one transaction. An edit that fails may have left memory half changed,
   * so its sender is closed, the state is loaded again, and everyone else's edits are applied afresh.
   */
  async stage(reload: () => Promise<Loaded>): Promise<void> {
    this.ahead = true;
    for (let singly = false; ; singly = true) {
      const blame: { peer?: Peer } = {};
      try {
        return this.#apply(singly, blame);
      } catch (error) {
        const { peer } = blame;
        if (!peer && singly) throw error;
        if (error instanceof TooLarge) peer?.close(CloseCode.tooLarge, "The document would be too long.");
        else peer?.close(CloseCode.malformed, "That update cannot be applied.");
        this.#taken = this.#taken.filter((queued) => queued.peer !== peer);
        this.loaded = await reload();
      }
    }
  }

  /** `singly` gives each edit its own transaction, which names the culprit when one fails only as it ends. */
  #apply(singly: boolean, blame: { peer?: Peer }): void {
    const { state } = this;
    const edits: Edit[] = [];
    const lacking = new Set<Peer>();
    let untidyAuthorId: string | undefined;
    const applyAll = (): void => {
      for (const { peer, message } of this.#taken) {
        if (message.type !== "edit") continue;
        blame.peer = peer;
        const edit = { authorId: peer.authorId, update: message.update };
        const { writable } = peer;
        const clocks =
          writable && message.clients.map((client) => [client, Y.getState(state.doc.store, client)] as const);
        const sizeBefore = state.size;
        const { changed, complete } = state.apply(edit, message.clients);
        if (writable)
          for (const [client, from] of clocks ?? []) checkAdditions(state.doc, client, from, writable);
        // Two nodes together can take it past the limit, and it must then be possible to shorten it.
        if (state.size > Math.max(LIMITS.documentChars, sizeBefore)) throw new TooLarge();
        // What even a catch-up leaves hanging, its sender cannot show either.
        if (!complete && !message.catchUp) lacking.add(peer);
        if (changed) edits.push(edit);
        if (message.untidy) untidyAuthorId = peer.authorId;
      }
      blame.peer = undefined;
    };
    const update = state.updateFrom(() => {
      if (singly) applyAll();
      else state.doc.transact(applyAll);
      const tidied = untidyAuthorId && state.tidy(untidyAuthorId);
      if (tidied) edits.push(tidied);
    });
    this.#lacking = lacking;
    if (update && edits.length > 0) this.#record("typing", edits, update);
  }

  /** Makes an edit of the server's own, inside `Rooms.write`. */
  edit(kind: Entry["kind"], make: () => Edit | undefined): void {
    this.ahead = true;
    const edit = make();
    if (edit) this.#record(kind, [edit], edit.update);
  }

  #record(kind: Entry["kind"], edits: Edit[], update: Uint8Array): void {
    this.#entry = { seq: ++this.state.seq, at: Date.now(), kind, edits: encodeEdits(edits) };
    this.loaded.tailBytes += this.#entry.edits.length;
    this.#unsent.push(update);
  }

  /** What must be on disk before `publish`. */
  get entry(): Entry | undefined {
    return this.#entry;
  }

  /** Shows everyone what is now on disk, with one write to each socket, and answers what was asked. */
  publish(): void {
    this.ahead = false;
    this.#entry = undefined;
    for (const { peer, message } of this.#taken.splice(0)) {
      if (message.type === "edit" && message.catchUp) peer.awaitingCatchUp = false;
      if (message.type === "saved") peer.savedToken = message.token;
      if (message.type === "request") this.receive(peer, message);
    }
    for (const peer of this.#lacking) if (!peer.awaitingCatchUp) this.#requestCatchUp(peer);
    this.#lacking.clear();
    const messages = this.#unsent.splice(0).map(updateMessage);
    if (this.presence.hasChanges) messages.push(presenceMessage(this.presence.takeChanges()));
    const framed = frames(...messages);
    for (const peer of this.peers) {
      if (peer.savedToken !== undefined && !peer.awaitingCatchUp) {
        peer.send(frames(...messages, savedMessage(peer.savedToken)));
        peer.savedToken = undefined;
      } else if (framed.length > 0) peer.send(framed);
    }
  }
}
