import type { Logger } from "pino";

/** A node's own channel on Valkey or Redis, and the way to the others'. Nothing is queued while it is down. */
export interface Mailbox {
  readonly isUp: boolean;
  post(nodeId: string, text: string): void;
  /** Finds out, within a few seconds, whether the connection has died without a word. */
  probe(): void;
  close(): void;
}

const channelOf = (nodeId: string): string => `coterie:${nodeId}`;

export async function openMailbox(
  url: string,
  nodeId: string,
  log: Logger,
  receive: (text: string) => void,
): Promise<Mailbox> {
  const { Valkey } = await import("iovalkey");
  const options = {
    lazyConnect: true,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    autoResubscribe: false,
    maxRetriesPerRequest: 0,
    socketTimeout: 5000,
    retryStrategy: (tries: number) => Math.min(tries * 100, 1000),
  };
  // A connection that has subscribed may not publish.
  const [incoming, outgoing] = [new Valkey(url, options), new Valkey(url, options)];
  const close = (): void => {
    incoming.disconnect();
    outgoing.disconnect();
  };
  let failure: Error | undefined;
  let hasStarted = false;
  const failed = (err: Error): void => {
    if (hasStarted && !failure)
      log.warn({ err }, "The bus is down: nodes now hear of each other a second late");
    failure ??= err;
  };
  const listen = async (): Promise<void> => {
    await incoming.subscribe(channelOf(nodeId));
    failure = undefined;
  };
  outgoing.on("error", failed);
  incoming.on("error", failed).on("message", (_: string, text: string) => receive(text));
  try {
    await Promise.all([incoming.connect(), outgoing.connect()]);
    await listen();
  } catch (error) {
    close();
    throw new Error(`REDIS_URL cannot be used: ${(failure ?? (error as Error)).message}`);
  }
  hasStarted = true;
  incoming.on("ready", () => listen().catch(failed));
  return {
    get isUp() {
      return incoming.status === "ready" && outgoing.status === "ready";
    },
    post: (to, text) => void outgoing.publish(channelOf(to), text).catch(() => {}),
    probe: () => void incoming.ping().catch(() => {}),
    close,
  };
}
