import type { Duplex } from "node:stream";
import * as ws from "ws";
import { LIMITS } from "../../shared/limits.ts";

declare module "ws" {
  /** Exported by ws, but missing from its types. */
  const Sender: {
    frame(data: Uint8Array, options: { fin: true; opcode: 2; mask: false; readOnly: true }): Buffer[];
  };
}

/** Messages as WebSocket frames, made once however many peers get them. */
export function frames(...messages: Uint8Array[]): Buffer {
  return Buffer.concat(
    messages.flatMap((bytes) =>
      ws.Sender.frame(bytes, { fin: true, opcode: 2, mask: false, readOnly: true }),
    ),
  );
}

/** The parts of a study's workspace that a participant may change. */
export interface Writable {
  texts: string[];
  numbers: string[];
}

/** Who is on a socket. Without `writable`, one that can edit changes the text alone. */
export interface Seat {
  authorId: string;
  canEdit: boolean;
  writable?: Writable | undefined;
}

/** One socket in a room. */
export class Peer {
  readonly authorId: string;
  readonly canEdit: boolean;
  readonly writable: Writable | undefined;
  readonly socket: ws.WebSocket;
  readonly #stream: Duplex;
  /** The server has asked for edits that it lacks, so it cannot say yet that all are saved. */
  awaitingCatchUp = false;
  /** The newest request for a save acknowledgement that has no answer yet. */
  savedToken: number | undefined;
  /** What it has sent that waits for the next commit. */
  queuedBytes = 0;

  constructor(socket: ws.WebSocket, stream: Duplex, { authorId, canEdit, writable }: Seat) {
    this.socket = socket;
    this.#stream = stream;
    this.authorId = authorId;
    this.canEdit = canEdit;
    this.writable = writable;
  }

  get open(): boolean {
    return this.socket.readyState === ws.WebSocket.OPEN;
  }

  /** A peer that has stopped reading is dropped; it catches up when it reconnects. */
  send(framed: Buffer): void {
    if (!this.open) return;
    if (this.#stream.writableLength > LIMITS.messageBytes) this.socket.terminate();
    else this.#stream.write(framed);
  }

  close(code: number, reason: string): void {
    this.socket.resume();
    this.socket.close(code, reason);
  }
}
