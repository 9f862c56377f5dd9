import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
import type { Caller } from "./people.ts";

export const syncUrl = (person: Caller) => `${person.url.replace("http", "ws")}/sync`;

/** A stock y-websocket client on a page, synced. It disconnects when the test ends. */
export async function openDocument(person: Caller, pageId: string, protocols: string[] = []) {
  class Authenticated extends WebSocket {
    constructor(url: string) {
      super(url, protocols, { headers: person.headers });
      this.on("error", () => {});
    }
  }
  const doc = new Y.Doc();
  const provider = new WebsocketProvider(syncUrl(person), pageId, doc, {
    WebSocketPolyfill: Authenticated as never,
    disableBc: true,
    maxBackoffTime: 200,
  });
  const closeCodes: number[] = [];
  provider.on("connection-close", (event) => event && closeCodes.push(event.code));
  onTestFinished(() => {
    provider.destroy();
    doc.destroy();
  });
  await expect.poll(() => provider.synced, { interval: 5, timeout: 10_000 }).toBe(true);
  const text = doc.getText("content");
  return { doc, provider, text, closeCodes, read: () => text.toString() };
}

/** A bare socket, for what a stock client would never send. It rejects with the status if the upgrade is refused. */
export async function rawSocket(
  person: Caller,
  pageId: string,
  headers: Record<string, string> = {},
  protocols: string[] = [],
) {
  const socket = new WebSocket(`${syncUrl(person)}/${pageId}`, protocols, {
    headers: { ...person.headers, ...headers },
  });
  const received: Buffer[] = [];
  socket.on("message", (bytes: Buffer) => received.push(bytes)).on("error", () => {});
  const closed = new Promise<number>((resolve) => socket.on("close", resolve));
  onTestFinished(() => socket.terminate());
  await new Promise((resolve, reject) => {
    socket.on("open", resolve).on("unexpected-response", (_, response) => reject(response.statusCode));
  });
  return { socket, received, closed };
}
