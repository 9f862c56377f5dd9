import { CloseCode } from "../../shared/sync.ts";
import { decodeMessage } from "./messages.ts";
import type { Held } from "./open-rooms.ts";
import type { Peer } from "./peer.ts";
import type { Rooms } from "./rooms.ts";

/** Serves an authorized socket in a room, and releases the room when the socket closes. */
export function serve(rooms: Rooms, { room, release }: Held, peer: Peer): void {
  peer.socket.on("message", (bytes: Buffer) => {
    if (!peer.open) return;
    try {
      room.receive(peer, decodeMessage(bytes));
    } catch {
      peer.close(CloseCode.malformed, "That message is not part of the sync protocol.");
    }
    rooms.schedule(room);
  });
  peer.socket.on("close", () => {
    room.leave(peer);
    rooms.schedule(room);
    release();
  });
  room.join(peer);
}
