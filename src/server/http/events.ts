import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { LIMITS } from "../../shared/limits.ts";
import { type Subscription, watchAccess } from "../access/credentials.ts";
import type { Feed } from "../features/replies.ts";
import type { Services } from "../features/services.ts";

/** Proxies drop a stream that stays quiet. */
const HEARTBEAT_MS = 15_000;

/** Answers with server-sent events, written straight to the socket, for as long as the caller has access. */
export async function streamFeed(
  response: ServerResponse,
  services: Services,
  caller: Pick<Subscription, "credential" | "userId">,
  { source }: Feed,
): Promise<Response> {
  const ended = new AbortController();
  const end = (): void => {
    ended.abort();
    response.end();
  };
  const write = (text: string): void => {
    if (ended.signal.aborted) return;
    // A client that has stopped reading is dropped; it resumes by event id.
    if (response.writableLength > LIMITS.messageBytes) response.destroy();
    else response.write(text);
  };
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  });
  write(": open\n\n");
  const heartbeat = setInterval(() => write(": still here\n\n"), HEARTBEAT_MS);
  const watch = watchAccess(services, { ...caller, check: (actor) => source.check(actor), revoke: end });
  ended.signal.addEventListener("abort", () => {
    clearInterval(heartbeat);
    watch.stop();
  });
  if (response.destroyed) end();
  else response.on("close", () => ended.abort());

  await watch.checked;
  const send = (event: string, data: unknown, id?: string | number): void =>
    write(`${id === undefined ? "" : `id: ${id}\n`}event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
  try {
    if (!ended.signal.aborted) await source.open({ send, end, signal: ended.signal });
  } catch (err) {
    services.log.error({ err }, "An event stream failed");
    end();
  }
  return RESPONSE_ALREADY_SENT;
}
