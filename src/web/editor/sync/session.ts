import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, writeSyncStep2 } from "y-protocols/sync";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
import { OUTAGES } from "../../../shared/outages.ts";
import { CloseCode, CONTENT, Message, type Presence, presenceOf } from "../../../shared/sync.ts";
import { createStore } from "../../ui/store.ts";
import { copyName } from "../local-copies.ts";
import { applyRemote, type Clash } from "./clashes.ts";
import { Copy } from "./copy.ts";
import { Inbox } from "./inbox.ts";
import { editsOf, isEmpty, Unsaved } from "./unsaved.ts";

/** Why the server will not take this device's edits. The session stays disconnected meanwhile. */
export type Refusal = "noAccess" | "readOnly" | "tooLarge" | "malformed";

export interface Status {
  /** The text is the server's, as of some time. Until then there is nothing to show or edit. */
  loaded: boolean;
  link: "connecting" | "online" | "restarting" | "offline";
  unsaved: boolean;
  keptOnDevice: boolean;
  /** The server's word on this connection; it can be newer than the page's abilities. */
  viewer: boolean;
  refusal?: Refusal;
  /** Why the server cannot save for now, in its own words. It lasts until the edits are saved. */
  outage?: string | undefined;
  /** The session has ended and its copy is gone. */
  discarded: boolean;
}

export interface SessionEvents {
  changed(session: Session): void;
  /** Asks the server whether the page is gone for this member. False when it cannot be reached. */
  isLost(): Promise<boolean>;
}

const RECHECK_MS = 3000;
/** After this many failures y-websocket waits its longest, 2.5 seconds. */
const LONGEST_BACK_OFF = 5;

