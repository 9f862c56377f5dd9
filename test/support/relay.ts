import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/**
 * A TCP relay on loopback in front of a server that the test runs, to stage outages without touching that server.
 * `url` is the given one with the relay's port. Call `close` when done.
 */
export async function relayTo(target: string) {
  const url = new URL(target);
  const upstream = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let state: "open" | "cut" | "frozen" = "open";

  function carry(from: Socket, to: Socket) {
    sockets.add(from);
    from
      .on("data", (bytes) => state === "open" && to.write(bytes))
      .on("error", () => {})
      .on("close", () => {
        sockets.delete(from);
        to.destroySoon();
      });
  }
  // The port stays bound throughout, so that no other process can take it during an outage.
  const server = createServer({ noDelay: true }, (client) => {
    if (state === "cut") return void client.on("error", () => {}).resetAndDestroy();
    const behind = connect({ ...upstream, noDelay: true });
    carry(client, behind);
    carry(behind, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  function cut() {
    state = "cut";
    for (const socket of sockets) socket.destroy();
  }
  return {
    url: target.endsWith("/") || url.pathname !== "/" ? url.href : url.href.slice(0, -1),
    /** Ends every connection and resets new ones, as a server that has stopped does. */
    cut,
    /** Keeps connections open and carries nothing, as a broken network does. */
    freeze() {
      state = "frozen";
    },
    /** Carries new connections again. Those that lost bytes while frozen are ended. */
    restore() {
      if (state === "frozen") cut();
      state = "open";
    },
    async close() {
      cut();
      await once(server.close(), "close");
    },
  };
}

export type Relay = Awaited<ReturnType<typeof relayTo>>;
