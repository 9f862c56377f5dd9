import type { SocketMessage } from "../../../../shared/studies/participation.ts";
import { Refusal } from "../../../platform/errors.ts";
import type { Services } from "../../services.ts";
import type { Session } from "../flow/session.ts";
import { placeOf } from "../places.ts";
import { followRoom } from "./messages.ts";
import { joinChat } from "./rooms.ts";

/** Keeps one socket fed with the chats that are on its participant's page, and with no others. */
export class ChatFeeds {
  readonly #services: Services;
  readonly #send: (message: SocketMessage) => void;
  readonly #open = new Map<string, AbortController>();
  #revision = 0;

  constructor(services: Services, send: (message: SocketMessage) => void) {
    this.#services = services;
    this.#send = send;
  }

  async follow(session: Session): Promise<void> {
    if (session.row.revision < this.#revision) return;
    this.#revision = session.row.revision;
    const visit = session.visit.number;
    const chats = (session.ended ? [] : session.all("chat")).map((chat) => {
      const roomId = placeOf(session, chat).id;
      return { chat, roomId, key: `${visit} ${roomId} ${chat.id}` };
    });
    for (const [key, feed] of this.#open) {
      if (chats.some((each) => each.key === key)) continue;
      feed.abort();
      this.#open.delete(key);
    }
    const opening = chats
      .filter(({ key }) => !this.#open.has(key))
      .map(async ({ chat, roomId, key }) => {
        const feed = new AbortController();
        this.#open.set(key, feed);
        await followRoom(this.#services, roomId, feed.signal, (update) =>
          this.#send({ type: "chat", visit, componentId: chat.id, update }),
        );
        // They may have moved on already.
        await joinChat(this.#services, session, chat).catch((error: unknown) => {
          if (!(error instanceof Refusal)) throw error;
        });
      });
    await Promise.all(opening);
  }

  close(): void {
    this.#revision = Infinity;
    for (const feed of this.#open.values()) feed.abort();
  }
}