/** One live document: its Y.Doc, its copy on this device, its socket, and what is saved. */
export class Session {
  readonly #unsaved = new Unsaved();
  readonly doc = new Y.Doc({ gcFilter: this.#unsaved.mayCollect });
  readonly text = this.doc.getText(CONTENT);
  readonly provider: WebsocketProvider;
  readonly inbox = new Inbox((update) => this.#onUpdate(update));
  readonly clashes = createStore<Clash[]>([]);
  readonly status = createStore<Status>({
    loaded: false,
    link: "connecting",
    unsaved: false,
    keptOnDevice: true,
    viewer: false,
    discarded: false,
  });
  /** Resolves once the copy on this device has been read. */
  readonly started: Promise<void>;
  /** Set by the editor, so that its caret can follow text that a repair moves. */
  caret: { get(): number; set(index: number): void } | undefined;
  readonly #copy: Copy;
  readonly #events: SessionEvents;
  readonly #presence: Presence;
  #visits = 0;
  /** The server has asked this socket for its edits, which it does only of someone who may edit. */
  #accepting = false;
  #closed = false;
  #checkedAt = 0;

  constructor(user: { id: string; name: string }, pageId: string, events: SessionEvents) {
    this.#events = events;
    this.#presence = presenceOf({ ...user, kind: "person" });
    this.#copy = new Copy(copyName(user.id, pageId), this.doc);
    const url = `${location.origin.replace(/^http/, "ws")}/sync`;
    this.provider = new WebsocketProvider(url, pageId, this.doc, { connect: false, disableBc: true });
    const handlers = this.provider.messageHandlers;
    handlers[Message.sync] = (encoder, decoder) => this.#onSync(encoder, decoder);
    handlers[Message.auth] = () => this.#onViewer();
    handlers[Message.saved] = (_, decoder) => {
      const token = decoding.readVarUint(decoder);
      this.inbox.add(() => {
        this.#unsaved.answered(token);
        this.#save();
      });
    };
    this.provider.on("connection-close", (event) => this.#onClose(event?.code, event?.reason));
    // Before Yjs collects what the transaction deleted.
    this.doc.on("afterTransaction", (transaction) => {
      const edits = transaction.local && editsOf(transaction);
      if (!edits || isEmpty(edits)) return;
      this.#unsaved.add(edits);
      // The request must follow the update, which is sent after this event.
      queueMicrotask(() => this.#save());
    });
    this.started = this.#start();
  }

  async #start(): Promise<void> {
    this.#unsaved.add(await this.#copy.adoptUnsaved());
    const loaded = await this.#copy.load();
    this.clashes.set(this.#copy.clashes);
    this.reconnect();
    this.#report({ loaded });
  }

  #report(change: Partial<Status> = {}): void {
    if (this.#closed) return;
    const before = this.status.get();
    const next = {
      ...before,
      unsaved: !isEmpty(this.#unsaved.edits),
      keptOnDevice: this.#copy.kept,
      ...change,
    };
    if (!next.unsaved) next.outage = undefined;
    if (JSON.stringify(next) === JSON.stringify(before)) return;
    this.status.set(next);
    this.#events.changed(this);
  }

  #save(): void {
    if (this.#closed) return;
    const { ws, synced } = this.provider;
    const token = this.#accepting && synced ? this.#unsaved.ask() : undefined;
    if (token !== undefined) {
      const request = encoding.createEncoder();
      encoding.writeVarUint(request, Message.saved);
      encoding.writeVarUint(request, token);
      ws?.send(encoding.toUint8Array(request));
    }
    this.#copy.noteUnsaved(this.#unsaved.edits);
    this.#report();
  }

  /** y-websocket's own handler, except that updates pass through clash repair. */
  #onSync(reply: encoding.Encoder, decoder: decoding.Decoder): void {
    const step = decoding.readVarUint(decoder);
    const bytes = decoding.readVarUint8Array(decoder);
    if (step === messageYjsSyncStep1) {
      encoding.writeVarUint(reply, Message.sync);
      writeSyncStep2(reply, this.doc, bytes);
      this.#accepting = true;
      queueMicrotask(() => this.#save());
      return;
    }
    this.inbox.add(bytes);
    if (step === messageYjsSyncStep2) this.inbox.add(() => this.#onSynced());
  }

  #onUpdate(bytes: Uint8Array): void {
    const { clashes, caret } = applyRemote(
      this.text,
      bytes,
      this.provider,
      this.#unsaved.edits,
      this.caret?.get(),
    );
    if (clashes.length > 0) this.#setClashes([...this.clashes.get(), ...clashes]);
    if (caret !== undefined) this.caret?.set(caret);
  }

  #onSynced(): void {
    this.provider.synced = true;
    this.#copy.markWhole();
    this.#report({ loaded: true, link: "online", viewer: !this.#accepting });
    if (this.#accepting) this.#save();
    else this.#onViewer();
  }

  #onViewer(): void {
    if (isEmpty(this.#unsaved.edits)) return;
    this.provider.disconnect();
    this.#report({ viewer: true, refusal: "readOnly" });
  }

  #onClose(code: number | undefined, reason: string | undefined): void {
    this.#accepting = false;
    this.#unsaved.abandon();
    // The next connection brings these updates again.
    this.inbox.clear();
    // A browser does not tell why a handshake was refused, so a failed one is looked into as well.
    const suspect = !this.provider.wsconnected && Date.now() - this.#checkedAt > RECHECK_MS;
    if (code && (suspect || code === CloseCode.noAccess || code === CloseCode.roleChanged))
      void this.#recheck(code);
    const brief =
      code === CloseCode.restarting || code === CloseCode.tryAgain || code === CloseCode.roleChanged;
    const refusal =
      code === CloseCode.tooLarge ? "tooLarge" : code === CloseCode.malformed ? "malformed" : undefined;
    const outage = Object.values(OUTAGES).find((message) => message === reason);
    // A server that can read but not save lets every try sync, which would start the back-off afresh.
    if (outage) this.provider.wsUnsuccessfulReconnects = LONGEST_BACK_OFF;
    this.#report({
      link: brief ? "restarting" : "offline",
      ...(refusal && { refusal }),
      ...(outage && { outage }),
    });
  }

  /** An ended sign-in closes the socket too, and that must not cost anyone their copy. */
  async #recheck(code: number): Promise<void> {
    this.#checkedAt = Date.now();
    if (await this.#events.isLost()) await this.lose();
    else if (code === CloseCode.noAccess) setTimeout(() => this.reconnect(), RECHECK_MS);
  }

  #setClashes(clashes: Clash[]): void {
    this.#copy.clashes = clashes;
    this.clashes.set(clashes);
  }

  /** Shows the member to others in the document, until the result is called. Holding a session does not. */
  visit(): () => void {
    const { awareness } = this.provider;
    if (this.#visits++ === 0) awareness.setLocalStateField("user", this.#presence);
    return () => {
      if (--this.#visits === 0) awareness.setLocalStateField("user", null);
    };
  }

  dismiss(clash: Clash): void {
    this.#setClashes(this.clashes.get().filter(({ id }) => id !== clash.id));
  }

  reconnect(): void {
    if (this.#closed) return;
    this.#report({ refusal: undefined });
    this.provider.connect();
  }

  /** The page is gone or closed to this member. */
  async lose(): Promise<void> {
    await this.started;
    this.provider.disconnect();
    this.#report({ refusal: "noAccess" });
    if (isEmpty(this.#unsaved.edits)) await this.discard();
  }

  /** Ends the session and drops the copy, with any unsaved edits. */
  async discard(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.provider.destroy();
    await this.#copy.drop();
    this.status.set({ ...this.status.get(), unsaved: false, discarded: true });
    this.#events.changed(this);
  }

  close(): void {
    this.#closed = true;
    this.provider.destroy();
    this.provider.awareness.destroy();
    void this.#copy.close();
  }
}
