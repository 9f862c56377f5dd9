import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as decoding from "lib0/decoding";
import { WebSocket } from "ws";
import * as Y from "yjs";
import { presenceMessage, requestMessage, updateMessage } from "../src/server/sync/messages.ts";
import { CONTENT, Message, presenceOf } from "../src/shared/sync.ts";
import { percentile } from "./results.ts";
import type { Measured } from "./servers.ts";

/** How to reach one room of servers that speak y-websocket's messages, perhaps behind a prefix. */
export interface Target {
  /** Editors are dealt out among them. */
  servers: Measured[];
  path: string;
  headers?: Record<string, string>;
  prefix: Uint8Array;
  greeting: Uint8Array;
  /** What a client sends after an edit to have it acknowledged, if it must ask. */
  askAck?: Uint8Array;
}

export interface Load {
  editors: number;
  keysPerSecond: number;
  cursors: boolean;
}

const WARM_UP_S = 20;
const MEASURED_S = 10;
const OBSERVERS = 3;
const PROSE = "the quick brown fox jumps over the lazy dog ";

/** Each editor types on its own line. The keystrokes are made beforehand, so that the client stays light. */
function script({ editors, keysPerSecond, cursors }: Load): {
  seed: Uint8Array;
  keys: { client: number; messages: Uint8Array[] }[];
} {
  const start = new Y.Doc();
  start.getText(CONTENT).insert(0, `${PROSE}\n`.repeat(editors));
  const seed = Y.encodeStateAsUpdate(start);
  const docs = Array.from({ length: editors }, () => new Y.Doc());
  for (const doc of docs) Y.applyUpdate(doc, seed);
  const keys = [];
  for (let n = 0; n < keysPerSecond * (WARM_UP_S + MEASURED_S); n++) {
    for (const [line, doc] of docs.entries()) {
      const client = doc.clientID;
      const at = line * (PROSE.length + 1) + PROSE.length + n;
      const messages: Uint8Array[] = [];
      doc.once("update", (update: Uint8Array) => messages.push(updateMessage(update)));
      doc.getText(CONTENT).insert(at, PROSE.charAt(n % PROSE.length));
      const head = Y.createRelativePositionFromTypeIndex(doc.getText(CONTENT), at + 1, -1);
      const state = JSON.stringify({
        user: presenceOf({ id: `${line}`, name: `Editor ${line}`, kind: "person" }),
        cursor: { anchor: head, head },
      });
      if (cursors) messages.push(presenceMessage([{ client, clock: n + 1, state }]));
      keys.push({ client, messages });
    }
  }
  return { seed, keys };
}

/** Types into one room at a steady rate. Gives the servers' CPU per 1,000 edits, and the delay until others see one. */
export async function type(target: Target, load: Load): Promise<{ cpuMs: number; p99Ms: number }> {
  const { seed, keys } = script(load);
  const { servers } = target;
  const cpuSoFar = async (): Promise<number> =>
    (await Promise.all(servers.map((server) => server.cpuMs()))).reduce((sum, ms) => sum + ms);
  const send = (socket: WebSocket | undefined, message: Uint8Array): void =>
    socket?.send(Buffer.concat([target.prefix, message]));
  const sockets: WebSocket[] = [];
  for (let n = 0; n < load.editors; n++) {
    const { url = "" } = servers[n % servers.length] ?? {};
    const socket = new WebSocket(url.replace("http", "ws") + target.path, { headers: target.headers });
    await once(socket, "open");
    for (const message of [target.greeting, requestMessage(new Y.Doc())]) send(socket, message);
    sockets.push(socket);
  }
  const updates = sockets.slice(0, OBSERVERS).map((socket) => {
    const received: { at: number; update: Uint8Array }[] = [];
    socket.on("message", (bytes: Buffer) => {
      const decoder = decoding.createDecoder(bytes.subarray(target.prefix.length));
      if (decoding.readVarUint(decoder) !== Message.sync || decoding.readVarUint(decoder) === 0) return;
      received.push({ at: performance.now(), update: decoding.readVarUint8Array(decoder) });
    });
    return received;
  });
  send(sockets[0], updateMessage(seed));
  await sleep(500);

  const perSecond = load.editors * load.keysPerSecond;
  const sentAt = new Map<number, number[]>(keys.map(({ client }) => [client, []]));
  const began = performance.now();
  let cpuBefore = Promise.resolve(0);
  for (const [n, { client, messages }] of keys.entries()) {
    const wait = began + (n * 1000) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
    if (n === WARM_UP_S * perSecond) cpuBefore = cpuSoFar();
    sentAt.get(client)?.push(performance.now());
    for (const message of [...messages, ...(target.askAck ? [target.askAck] : [])])
      send(sockets[n % load.editors], message);
  }
  await sleep(300);
  const cpuMs = (await cpuSoFar()) - (await cpuBefore);
  await sleep(700);
  for (const socket of sockets) socket.terminate();

  const delays = updates.flatMap((received) => {
    const doc = new Y.Doc();
    const seen: number[] = [];
    for (const { at, update } of received) {
      Y.applyUpdate(doc, update);
      const { from, to } = Y.parseUpdateMeta(update);
      for (const [client, end] of to) {
        const sent =
          sentAt.get(client)?.slice(Math.max(from.get(client) ?? 0, WARM_UP_S * load.keysPerSecond), end) ??
          [];
        seen.push(...sent.map((time) => at - time));
      }
    }
    const expected = load.editors * (PROSE.length + 1) + keys.length;
    if (doc.getText(CONTENT).length !== expected)
      throw new Error(`An observer of ${servers[0]?.url} did not get every edit.`);
    return seen;
  });
  return { cpuMs: (cpuMs / (MEASURED_S * perSecond)) * 1000, p99Ms: percentile(delays, 0.99) };
}
