import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { CommandInput, CommandItem } from "../../ui/Command.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { FormError } from "../../ui/states.tsx";
import { drivesQuery } from "../drives/queries.ts";
import { useSearch } from "../palette/useSearch.ts";
import { chatsQuery } from "./chats.ts";
import { PageIcon } from "./pageTypes.tsx";
import { useRecentPages } from "./recent.ts";

interface Props {
  near: PageSummary;
  onChoose: (chat: { id: string }) => void;
  onClose: () => void;
}

/** Offers the chats next to a page and those opened lately, and searches for any other. */
export default function ChatPicker({ near, onChoose, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState("");
  const search = useSearch(typed, { type: "AI_CHAT" });
  const siblings = useQuery(chatsQuery(near));
  const recent = useRecentPages(20).filter(({ type }) => type === "AI_CHAT");
  const drives = useQuery(drivesQuery).data;
  const offered = new Map([...(siblings.data ?? []), ...recent].map((chat) => [chat.id, chat]));
  const chats = typed ? search.hits : [...offered.values()];
  const busy = search.busy || siblings.isPending;
  return (
    <Dialog title="Choose a chat" onClose={onClose}>
      <Command label="Search chats by name" shouldFilter={false} className="rounded-lg border">
        <CommandInput placeholder="Search chats by name" value={typed} onValueChange={setTyped} busy={busy} />
        <Command.List label="Chats" className="h-64 overflow-y-auto p-1">
          {chats.map((chat) => (
            <CommandItem
              key={chat.id}
              value={chat.id}
              onSelect={() => {
                onClose();
                onChoose(chat);
              }}
            >
              <PageIcon type="AI_CHAT" />
              <span className="truncate">{chat.title}</span>
              <span className="flex-1 truncate text-muted text-xs">
                {drives?.find(({ id }) => id === chat.driveId)?.name}
              </span>
            </CommandItem>
          ))}
          {!busy && <Command.Empty className="p-6 text-center text-muted">No chats found.</Command.Empty>}
        </Command.List>
      </Command>
      <FormError error={search.error} />
    </Dialog>
  );
}
