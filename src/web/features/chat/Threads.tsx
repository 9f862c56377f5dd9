import { useQuery } from "@tanstack/react-query";
import { Check, MessagesSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../api.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Popover } from "../../ui/Popover.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";

interface Props {
  pageId: string;
  shown: number;
  onShow: (thread: number) => void;
}

function ThreadList({ pageId, shown, onShow }: Props): ReactNode {
  const query = useQuery({
    queryKey: ["threads", pageId],
    queryFn: () => api("GET /api/pages/{pageId}/threads", { pageId }),
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {({ items }) =>
        items.map(({ thread, title, turns, updatedAt }, index) => (
          <button
            key={thread}
            type="button"
            aria-current={thread === shown}
            className="flex w-full items-center gap-2 rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-hover"
            onClick={() => onShow(thread)}
          >
            <span className="min-w-0 flex-1">
              <span className="block truncate">{title || "New thread"}</span>
              <span className="text-muted text-xs">
                {index === 0 && "Current · "}
                {turns} {turns === 1 ? "question" : "questions"}
                {updatedAt && " · "}
                {updatedAt && <RelativeTime at={updatedAt} />}
              </span>
            </span>
            {thread === shown && <Check aria-hidden className="text-accent" />}
          </button>
        ))
      }
    </Loaded>
  );
}

export function Threads({ onShow, ...rest }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Popover
      label="Threads"
      className="w-80 p-1"
      open={open}
      onOpenChange={setOpen}
      trigger={<IconButton icon={MessagesSquare} label="Threads" />}
    >
      <ThreadList
        {...rest}
        onShow={(thread) => {
          setOpen(false);
          onShow(thread);
        }}
      />
    </Popover>
  );
}
