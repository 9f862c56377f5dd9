import type { Bus, Topics } from "../platform/bus.ts";
import type { OpenRooms } from "./open-rooms.ts";
import type { Room } from "./room.ts";
import type { Rooms } from "./rooms.ts";

/** Keeps this node's rooms in step with the same rooms on others. Edits come from the log; only cursors travel. */
export function followOtherNodes(
  bus: Bus,
  open: OpenRooms,
  rooms: Pick<Rooms, "schedule" | "forgetHere">,
): void {
  // A room that nobody holds catches up when someone does.
  const fallBehind = (ids: string[]): void => {
    for (const id of ids.filter((id) => open.isHeld(id))) {
      open.ifOpen(id, (room) => {
        room.isBehind = true;
        rooms.schedule(room);
      });
    }
  };
  const takeCursors = (room: Room, { id, cursors, asks }: Topics["cursors"]["rooms"][number]): void => {
    for (const cursor of cursors) room.presence.relay(cursor);
    if (asks && room.peers.size > 0)
      bus.tellOthers("cursors", { rooms: [{ id, cursors: room.presence.own() }] });
    rooms.schedule(room);
  };
  bus.subscribe("edited", ({ documentIds }) => fallBehind(documentIds), "elsewhere");
  bus.onMissed(["edited"], () => fallBehind(open.heldIds));
  bus.subscribe("forgotten", ({ documentId }) => rooms.forgetHere(documentId));
  bus.onMissed(["forgotten"], () => open.evictIdle());
  bus.subscribe("cursors", (message) => {
    for (const news of message.rooms) open.ifOpen(news.id, (room) => takeCursors(room, news));
  });
}
