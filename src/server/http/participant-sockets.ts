import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { LIMITS } from "../../shared/limits.ts";
import { PARTICIPANT_SOCKET, type SocketMessage } from "../../shared/studies/participation.ts";
import { CloseCode } from "../../shared/sync.ts";
import type { Services } from "../features/services.ts";
import { ChatFeeds } from "../features/studies/chat/feeds.ts";
import { Presence, RENEW_MS } from "../features/studies/flow/presence.ts";
import { identifyParticipant } from "../features/studies/flow/tokens.ts";
import { viewOf } from "../features/studies/flow/view.ts";
import { inBatches } from "../platform/database.ts";
import { Refusal } from "../platform/errors.ts";
import { tokenOfSocket } from "./admission.ts";
import { paceSocket } from "./connections.ts";

const SOCKETS_PER_SESSION = 8;

/** One session's sockets here, and the revision of it that they were last sent. */
interface Open {
  token: string;
  revision?: number;
  sockets: Map<WebSocket, ChatFeeds>;
}

function send(socket: WebSocket, message: SocketMessage): void {
  if (socket.bufferedAmount > LIMITS.messageBytes) socket.terminate();
  else socket.send(JSON.stringify(message));
}

/** Sends participants their page whenever it changes. An open socket is also what makes them count as present. */
export class ParticipantSockets {
  readonly #services: Services;
  readonly #presence: Presence;
  readonly #server = new WebSocketServer({
    noServer: true,
    maxPayload: 1024,
    handleProtocols: () => PARTICIPANT_SOCKET.protocol,
  });
  readonly #sessions = new Map<string, Open>();
  readonly #silent = new WeakSet<WebSocket>();
  readonly #beat = setInterval(() => this.#checkPulses(), RENEW_MS).unref();
  #closed = false;

  constructor(services: Services) {
    this.#services = services;
    this.#presence = new Presence(services);
    if (!services.bus.isShared) this.#inBackground(this.#presence.forgetEarlier());
    // A study that goes to the trash lets go of its participants.
    services.bus.subscribe("access", () => this.#inBackground(this.#refreshTrashed()));
    services.bus.subscribe("study", ({ sessionIds }) => {
      for (const id of sessionIds) this.#inBackground(this.#refresh(id));
    });
    services.bus.onMissed(["study"], () => this.#refreshChanged());
  }

  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const token = tokenOfSocket(request) ?? "";
    const session = await identifyParticipant(this.#services, token).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    // A page cannot read why a handshake failed, and would try for ever.
    if (!session)
      return this.#server.handleUpgrade(request, stream, head, (socket) =>
        socket.on("error", () => {}).close(CloseCode.noAccess, "This session does not exist any more."),
      );
    const open: Open = this.#sessions.get(session.id) ?? { token, sockets: new Map() };
    if (open.sockets.size >= SOCKETS_PER_SESSION)
      throw new Refusal("rate_limited", `A session can be open in at most ${SOCKETS_PER_SESSION} tabs.`);
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      const chats = new ChatFeeds(this.#services, (message) => send(socket, message));
      open.sockets.set(socket, chats);
      this.#sessions.set(session.id, open);
      const arrived = this.#presence.arrive(session, () => socket.close(CloseCode.tryAgain, "Try again."));
      this.#inBackground(arrived, socket);
      paceSocket(socket, stream);
      socket
        .on("pong", () => this.#silent.delete(socket))
        .on("close", () => {
          open.sockets.delete(socket);
          chats.close();
          if (open.sockets.size === 0) this.#sessions.delete(session.id);
          if (!this.#closed) this.#inBackground(arrived.then((leave) => leave()));
        });
    });
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#beat);
    for (const socket of this.#server.clients)
      socket.close(CloseCode.restarting, "The server is restarting.");
  }

  async #refresh(sessionId: string): Promise<void> {
    const open = this.#sessions.get(sessionId);
    if (!open) return;
    try {
      const session = await identifyParticipant(this.#services, open.token);
      const view = await viewOf(this.#services.db, session);
      open.revision = session.row.revision;
      for (const [socket, chats] of open.sockets) {
        send(socket, { type: "view", view });
        this.#inBackground(chats.follow(session), socket);
      }
    } catch (error) {
      const code = error instanceof Refusal ? CloseCode.noAccess : CloseCode.tryAgain;
      for (const socket of open.sockets.keys()) socket.close(code, "This session cannot go on now.");
      if (!(error instanceof Refusal)) throw error;
    }
  }

  async #refreshChanged(): Promise<void> {
    for (const ids of inBatches([...this.#sessions.keys()])) {
      const query = this.#services.db.selectFrom("studySessions").select(["id", "revision"]);
      const now = new Map(
        (await query.where("id", "in", ids).execute()).map((row) => [row.id, row.revision]),
      );
      for (const id of ids)
        if (now.get(id) !== this.#sessions.get(id)?.revision) this.#inBackground(this.#refresh(id));
    }
  }

  async #refreshTrashed(): Promise<void> {
    if (this.#sessions.size > 0)
      for (const id of await this.#presence.inTrashedStudies()) await this.#refresh(id);
  }

  #checkPulses(): void {
    for (const socket of this.#server.clients) {
      if (this.#silent.has(socket)) socket.terminate();
      this.#silent.add(socket);
      socket.ping();
      // A page cannot see pings, and needs to notice a dead link too.
      send(socket, { type: "heartbeat" });
    }
    this.#inBackground(this.#presence.renew());
  }

  #inBackground(work: Promise<unknown>, socket?: WebSocket): void {
    work.catch((err: unknown) => {
      socket?.close(CloseCode.tryAgain, "Try again.");
      if (!this.#closed) this.#services.log.error({ err }, "A participant's connection failed");
    });
  }
}
