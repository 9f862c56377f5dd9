import { type ReactNode, useState } from "react";
import type { ChatState } from "../../../../shared/studies/participation.ts";
import { Button } from "../../../ui/Button.tsx";
import { RelativeTime } from "../../../ui/RelativeTime.tsx";
import { LoadingState } from "../../../ui/states.tsx";
import { Markdown } from "../../chat/Markdown.tsx";
import type { Authors } from "./authors.ts";
import { Nothing } from "./parts.tsx";

const AT_ONCE = 100;

interface SaidProps {
  senderId: string;
  text: string;
  note: ReactNode;
  authors: Authors;
}

function Said({ senderId, text, note, authors }: SaidProps): ReactNode {
  const { name, colour } = authors(senderId);
  return (
    <div className="wrap-anywhere border-l-2 pl-2.5" style={{ borderColor: colour }}>
      <p className="text-xs">
        <span className="font-medium">{name}</span> <span className="text-muted">{note}</span>
      </p>
      {senderId.startsWith("agent:") ? (
        <Markdown text={text} />
      ) : (
        <p dir="auto" className="whitespace-pre-wrap">
          {text}
        </p>
      )}
    </div>
  );
}

/** `chat` is undefined until its history has come. */
export function Chat({ chat, authors }: { chat: ChatState | undefined; authors: Authors }): ReactNode {
  const [shown, setShown] = useState(AT_ONCE);
  if (!chat) return <LoadingState label="Loading the chat" />;
  const { messages, writing } = chat;
  if (messages.length === 0 && !writing) return <Nothing>Nothing has been said yet.</Nothing>;
  return (
    // Reversed, so that the browser keeps the newest in view unless the reader has scrolled away.
    <div
      role="log"
      aria-label="Messages"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      tabIndex={0}
      className="flex min-h-0 flex-col-reverse overflow-y-auto -outline-offset-2"
    >
      <div className="flex flex-col gap-3 p-3">
        {messages.length > shown && (
          <Button size="sm" className="self-center" onClick={() => setShown(shown + AT_ONCE)}>
            Show earlier messages
          </Button>
        )}
        {messages.slice(-shown).map(({ id, senderId, content, createdAt }) => (
          <Said
            key={id}
            senderId={senderId}
            text={content}
            note={<RelativeTime at={createdAt} />}
            authors={authors}
          />
        ))}
        {writing && <Said {...writing} note="is writing…" authors={authors} />}
      </div>
    </div>
  );
}
