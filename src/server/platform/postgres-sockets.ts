import { Socket } from "node:net";

/** This thread's connections, each with its database's address. */
const sockets = new Map<Socket, string>();

export function newSocket(databaseUrl: string): Socket {
  const socket = new Socket().on("close", () => sockets.delete(socket));
  sockets.set(socket, databaseUrl);
  return socket;
}

/** Fails all that waits on a database which has gone silent. TCP would take a quarter of an hour to. */
export function sever(databaseUrl: string): void {
  for (const [socket, url] of sockets) if (url === databaseUrl) socket.destroy();
}
