import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { LIMITS } from "../../shared/limits.ts";

const { heldBytes, pipelined } = LIMITS.connections;
const CHECK_MS = 250;
/** A stream that follows its reader's pace never has more than this in hand. */
const ORDINARY_BYTES = 128 * 1024;

/** For each connection, how much has arrived of a body or message that is kept in memory until it is whole. */
const gathering = new WeakMap<Duplex, () => number>();

/** Says that the body of the connection's present request goes on to storage as it arrives. */
export const passesThrough = (socket: Socket): void => void gathering.delete(socket);

/**
 * Stops reading from a socket whose client does not take the answers, so that it also fails the next check of its
 * pulse. ws itself drops one that lets its pongs pile up.
 */
export function paceSocket(socket: WebSocket, stream: Duplex): void {
  const bytesRead = (): number => (stream as Socket).bytesRead;
  let whole = bytesRead();
  let waiting = false;
  const pace = (): void => {
    if (!stream.writableNeedDrain) return;
    socket.pause();
    if (waiting) return;
    waiting = true;
    stream.once("drain", () => {
      waiting = false;
      socket.resume();
    });
  };
  gathering.set(stream, () => bytesRead() - whole);
  socket
    .on("error", () => {})
    .on("pong", pace)
    .on("message", () => {
      whole = bytesRead();
      pace();
    });
}

/** Node would start all of a connection's pipelined requests at once, and keep every answer until its turn. */
function inTurn(listener: RequestListener): RequestListener {
  const queues = new WeakMap<Socket, Set<ServerResponse>>();
  return (request, response) => {
    const { socket } = request;
    const start = (): void => {
      const before = socket.bytesRead;
      gathering.set(socket, () => (request.readableEnded ? 0 : socket.bytesRead - before));
      listener(request, response);
    };
    if (response.socket) return start();
    const queue = queues.get(socket) ?? new Set<ServerResponse>();
    if (!queues.has(socket)) {
      queues.set(socket, queue);
      // Node tells only the response whose turn it is, and whoever keeps track of the others would keep them.
      socket.once("close", () => {
        for (const waiting of queue) waiting.emit("close");
      });
    }
    if (queue.add(response).size > pipelined) return void socket.destroy();
    response.once("socket", () => {
      queue.delete(response);
      // Node is still handing the socket over.
      process.nextTick(start);
    });
  };
}

/**
 * An HTTP server that keeps only so much in memory for slow clients: answers that they have yet to take, and
 * requests that they have yet to finish. Past `budget`, those that have been behind for longest are disconnected.
 */
export function createBoundedServer(listener: RequestListener, budget: number = heldBytes): Server {
  const open = new Set<Socket>();
  /** In the order in which they fell behind. */
  const behind = new Map<Socket, number>();
  function check(): void {
    let total = 0;
    for (const socket of open) {
      const held = socket.writableLength + (gathering.get(socket)?.() ?? 0);
      if (held > ORDINARY_BYTES) behind.set(socket, held);
      else behind.delete(socket);
    }
    for (const held of behind.values()) total += held;
    for (const [socket, held] of behind) {
      if (total <= budget) return;
      total -= held;
      socket.destroy();
    }
  }
  const timer = setInterval(check, CHECK_MS).unref();
  return createServer(inTurn(listener))
    .on("connection", (socket) => {
      open.add(socket);
      socket.on("close", () => {
        open.delete(socket);
        behind.delete(socket);
      });
    })
    .on("close", () => clearInterval(timer));
}
