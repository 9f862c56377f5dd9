import { type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { LIMITS } from "../../shared/limits.ts";
import { PARTICIPANT_SOCKET } from "../../shared/studies/participation.ts";
import { CloseCode } from "../../shared/sync.ts";
import type { Operation } from "../features/operation.ts";
import type { Services } from "../features/services.ts";
import { notFound, Refusal } from "../platform/errors.ts";
import { serve } from "../sync/connection.ts";
import { Peer } from "../sync/peer.ts";
import { admit } from "./admission.ts";
import { requireOwnHost } from "./caller.ts";
import { paceSocket } from "./connections.ts";
import { asRefusal } from "./failures.ts";
import { FEED_PREFIX, openFeedSocket } from "./feed-sockets.ts";
import { ParticipantSockets } from "./participant-sockets.ts";
import { watchSocket } from "./request-log.ts";

const PING_MS = 30_000;

/** Serves `/sync/{pageId}`, event streams and participants' sockets. Gives the function that closes every socket. */
export function acceptSockets(
  server: Server,
  services: Services,
  operations: readonly Operation[],
): () => void {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.messageBytes });
  const participants = new ParticipantSockets(services);
  const silent = new WeakSet<WebSocket>();

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    requireOwnHost(request, services.settings);
    if (request.url === PARTICIPANT_SOCKET.path) return participants.upgrade(request, stream, head);
    if (request.url?.startsWith(`${FEED_PREFIX}/api/`)) {
      const feed = await openFeedSocket(services, operations, request);
      return sockets.handleUpgrade(request, stream, head, (socket) => {
        paceSocket(socket, stream);
        void feed(socket.on("pong", () => silent.delete(socket)));
      });
    }
    const pageId = /^\/sync\/(\w+)(?:\?|$)/.exec(request.url ?? "")?.[1] ?? notFound("socket");
    const { seat, watch: watchSeat } = await admit(request, services, pageId);
    let peer: Peer | undefined;
    let revoked = false;
    const close = (code: number, reason: string): void => {
      revoked = true;
      peer?.close(code, reason);
    };
    const held = await services.rooms.hold(pageId);
    const watch = watchSeat(close);
    await watch.checked;
    // ws calls back at once, or not at all when the handshake is bad or the client has gone.
    if (!revoked) {
      sockets.handleUpgrade(request, stream, head, (socket) => {
        peer = new Peer(socket, stream, seat);
        paceSocket(socket, stream);
        socket.on("pong", () => silent.delete(socket)).on("close", watch.stop);
        serve(services.rooms, held, peer);
      });
    }
    if (peer) return;
    watch.stop();
    held.release();
    if (revoked) throw new Refusal("unavailable", "Your access has just changed. Try again.");
  }

  server.on("upgrade", (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    stream.on("error", () => {});
    const outcome = watchSocket(services, request, stream);
    upgrade(request, stream, head).catch((error: unknown) => {
      const refusal = asRefusal(error, services.log);
      outcome.status = refusal.status;
      const status = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}`;
      const { retryAfter } = refusal.details;
      stream.end(
        `${status}\r\n${retryAfter ? `Retry-After: ${retryAfter}\r\n` : ""}Connection: close\r\nContent-Type: application/json\r\n\r\n${JSON.stringify(refusal)}`,
        () => stream.destroy(),
      );
    });
  });

  const pings = setInterval(() => {
    for (const socket of sockets.clients) {
      if (silent.has(socket)) socket.terminate();
      else socket.ping();
      silent.add(socket);
    }
  }, PING_MS).unref();

  return () => {
    clearInterval(pings);
    participants.close();
    for (const socket of sockets.clients) socket.close(CloseCode.restarting, "The server is restarting.");
  };
}
