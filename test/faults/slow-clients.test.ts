import { once } from "node:events";
import type { RequestListener } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import * as Y from "yjs";
import { createBoundedServer, paceSocket } from "../../src/server/http/connections.ts";
import { requestMessage } from "../../src/server/sync/messages.ts";
import { LIMITS } from "../../src/shared/limits.ts";
import { newDocument, newDrive } from "../support/people.ts";
import { testServer } from "../support/server.ts";
import { participate, publishStudy } from "../support/study.ts";
import { openDocument, rawSocket } from "../support/sync.ts";

const MIB = 1024 ** 2;
const server = await testServer();
const { owner } = server;

/** A client that sends this and reads nothing until it is told to. */
function client(url: string, ...bytes: (string | Buffer)[]) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  for (const part of bytes) socket.write(part);
  return socket;
}

function head(route: string, headers = {}) {
  const lines = Object.entries({ host: "127.0.0.1", ...headers }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  return `${route} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": 13,
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

describe("with a budget of 20 MiB", () => {
  async function bounded(listener: RequestListener) {
    const http = createBoundedServer(listener, 20 * MIB);
    const sockets: Socket[] = [];
    http.on("connection", (socket) => sockets.push(socket));
    new WebSocketServer({ server: http }).on("connection", (socket, request) =>
      paceSocket(socket, request.socket),
    );
    await once(http.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void http.close().closeAllConnections());
    const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
    return { url, sockets, open: () => sockets.map(({ destroyed }) => !destroyed) };
  }

  const twelve = Buffer.alloc(12 * MIB);
  const unfinishedFrame = Buffer.from([0x82, 0xff, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]);
  test.each([
    ["do not read", [head("GET /")]],
    ["do not finish a body", [head("POST /", { "content-length": 16 * MIB }), twelve]],
    ["do not finish a message", [head("GET /", UPGRADE), unfinishedFrame, twelve]],
  ])("of clients that %s, the newest alone is kept", async (_, bytes) => {
    const { url, sockets, open } = await bounded((request, response) =>
      request.resume().on("end", () => response.end(Buffer.alloc(19 * MIB))),
    );
    for (const expected of [[true], [false, true], [false, false, true]]) {
      client(url, ...bytes);
      await expect.poll(open).toEqual(expected);
      await expect
        .poll(() => sockets.at(-1).bytesRead + sockets.at(-1).writableLength)
        .toBeGreaterThan(12 * MIB);
    }
  });

  test("pipelined requests are served one at a time, in order, and only so many may wait", async () => {
    const seen: string[] = [];
    let working = 0;
    const { url, open } = await bounded((request, response) => {
      seen.push(`${request.url} beside ${working++}`);
      setImmediate(() => working-- && response.end(`<${request.url}>`));
    });
    const answers = await client(
      url,
      head("GET /a") + head("GET /b") + head("GET /c", { connection: "close" }),
    ).toArray();
    expect(answers.join("").match(/<.*?>/g)).toEqual(["</a>", "</b>", "</c>"]);
    expect(seen).toEqual(["/a beside 0", "/b beside 0", "/c beside 0"]);
    client(url, head("GET /d").repeat(LIMITS.connections.pipelined + 2));
    await expect.poll(open).toEqual([false, false]);
  });
});

describe("a document's socket", () => {
  async function stalled(content: string) {
    const { pageId } = await newDocument(owner, await newDrive(owner), content);
    const { socket } = await rawSocket(owner, pageId);
    socket.pause();
    const { room, release } = await server.services.rooms.hold(pageId);
    onTestFinished(release);
    return { pageId, socket, served: [...room.peers][0].socket };
  }

  test("is not read from while its answers wait, and is again once they are taken", async () => {
    const { socket, served } = await stalled("word ".repeat(400_000));
    for (let asked = 0; asked < 15 && !served.isPaused; asked++) {
      socket.send(requestMessage(new Y.Doc()));
      await once(served, "message");
    }
    expect(served.isPaused).toBe(true);
    socket.resume();
    socket.ping();
    await once(socket, "pong");
  });

  test("is dropped when it floods the server with pings", async () => {
    const { socket, served } = await stalled("");
    const flood = () => {
      for (let count = 0; count < 5000; count++) socket.ping(Buffer.alloc(125));
      return served.readyState;
    };
    await expect.poll(flood).toBe(served.CLOSED);
  });

  test("is dropped when it asks for the document again and again, and others go on", async () => {
    const { pageId, socket, served } = await stalled("word ".repeat(400_000));
    for (let count = 0; count < 1000; count++) socket.send(requestMessage(new Y.Doc()));
    await expect.poll(() => served.isPaused || served.readyState === served.CLOSED).toBe(true);
    expect(served.bufferedAmount).toBeLessThan(LIMITS.messageBytes + 4 * MIB);
    expect((await openDocument(owner, pageId)).text.length).toBe(2_000_000);
  });
});

describe("one caller's share", () => {
  /** Opens one more than the limit, expects that one alone to be refused, and gives them all. */
  async function overfill(limit: number, request: string) {
    const sockets = Array.from({ length: limit + 1 }, () => client(owner.url, request));
    const [refusal] = await Promise.race(sockets.map((socket) => once(socket, "data")));
    expect(String(refusal)).toMatch(/^HTTP\/1.1 429 .*retry-after: 5/is);
    return () => sockets.map((socket) => socket.destroy());
  }

  test("of large uploads leaves small ones free, and comes back when they end", async () => {
    const path = `/api/drives/${await newDrive(owner)}/files/a.bin`;
    const put = async (size: number) =>
      (await fetch(owner.url + path, { method: "PUT", headers: owner.headers, body: Buffer.alloc(size) })).ok;
    const hangUp = await overfill(
      LIMITS.connections.transfers,
      head(`PUT ${path}`, { ...owner.headers, "content-length": 2 * MIB }),
    );
    expect(await put(10)).toBe(true);
    hangUp();
    await expect.poll(() => put(2 * MIB)).toBe(true);
  });

  test("of connections is counted for a participant too", async () => {
    const { configId } = await publishStudy(owner, { pages: [{ id: "a", end: true }] });
    const { token } = await participate(owner.url, configId);
    const headers = { authorization: `Bearer ${token}`, "content-length": 10 };
    await overfill(LIMITS.connections.perParticipant, head("POST /api/participant/acts", headers));
  });
});
