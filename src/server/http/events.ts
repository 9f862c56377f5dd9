import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { LIMITS } from "../../shared/limits.ts";
import { type Subscription, watchAccess } from "../access/credentials.ts";
import type { Feed, Sink } from "../features/replies.ts";
import type { Services } from "../features/services.ts";

/** Proxies drop a stream that stays quiet. */
const HEARTBEAT_MS = 15_000;

type Caller = Pick<Subscription, "credential" | "userId">;

/** What carries a feed's events. */
interface Line extends Pick<Sink, "send" | "end"> {
  /** The bytes that the client has yet to take. */
  backlog(): number;
  drop(): void;
  onClose(listener: () => void): void;
}

/** Sends a feed's events for as long as the caller has access. Resolves once it is open. */
export async function runFeed(
  services: Services,
  caller: Caller,
  { source }: Feed,
  line: Line,
): Promise<void> {
  const ended = new AbortController();
  const end = (): void => {
    ended.abort();
    line.end();
  };
  const send: Sink["send"] = (...event) => {
    if (ended.signal.aborted) return;
    // A client that has stopped reading is dropped; it resumes by event id.
    if (line.backlog() > LIMITS.messageBytes) line.drop();
    else line.send(...event);
  };
  const watch = watchAccess(services, { ...caller, check: (actor) => source.check(actor), revoke: end });
  ended.signal.addEventListener("abort", () => watch.stop());
  line.onClose(() => ended.abort());

  await watch.checked;
  try {
    if (!ended.signal.aborted) await source.open({ send, end, signal: ended.signal });
  } catch (err) {
    services.log.error({ err }, "An event stream failed");
    end();
  }
}

/** Answers with server-sent events, written straight to the socket. */
export async function streamFeed(
  response: ServerResponse,
  services: Services,
  caller: Caller,
  feed: Feed,
): Promise<Response> {
  if (response.destroyed) return RESPONSE_ALREADY_SENT;
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  });
  response.write(": open\n\n");
  const heartbeat = setInterval(
    () => response.writableEnded || response.write(": still here\n\n"),
    HEARTBEAT_MS,
  );
  response.on("close", () => clearInterval(heartbeat));
  await runFeed(services, caller, feed, {
    send: (event, data, id) =>
      response.write(
        `${id === undefined ? "" : `id: ${id}\n`}event: ${event}\ndata: ${JSON.stringify(data)}\n\n`,
      ),
    backlog: () => response.writableLength,
    end: () => response.end(),
    drop: () => response.destroy(),
    onClose: (listener) => void response.on("close", listener),
  });
  return RESPONSE_ALREADY_SENT;
}
