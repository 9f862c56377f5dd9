import { useCallback, useEffect, useRef, useState } from "react";
import type { ConversationEvent, Sender, TurnList } from "../../../shared/conversations.ts";
import { applyEvent, EVENT_NAMES } from "../../../shared/turns.ts";
import { useRetryInOutage } from "../../ui/useRetryInOutage.ts";
import { useEventStream } from "../../useEventStream.ts";
import type { ConversationSource } from "./source.ts";

const TYPING_SHOWN_MS = 5000;

export interface Conversation {
  /** Absent until it has loaded. */
  list: TurnList | undefined;
  error: unknown;
  /** Whether events have stopped arriving. They are caught up with on reconnecting. */
  offline: boolean;
  typing: Sender[];
  reload(): void;
  loadOlder(): Promise<void>;
}

function advance(list: TurnList, event: ConversationEvent): TurnList {
  if (event.name === "thread") return { ...list, currentThread: event.data.thread };
  if (event.name === "message" && event.data.thread !== list.thread) return list;
  const items = applyEvent(list.items, event);
  return items === list.items ? list : { ...list, items };
}

function useTyping(): [Sender[], (sender: Sender, active: boolean) => void] {
  const [senders, setSenders] = useState<Sender[]>([]);
  const timers = useRef(new Map<string, number>());
  const note = (sender: Sender, active: boolean): void => {
    clearTimeout(timers.current.get(sender.id));
    if (active)
      timers.current.set(
        sender.id,
        window.setTimeout(() => note(sender, false), TYPING_SHOWN_MS),
      );
    setSenders((old) => {
      if (old.some(({ id }) => id === sender.id) === active) return old;
      return active ? [...old, sender] : old.filter(({ id }) => id !== sender.id);
    });
  };
  return [senders, note];
}

/** One thread's turns, kept current. Without `thread` it follows the newest. `source` must be stable. */
export function useConversation(source: ConversationSource, thread?: number): Conversation {
  const [list, setList] = useState<TurnList>();
  const [error, setError] = useState<unknown>();
  const [offline, setOffline] = useState(false);
  /** Numbers the load that the stream continues from; null while one is under way. */
  const [streamKey, setStreamKey] = useState<string | null>(null);
  const [typing, noteTyping] = useTyping();
  const position = useRef({ load: 0, after: "" });

  const reload = useCallback((): void => {
    const load = ++position.current.load;
    setStreamKey(null);
    setError(undefined);
    source.turns({ thread }).then(
      (loaded) => {
        if (load !== position.current.load) return;
        position.current.after = loaded.lastEventId;
        setList(loaded);
        setStreamKey(String(load));
      },
      (failure) => load === position.current.load && setError(failure),
    );
  }, [source, thread]);
  useEffect(reload, [reload]);
  useRetryInOutage(error, reload);

  useEventStream(streamKey, {
    events: EVENT_NAMES,
    url: () => source.eventsUrl(position.current.after),
    onOpen: () => setOffline(false),
    onError: () => setOffline(true),
    onEvent({ id, ...rest }) {
      const event = rest as ConversationEvent;
      if (event.name === "typing") return noteTyping(event.data.sender, true);
      if (event.name === "reset" || (event.name === "thread" && thread === undefined)) return reload();
      if (event.name === "message") noteTyping(event.data.sender, false);
      if (id) position.current.after = id;
      setList((old) => old && advance(old, event));
    },
  });

  const loadOlder = async (): Promise<void> => {
    const cursor = list?.nextCursor;
    if (!cursor) return;
    const { items, nextCursor } = await source.turns({ thread: list.thread, cursor });
    setList((old) =>
      old?.nextCursor === cursor ? { ...old, nextCursor, items: [...items, ...old.items] } : old,
    );
  };
  return { list, error, offline, typing, reload, loadOlder };
}
