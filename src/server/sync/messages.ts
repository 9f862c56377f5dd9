import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { writePermissionDenied } from "y-protocols/auth";
import {
  messageYjsSyncStep1,
  messageYjsSyncStep2,
  messageYjsUpdate,
  writeSyncStep1,
  writeSyncStep2,
  writeUpdate,
} from "y-protocols/sync";
import * as Y from "yjs";
import { Message } from "../../shared/sync.ts";
import { type Inspected, inspectUpdate } from "./state.ts";

/** One client's entry in an awareness message. `state` is JSON, and "null" once it has left. */
export interface PresenceEntry {
  client: number;
  clock: number;
  state: string;
}

export type Incoming =
  | { type: "request"; stateVector: Uint8Array }
  /** `catchUp` marks the answer to the server's own request: everything that the client has beyond it. */
  | ({ type: "edit"; update: Uint8Array; catchUp: boolean } & Inspected)
  | { type: "presence"; entries: PresenceEntry[] }
  | { type: "queryPresence" }
  | { type: "saved"; token: number };

/** A message may echo the whole room, but each entry is a name and a cursor. */
const MAX_PRESENCE_CHARS = 8192;

function decodePresence(bytes: Uint8Array): PresenceEntry[] {
  const decoder = decoding.createDecoder(bytes);
  const entries: PresenceEntry[] = [];
  for (let count = decoding.readVarUint(decoder); count > 0; count--) {
    const client = decoding.readVarUint(decoder);
    const clock = decoding.readVarUint(decoder);
    const state = decoding.readVarString(decoder);
    if (state.length === 0 || state.length > MAX_PRESENCE_CHARS)
      throw new Error("An awareness state has a bad size.");
    entries.push({ client, clock, state });
  }
  return entries;
}

/** Throws on a malformed message. */
export function decodeMessage(bytes: Uint8Array): Incoming {
  const decoder = decoding.createDecoder(bytes);
  const payload = (): Uint8Array => {
    const length = decoding.readVarUint(decoder);
    if (decoder.pos + length > bytes.length) throw new Error("A message is cut short.");
    // A copy: a view would let a reader run on into the socket's buffer, and would keep all of it alive.
    return new Uint8Array(decoding.readUint8Array(decoder, length));
  };
  const type = decoding.readVarUint(decoder);
  if (type === Message.awareness) return { type: "presence", entries: decodePresence(payload()) };
  if (type === Message.queryAwareness) return { type: "queryPresence" };
  if (type === Message.saved) return { type: "saved", token: decoding.readVarUint(decoder) };
  const step = type === Message.sync ? decoding.readVarUint(decoder) : undefined;
  if (step === messageYjsSyncStep1) {
    const stateVector = payload();
    Y.decodeStateVector(stateVector);
    return { type: "request", stateVector };
  }
  if (step !== messageYjsSyncStep2 && step !== messageYjsUpdate) throw new Error("Unknown message type.");
  const update = payload();
  return { type: "edit", update, ...inspectUpdate(update), catchUp: step === messageYjsSyncStep2 };
}

const message = (type: number, write: (encoder: encoding.Encoder) => void): Uint8Array =>
  encoding.encode((encoder) => {
    encoding.writeVarUint(encoder, type);
    write(encoder);
  });

export const requestMessage = (doc: Y.Doc): Uint8Array =>
  message(Message.sync, (encoder) => writeSyncStep1(encoder, doc));

export const catchUpMessage = (doc: Y.Doc, stateVector: Uint8Array): Uint8Array =>
  message(Message.sync, (encoder) => writeSyncStep2(encoder, doc, stateVector));

export const updateMessage = (update: Uint8Array): Uint8Array =>
  message(Message.sync, (encoder) => writeUpdate(encoder, update));

export const savedMessage = (token: number): Uint8Array =>
  message(Message.saved, (encoder) => encoding.writeVarUint(encoder, token));

export const readOnlyMessage = (): Uint8Array =>
  message(Message.auth, (encoder) =>
    writePermissionDenied(encoder, "You can read this page but not edit it."),
  );

export function presenceMessage(entries: PresenceEntry[]): Uint8Array {
  const update = encoding.encode((encoder) => {
    encoding.writeVarUint(encoder, entries.length);
    for (const { client, clock, state } of entries) {
      encoding.writeVarUint(encoder, client);
      encoding.writeVarUint(encoder, clock);
      encoding.writeVarString(encoder, state);
    }
  });
  return message(Message.awareness, (encoder) => encoding.writeVarUint8Array(encoder, update));
}
