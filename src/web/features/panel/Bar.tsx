import { useMutation, useQuery } from "@tanstack/react-query";
import { CatchBoundary } from "@tanstack/react-router";
import { History as HistoryIcon, Sparkles, X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { PanelChat } from "../../../shared/panel.ts";
import { viewOf } from "../../../shared/turns.ts";
import { Crashed } from "../../layout/fallbacks.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { withMod } from "../../ui/keys.ts";
import { ContextMenu } from "../../ui/Menu.tsx";
import { Popover } from "../../ui/Popover.tsx";
import { LoadingState } from "../../ui/states.tsx";
import { Tooltip } from "../../ui/Tooltip.tsx";
import { toastError } from "../../ui/toast.tsx";
import { useMe } from "../account/useMe.ts";
import { chatMenu } from "./actions.tsx";
import { Dock, front, useDocked } from "./dock.ts";
import { History } from "./History.tsx";
import { accessQuery } from "./queries.ts";
import { Standing, standingOf } from "./Standing.tsx";

const loadWindow = () => import("./ChatWindow.tsx");
const ChatWindow = lazy(loadWindow);

function Pill({ dock, chat, shown }: { dock: Dock; chat: PanelChat; shown: boolean }): ReactNode {
  const pill = useRef<HTMLLIElement>(null);
  const asks = standingOf(chat) === "Needs confirmation";
  useEffect(() => {
    if (shown || asks) pill.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [shown, asks]);
  return (
    <ContextMenu items={chatMenu(dock, chat)}>
      <li
        ref={pill}
        className={cx(
          "flex h-7 min-w-28 max-w-52 items-center rounded-md first:ml-auto",
          shown ? "bg-accent-soft text-accent" : asks ? "bg-warning-soft" : "bg-subtle hover:bg-hover",
        )}
      >
        <button
          type="button"
          aria-expanded={shown}
          className="flex h-full min-w-0 flex-1 items-center gap-1.5 rounded-md pl-2 text-[13px] -outline-offset-2"
          onClick={() => (shown ? dock.setView(chat, { view: "minimized" }) : dock.open(chat))}
        >
          {!shown && <Standing chat={chat} />}
          <span className="truncate">{chat.title}</span>
        </button>
        <IconButton
          icon={X}
          size="sm"
          label={`Close ${chat.title}`}
          className="mr-0.5 *:size-3.5!"
          onClick={() => dock.setView(chat, { view: "closed" })}
        />
      </li>
    </ContextMenu>
  );
}

function Docked({ workspaceId }: { workspaceId: string }): ReactNode {
  const dock = useMemo(() => new Dock(workspaceId), [workspaceId]);
  const chats = useDocked(workspaceId);
  const place = front.use();
  const shown = chats?.find(({ id }) => id === place?.id);
  const [history, setHistory] = useState(false);
  const chosen = useRef<PanelChat>(undefined);
  const start = useMutation({ mutationFn: () => dock.start(), onError: toastError });
  const agentButton = useRef<HTMLButtonElement>(null);
  /** Where the focus was when the shortcut opened the panel. */
  const opener = useRef<Element>(null);

  useEffect(() => {
    if (chats && !front.get())
      front.set({
        id: chats.findLast(({ uiState }) => viewOf(uiState).view === "open")?.id ?? null,
        focus: 0,
      });
  }, [chats]);
  useEffect(() => () => front.set(undefined), []);

  const leave = (view: "minimized" | "closed"): void => {
    if (shown) dock.setView(shown, { view });
    const back = opener.current;
    opener.current = null;
    agentButton.current?.focus();
    // At phone width, what had the focus is hidden until the conversation has gone.
    if (back instanceof HTMLElement) requestAnimationFrame(() => back.focus());
  };
  const onShortcut = useEffectEvent((event: KeyboardEvent): void => {
    const { ctrlKey, metaKey, altKey, shiftKey, key } = event;
    if (!(ctrlKey || metaKey) || altKey || shiftKey || key.toLowerCase() !== "j") return;
    event.preventDefault();
    if (document.activeElement?.closest("[data-agent-window]")) {
      leave("minimized");
      return;
    }
    opener.current = document.activeElement;
    const last = shown ?? chats?.toSorted((a, b) => a.updatedAt.localeCompare(b.updatedAt)).at(-1);
    if (last) dock.open(last);
    else if (!start.isPending) start.mutate();
  });
  useEffect(() => {
    window.addEventListener("keydown", onShortcut);
    return () => window.removeEventListener("keydown", onShortcut);
  }, []);

  const news = chats?.filter((chat) => chat !== shown && (standingOf(chat) ?? "Working") !== "Working");
  return (
    <>
      {shown && (
        <aside
          data-agent-window
          aria-label="Agent"
          className="col-start-1 row-start-1 flex min-h-0 min-w-0 flex-col bg-canvas lg:col-start-2 lg:w-(--agent-width) lg:border-l"
        >
          <CatchBoundary getResetKey={() => shown.id} errorComponent={Crashed}>
            <Suspense fallback={<LoadingState />}>
              <ChatWindow key={shown.id} dock={dock} chat={shown} focus={place?.focus ?? 0} onLeave={leave} />
            </Suspense>
          </CatchBoundary>
        </aside>
      )}
      <section
        aria-label="Agent bar"
        className="col-span-2 flex h-9 items-center justify-end gap-1 border-t px-1.5"
      >
        {chats && chats.length > 0 && (
          <ul
            aria-label="Open conversations"
            className="relative flex min-w-0 flex-1 gap-1 overflow-x-auto [scrollbar-width:none]"
          >
            {chats.map((chat) => (
              <Pill key={chat.id} dock={dock} chat={chat} shown={chat === shown} />
            ))}
          </ul>
        )}
        <span aria-live="polite" className="sr-only">
          {news?.map((chat) => `${chat.title}: ${standingOf(chat)}.`).join(" ")}
        </span>
        <Tooltip label="Start a conversation" shortcut={withMod("J")}>
          <Button
            ref={agentButton}
            variant="ghost"
            size="sm"
            icon={Sparkles}
            onPointerEnter={() => loadWindow().catch(() => {})}
            onClick={() => start.isPending || start.mutate()}
          >
            Agent
          </Button>
        </Tooltip>
        <Popover
          label="Agent history"
          className="w-96"
          open={history}
          onOpenChange={setHistory}
          onClosed={() => {
            if (chosen.current) dock.open(chosen.current);
            chosen.current = undefined;
          }}
          trigger={
            <Button variant="ghost" size="sm" icon={HistoryIcon} aria-label="Agent history">
              <span className={cx(!!chats?.length && "max-sm:hidden")}>History</span>
            </Button>
          }
        >
          <History
            dock={dock}
            onOpen={(chat) => {
              chosen.current = chat;
              setHistory(false);
            }}
          />
        </Popover>
      </section>
    </>
  );
}

/** The Agent and History bar and the conversation that is open, for a member who may use them. */
export default function Bar(): ReactNode {
  const workspaceId = useMe().workspaces[0]?.id ?? "";
  const { data } = useQuery(accessQuery(workspaceId));
  if (!data) return <div className="col-span-2 h-9 border-t" />;
  return data.allowed && <Docked workspaceId={workspaceId} />;
}
