import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, writeSyncStep2 } from "y-protocols/sync";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
import type { Participant } from "../../../shared/studies/participant.ts";
import { PARTICIPANT_SOCKET } from "../../../shared/studies/participation.ts";
import { CloseCode, Message, presenceOf } from "../../../shared/sync.ts";
import { Inbox } from "../../editor/sync/inbox.ts";
import { createStore } from "../../ui/store.ts";

const PAUSE_MS = 300;

/** A participant's connection to a workspace, which knows what is saved. It leaves no copy on their device. */
export class WorkspaceLink {
  readonly doc = new Y.Doc();
  readonly provider: WebsocketProvider;
  readonly inbox = new Inbox((update) => Y.applyUpdate(this.doc, update, this.provider));
  readonly status = createStore<"loading" | "saved" | "saving" | "offline" | "refused">("loading");
  readonly #onSaved: () => void;
  readonly #waiting: (() => void)[] = [];
  /** How many edits were made here, and how many of them are on the server's disk. */
  #made = 0;
  #saved = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `onSaved` hears of each save, which follows a pause in typing. */
  constructor({ token, view }: Participant, documentId: string, onSaved: () => void) {
    this.#onSaved = onSaved;
    const protocols = [PARTICIPANT_SOCKET.protocol, token];
    const provider = new WebsocketProvider(
      `${location.origin.replace(/^http/, "ws")}/sync`,
      documentId,
      this.doc,
      { protocols, disableBc: true },
    );
    this.provider = provider;
    const name = view.group ? `Participant ${view.group.position}` : "Participant";
    provider.awareness.setLocalStateField("user", presenceOf({ id: view.sessionId, name, kind: "person" }));
    provider.messageHandlers[Message.sync] = (reply, decoder) => this.#onSync(reply, decoder);
    provider.messageHandlers[Message.saved] = (_, decoder) =>
      this.#acknowledged(decoding.readVarUint(decoder));
    provider.on("connection-close", (event) => {
      const refused = event?.code === CloseCode.tooLarge || event?.code === CloseCode.malformed;
      if (refused) this.#release();
      if (this.status.get() !== "loading") this.status.set(refused ? "refused" : "offline");
    });
    this.doc.on("update", (_, origin) => {
      if (origin === provider) return;
      this.#made++;
      if (provider.synced) this.status.set("saving");
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#ask(), PAUSE_MS);
    });
  }

  get unsaved(): boolean {
    return this.#saved < this.#made;
  }

  /** Resolves once all that was typed is on disk, or never can be. */
  save(): Promise<void> {
    if (!this.unsaved || this.status.get() === "refused") return Promise.resolve();
    this.#ask();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#release();
    this.provider.destroy();
    this.doc.destroy();
  }

  /** y-websocket's own handler, except that updates wait while an input method composes. */
  #onSync(reply: encoding.Encoder, decoder: decoding.Decoder): void {
    const step = decoding.readVarUint(decoder);
    const bytes = decoding.readVarUint8Array(decoder);
    if (step === messageYjsSyncStep1) {
      encoding.writeVarUint(reply, Message.sync);
      writeSyncStep2(reply, this.doc, bytes);
      return;
    }
    this.inbox.add(bytes);
    if (step !== messageYjsSyncStep2) return;
    this.provider.synced = true;
    this.inbox.add(() => this.status.set(this.unsaved ? "saving" : "saved"));
    this.#ask();
  }

  #ask(): void {
    if (!this.unsaved || !this.provider.synced) return;
    const request = encoding.encode((encoder) => {
      encoding.writeVarUint(encoder, Message.saved);
      encoding.writeVarUint(encoder, this.#made);
    });
    this.provider.ws?.send(request);
  }

  #acknowledged(count: number): void {
    if (count <= this.#saved) return;
    this.#saved = count;
    this.#onSaved();
    if (this.unsaved) return;
    this.status.set("saved");
    this.#release();
  }

  #release(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
