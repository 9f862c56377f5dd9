import { type ReactNode, useState } from "react";
import type { Message, Sender } from "../../../shared/conversations.ts";
import { Avatar } from "../../ui/Avatar.tsx";
import { Button } from "../../ui/Button.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { PageLink } from "../pages/navigation.tsx";
import { Images } from "./images.tsx";
import { splitMentions } from "./mentions.ts";

const LONG = { chars: 1200, lines: 16 };

interface Props {
  sender: Sender;
  at?: string;
  remark?: string;
  children: ReactNode;
}

/** A message under its sender's name. */
export function Said({ sender, at, remark, children }: Props): ReactNode {
  return (
    <article aria-label={sender.name} className="flex gap-2.5">
      <Avatar author={sender} />
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <header className="-mb-1 flex items-baseline gap-2 leading-6">
          <span className="truncate font-semibold">{sender.name}</span>
          {remark && <span className="shrink-0 text-muted text-xs">{remark}</span>}
          {at && <RelativeTime at={at} className="shrink-0 text-muted text-xs" />}
        </header>
        {children}
      </div>
    </article>
  );
}

/** A person's message, exactly as they typed it, with the pages that they mentioned as links. */
export function Question({ message }: { message: Message }): ReactNode {
  const { sender, content, createdAt, retryOf, attachments = [] } = message;
  const [whole, setWhole] = useState(false);
  const long = content.length > LONG.chars || content.split("\n").length > LONG.lines;
  return (
    <Said sender={sender} at={createdAt} remark={retryOf && "asked again"}>
      <p
        dir="auto"
        className={`wrap-anywhere whitespace-pre-wrap leading-relaxed ${long && !whole ? "line-clamp-8" : ""}`}
      >
        {splitMentions(content).map((piece, index) =>
          typeof piece === "string" ? (
            piece
          ) : (
            <PageLink
              key={index}
              pageId={piece.id}
              className="rounded bg-accent-soft px-1 py-px font-medium text-accent"
            >
              @{piece.title}
            </PageLink>
          ),
        )}
      </p>
      <Images images={attachments} />
      {long && (
        <Button
          variant="ghost"
          size="sm"
          className="-ml-2 self-start"
          data-unfolds
          onClick={() => setWhole(!whole)}
        >
          {whole ? "Show less" : "Show all"}
        </Button>
      )}
    </Said>
  );
}
