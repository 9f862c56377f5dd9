import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ApiError } from "../../../../shared/client.ts";
import type { Watched } from "../../../../shared/studies/monitor.ts";
import {
  applyChatUpdate,
  type ChatState,
  type ChatUpdate,
} from "../../../../shared/studies/participation.ts";
import { api } from "../../../api.ts";
import { IconButton } from "../../../ui/Button.tsx";
import { copyText } from "../../../ui/CopyField.tsx";
import { Dialog } from "../../../ui/Dialog.tsx";
import { Select } from "../../../ui/Field.tsx";
import { Loaded } from "../../../ui/Loaded.tsx";
import { toast } from "../../../ui/toast.tsx";
import { liveKey, useStudyEvents } from "../useStudyEvents.ts";
import { type Authors, authorsAmong } from "./authors.ts";
import { Chat } from "./Chat.tsx";
import { Liveness, Nothing, nameOf, Panel, Status, TestBadge } from "./parts.tsx";
import { Workspace } from "./Workspace.tsx";

type Place = Watched["chats"][number];

/** A participant's own place is named `SESSION:PAGE`. */
function placeName({ groupId }: Place, authors: Authors): string {
  const [, owner, page] = /^(\w+):(.*)$/s.exec(groupId) ?? [];
  return owner ? `${authors(owner).name}, on ${page}` : "Shared";
}

/** One of several chats or workspaces, and the control that chooses it. The first one shown stays when more come. */
function useChoice<T extends Place>(
  label: string,
  places: T[],
  authors: Authors,
): [T | undefined, ReactNode] {
  const [id, setId] = useState<string>();
  const chosen = places.find((place) => place.id === id) ?? places[0];
  if (chosen?.id !== id) setId(chosen?.id);
  const control = places.length > 1 && (
    <Select
      aria-label={label}
      className="max-w-52"
      value={chosen?.id}
      onChange={({ target }) => setId(target.value)}
    >
      {places.map((place) => (
        <option key={place.id} value={place.id}>
          {placeName(place, authors)}
        </option>
      ))}
    </Select>
  );
  return [chosen, control];
}

function Members({ members, authors }: Pick<Watched, "members"> & { authors: Authors }): ReactNode {
  return (
    <ul aria-label="Members" className="flex flex-col gap-1 max-md:gap-3">
      {members.map((member) => (
        <li key={member.id} className="flex flex-wrap items-center gap-x-3">
          <span className="border-l-4 pl-2 font-medium" style={{ borderColor: authors(member.id).colour }}>
            {authors(member.id).name}
          </span>
          <span className="wrap-anywhere flex items-center gap-1 text-muted">
            {nameOf(member)}
            <IconButton
              size="sm"
              icon={Copy}
              label="Copy session id"
              onClick={() => {
                copyText(member.id);
                toast("Session id copied");
              }}
            />
          </span>
          <Status status={member.status} />
          <span className="wrap-anywhere text-muted">on {member.pageId}</span>
          <TestBadge testRun={member.testRun} />
        </li>
      ))}
    </ul>
  );
}

const PANEL = "h-[26rem] flex-1 max-md:flex-none";

function Places({ studyId, members, chats, workspaces }: Watched & { studyId: string }): ReactNode {
  const authors = authorsAmong(members);
  const [room, roomControl] = useChoice("Which chat", chats, authors);
  const [workspace, workspaceControl] = useChoice("Which workspace", workspaces, authors);
  const [chat, setChat] = useState<ChatState & { id?: string }>({ messages: [] });
  const onUpdate = (update: ChatUpdate): void =>
    setChat((before) => ({ ...applyChatUpdate(before, update), id: room?.id }));
  const connected = useStudyEvents(studyId, room && { id: room.id, onUpdate });
  return (
    <>
      <div className="flex items-start justify-between gap-4">
        <Members members={members} authors={authors} />
        <Liveness connected={connected} />
      </div>
      <div className="flex gap-4 max-md:flex-col">
        {!room && !workspace && <Nothing>No chat or workspace has been opened yet.</Nothing>}
        {room && (
          <Panel title="Chat" controls={roomControl} className={PANEL}>
            <Chat key={room.id} chat={chat.id === room.id ? chat : undefined} authors={authors} />
          </Panel>
        )}
        {workspace && (
          <Workspace
            key={workspace.id}
            {...{ studyId, workspace, authors }}
            controls={workspaceControl}
            className={PANEL}
          />
        )}
      </div>
    </>
  );
}

interface Props {
  studyId: string;
  /** A session's id or a group's. */
  ownerId: string;
  onClose: () => void;
}

/** A group's or a participant's chats and workspaces, as they happen. They cannot tell that it is open. */
export function Watch({ studyId, ownerId, onClose }: Props): ReactNode {
  const query = useQuery({
    queryKey: liveKey(studyId, "places", ownerId),
    queryFn: () => api("GET /api/studies/{studyId}/places/{ownerId}", { studyId, ownerId }),
    gcTime: 0,
  });
  const session = query.data?.members.find(({ id }) => id === ownerId);
  const title = session ? nameOf(session) : query.data ? `Group ${ownerId.slice(0, 6)}` : "Watching";
  return (
    <Dialog size="lg" title={title} onClose={onClose}>
      {query.error instanceof ApiError && query.error.status === 404 ? (
        <Nothing>This data has been deleted.</Nothing>
      ) : (
        <Loaded query={query}>{(places) => <Places studyId={studyId} {...places} />}</Loaded>
      )}
    </Dialog>
  );
}
