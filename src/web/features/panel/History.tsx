import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Ellipsis, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { PanelChat } from "../../../shared/panel.ts";
import { api } from "../../api.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { ErrorState, LoadingState } from "../../ui/states.tsx";
import { chatMenu } from "./actions.tsx";
import type { Dock } from "./dock.ts";
import { CHATS } from "./queries.ts";
import { Standing } from "./Standing.tsx";

/** The arrow keys go from the search field through the conversations. */
function step(event: KeyboardEvent<HTMLElement>): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.defaultPrevented || event.nativeEvent.isComposing) return;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-stop]")];
  stops[stops.findIndex((stop) => stop.matches(":focus")) + by]?.focus();
  event.preventDefault();
}

/** All of the member's conversations, last used first, with a search of their names and messages. */
export function History({ dock, onOpen }: { dock: Dock; onOpen: (chat: PanelChat) => void }): ReactNode {
  const { workspaceId } = dock;
  const [q, setQ] = useState("");
  const query = useInfiniteQuery({
    queryKey: ["panel", "history", workspaceId, q.trim()],
    queryFn: ({ pageParam: cursor, signal }) => api(CHATS, { workspaceId, q, cursor, limit: 50 }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const chats = query.data?.pages.flatMap(({ items }) => items).filter(({ turn }) => turn);

  const list = (): ReactNode => {
    if (!chats)
      return query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <LoadingState />;
    if (chats.length === 0)
      return (
        <p className="m-auto p-6 text-center text-muted">
          {q.trim() ? "No conversation has those words." : "Your conversations with the agent are kept here."}
        </p>
      );
    return (
      <ul aria-label="Conversations">
        {chats.map((chat) => (
          <li key={chat.id} className="flex items-center rounded-md pr-1 hover:bg-hover">
            <button
              type="button"
              data-stop
              className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left -outline-offset-2"
              onClick={() => onOpen(chat)}
            >
              <span className="flex-1 truncate">{chat.title}</span>
              <Standing chat={chat} />
              <RelativeTime at={chat.updatedAt} className="shrink-0 text-muted text-xs" />
            </button>
            <Menu align="end" items={chatMenu(dock, chat)}>
              <IconButton icon={Ellipsis} size="sm" label={`Actions for ${chat.title}`} />
            </Menu>
          </li>
        ))}
      </ul>
    );
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only moves the focus between its own controls
    <div className="flex h-96 max-h-[70dvh] flex-col" onKeyDown={step}>
      <label className="flex shrink-0 items-center gap-2 border-b px-3 text-muted">
        <Search aria-hidden />
        <input
          data-stop
          type="search"
          aria-label="Search conversations"
          placeholder="Search conversations"
          maxLength={LIMITS.titleChars}
          value={q}
          className="h-10 min-w-0 flex-1 text-ink outline-none max-md:text-base"
          onChange={({ target }) => setQ(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing || query.isPlaceholderData) return;
            event.preventDefault();
            if (chats?.[0]) onOpen(chats[0]);
          }}
        />
      </label>
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto p-1">
        {list()}
        {query.hasNextPage && (
          <Button
            variant="ghost"
            size="sm"
            busy={query.isFetchingNextPage}
            onClick={() => query.fetchNextPage()}
          >
            Show earlier ones
          </Button>
        )}
      </div>
    </div>
  );
}
