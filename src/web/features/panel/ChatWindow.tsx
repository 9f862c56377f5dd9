import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Ellipsis, Minus, X } from "lucide-react";
import { type DragEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from "react";
import type { Turn } from "../../../shared/conversations.ts";
import type { PanelChat } from "../../../shared/panel.ts";
import { PANEL_AGENT } from "../../../shared/turns.ts";
import { router } from "../../router.tsx";
import { Avatar } from "../../ui/Avatar.tsx";
import { IconButton } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { ConversationView } from "../chat/ConversationView.tsx";
import { startWith } from "../chat/draft.ts";
import { attachImages } from "../chat/images.tsx";
import { useConversation } from "../chat/useConversation.ts";
import { useOpenPage } from "../chat/useOpenPage.tsx";
import { Starters } from "../chat/Welcome.tsx";
import { modelStatusQuery } from "../models/queries.ts";
import { openPage } from "../pages/navigation.tsx";
import { chatMenu } from "./actions.tsx";
import { BucketControl, BucketOff, isOn, useBucket } from "./bucket.tsx";
import type { Dock } from "./dock.ts";
import { standingOf } from "./Standing.tsx";
import { bucketFinder, panelConversation, sentHere } from "./source.ts";

const ASKS = [
  "What takes up the most space?",
  "Find the photos from this year",
  "Build a dashboard of these files",
];
const SEARCHES = ["Photos from this year", "PDFs over 10 MB"];

/** Below Tailwind's `lg`, the conversation takes the workspace's place. */
const isAlone = (): boolean => matchMedia("(width < 64rem)").matches;

/** Opens the page that this tab asked for, once it exists, unless that would take a document from under the caret. */
function useBuiltPage(turns: Turn[] | undefined): void {
  useEffect(() => {
    for (const { build, question } of turns ?? []) {
      if (!build?.pageId || !sentHere.delete(question.id)) continue;
      if (!isAlone() && !document.activeElement?.closest("main [contenteditable]")) openPage(build.pageId);
    }
  }, [turns]);
}

interface Props {
  dock: Dock;
  chat: PanelChat;
  /** Rises when someone asks for this conversation. At 0 it was only restored, and takes no focus. */
  focus: number;
  onLeave: (view: "minimized" | "closed") => void;
}

export default function ChatWindow({ dock, chat, focus, onLeave }: Props): ReactNode {
  const { workspaceId } = dock;
  const source = useMemo(() => panelConversation(workspaceId, chat.id), [workspaceId, chat.id]);
  const conversation = useConversation(source);
  const bucket = useBucket(chat.bucketId);
  const { pageContext, chips } = useOpenPage(useParams({ strict: false }).pageId);
  const noModel = useQuery(modelStatusQuery).data?.providers.every(({ connected }) => !connected);
  const root = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  useBuiltPage(conversation.list?.items);

  useEffect(() => {
    if (focus > 0) (field.current ?? root.current)?.focus();
  }, [focus]);

  const standing = standingOf(chat);
  const unseen = standing === "Done" || standing === "Failed" ? chat.turn?.runId : undefined;
  const marked = useRef<string>(undefined);
  // Once only, or a failure to save it would be tried again without end.
  const markSeen = useEffectEvent((seen: string): void => {
    if (marked.current !== seen) dock.setView(chat, { seen });
    marked.current = seen;
  });
  useEffect(() => {
    if (unseen) markSeen(unseen);
  }, [unseen]);

  const makeWay = useEffectEvent((): void => {
    if (isAlone()) dock.setView(chat, { view: "minimized" });
  });
  useEffect(() => router.subscribe("onBeforeLoad", () => makeWay()), []);

  const off = bucket && !isOn(bucket);
  const takesFiles = (event: DragEvent): boolean => {
    const takes = event.dataTransfer.types.includes("Files");
    if (takes) event.preventDefault();
    return takes;
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its buttons do the same
    <div
      ref={root}
      tabIndex={-1}
      className="flex min-h-0 flex-1 flex-col outline-none"
      onKeyDown={({ key, defaultPrevented, nativeEvent, target, currentTarget }) => {
        const own = currentTarget.contains(target as Node) && !defaultPrevented && !nativeEvent.isComposing;
        if (key === "Escape" && own) onLeave("minimized");
      }}
      onDragOver={takesFiles}
      onDrop={(event) => takesFiles(event) && attachImages(source, event.dataTransfer.files)}
    >
      <header className="flex h-11 shrink-0 items-center gap-0.5 border-b pr-2 pl-4">
        <h2 className="min-w-0 flex-1 truncate font-medium">{chat.title}</h2>
        {bucket && <BucketControl bucket={bucket} onChoose={(bucketId) => dock.update(chat, { bucketId })} />}
        <Menu align="end" items={chatMenu(dock, chat)}>
          <IconButton icon={Ellipsis} label="Conversation actions" />
        </Menu>
        <IconButton icon={Minus} label="Minimize" shortcut="Esc" onClick={() => onLeave("minimized")} />
        <IconButton icon={X} label="Close conversation" onClick={() => onLeave("closed")} />
      </header>
      <ConversationView
        conversation={conversation}
        agent={PANEL_AGENT}
        canAct
        notice={off && <BucketOff bucket={bucket} onTurnedOn={() => field.current?.focus()} />}
        empty={
          <div className="my-auto flex flex-col gap-3 py-6">
            <Avatar author={PANEL_AGENT} size="lg" />
            <h3 className="wrap-anywhere font-semibold text-lg">Ask about {bucket?.name ?? "your files"}</h3>
            <p className="text-muted leading-relaxed">
              {noModel
                ? "No model is connected, so each message is answered by a search. An admin can connect one under Settings, Models."
                : "Find, compare and tidy files, or have a live page built from them. Only you see this conversation."}
            </p>
            {!off && (
              <Starters
                texts={noModel ? SEARCHES : ASKS}
                onStart={(text) => startWith(source.key, field.current, text)}
              />
            )}
          </div>
        }
        composer={{
          source,
          field,
          placeholder: noModel ? "Search this drive" : "Ask, or @ a file, folder or person",
          context: { pageContext, bucketId: bucket?.id },
          finder: bucket && bucketFinder(workspaceId, bucket.id),
          chips,
        }}
      />
    </div>
  );
}
