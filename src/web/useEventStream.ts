import { useEffect, useEffectEvent, useState } from "react";

const RETRY_MS = { first: 1000, most: 15_000 };

export interface StreamEvent {
  name: string;
  id: string;
  /** The event's JSON. */
  data: unknown;
}

interface Stream {
  /** The names of the events to hear. */
  events: readonly string[];
  /** Gives the address for each new connection, so it can say where to resume. */
  url: () => string;
  onEvent: (event: StreamEvent) => void;
  /** Called on every connection: whatever happened since the last one was missed. */
  onOpen?: () => void;
  /** Called when a connection fails or is refused, before the next attempt. */
  onError?: () => void;
}

/**
 * Listens to one of the server's event streams while the tab is visible, and reconnects by itself. It uses the
 * stream's socket, since a browser allows only six HTTP/1.1 connections to a host across all its windows.
 * A new `key` starts a new stream, and null opens none. Gives whether it is connected.
 */
export function useEventStream(key: string | null, stream: Stream): boolean {
  const [connected, setConnected] = useState(false);
  const latest = useEffectEvent(() => stream);

  useEffect(() => {
    if (key === null) return;
    let source: WebSocket | undefined;
    let timer: number | undefined;
    let delay = RETRY_MS.first;

    function disconnect(): void {
      clearTimeout(timer);
      if (source) source.onclose = null;
      source?.close();
      setConnected(false);
    }

    function connect(): void {
      disconnect();
      if (document.hidden) return;
      source = new WebSocket(`${location.origin.replace("http", "ws")}/sync${latest().url()}`);
      source.onmessage = ({ data }) => {
        const event: StreamEvent = JSON.parse(data);
        if (latest().events.includes(event.name)) latest().onEvent(event);
      };
      source.onopen = () => {
        delay = RETRY_MS.first;
        setConnected(true);
        latest().onOpen?.();
      };
      source.onclose = () => {
        disconnect();
        timer = window.setTimeout(connect, delay);
        delay = Math.min(delay * 2, RETRY_MS.most);
        latest().onError?.();
      };
    }

    connect();
    document.addEventListener("visibilitychange", connect);
    window.addEventListener("online", connect);
    window.addEventListener("offline", connect);
    return () => {
      disconnect();
      document.removeEventListener("visibilitychange", connect);
      window.removeEventListener("online", connect);
      window.removeEventListener("offline", connect);
    };
  }, [key]);

  return connected;
}
