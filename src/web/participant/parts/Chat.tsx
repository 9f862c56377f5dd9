import { Bot, User } from "lucide-react";
import sprite from "lucide-static/sprite.svg?url";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { ChatMessage, Shown } from "../../../shared/studies/participation.ts";
import type { Avatar } from "../../../shared/studies/study.ts";
import { useFollowing } from "../../features/chat/useFollowing.ts";
import { cx } from "../../ui/cx.ts";
import { errorMessage } from "../../ui/errorMessage.ts";
import { useVisit } from "../context.ts";
import { Prose } from "../Prose.tsx";
import { CARD, CONTROL, PRIMARY, PROBLEM } from "../styles.ts";

/** Lucide's names come as `bot-message-square` or as `BotMessageSquare`. */
const iconId = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z\d])|[\s_]+/g, "-").toLowerCase();

function Face({ avatar, isAgent }: { avatar: Avatar | undefined; isAgent: boolean }): ReactNode {
  const round = "mt-0.5 size-8 shrink-0 rounded-full bg-hover";
  if (avatar?.image) return <img src={avatar.image} alt="" className={cx(round, "object-cover")} />;
  const Usual = isAgent ? Bot : User;
  const drawn = {
    fill: "none",
    stroke: "currentColor",
    strokeWidth: 1.75,
    strokeLinecap: "round",
    strokeLinejoin: "round",
  } as const;
  return (
    <span aria-hidden className={cx(round, "flex items-center justify-center text-muted")}>
      {avatar?.icon ? (
        <svg aria-hidden="true" className="size-4" {...drawn}>
          <use href={`${sprite}#${iconId(avatar.icon)}`} />
        </svg>
      ) : (
        <Usual />
      )}
    </span>
  );
}

type Line = Pick<ChatMessage, "senderId" | "senderType" | "name" | "content">;

function Said({
  line,
  chat: { avatars, agents },
  faint,
}: {
  line: Line;
  chat: Shown<"chat">["props"];
  faint?: boolean;
}): ReactNode {
  const { senderId, senderType, content } = line;
  const mine = senderId === useVisit().me.view.sessionId;
  if (senderType === "system") return <p className="text-center text-muted text-sm">{content}</p>;
  const isAgent = senderType === "agent";
  const agentId = senderId.slice("agent:".length);
  const number = isAgent && agents.length > 1 ? agents.indexOf(agentId) + 1 : 0;
  const avatar = isAgent
    ? (avatars.agents?.[agentId] ?? avatars.agent)
    : mine
      ? avatars.self
      : avatars.participant;
  // An agent's id is the researcher's name for it, and may give its condition away.
  const name = mine ? "You" : isAgent ? `Assistant ${number || ""}` : line.name;
  return (
    <div className={cx("flex gap-2", mine && "flex-row-reverse")}>
      <Face avatar={avatar} isAgent={isAgent} />
      <div
        className={cx(
          "min-w-0 max-w-[85%] rounded-2xl px-3.5 py-2",
          mine ? "bg-accent-soft" : "bg-hover",
          faint && "text-muted",
        )}
      >
        <p className={mine || (isAgent && !number) ? "sr-only" : "font-medium text-muted text-xs"}>{name}</p>
        {content.trim() ? (
          <Prose text={content} />
        ) : (
          <span className="motion-safe:animate-pulse">Typing…</span>
        )}
      </div>
    </div>
  );
}

const TYPING_PAUSE_MS = 2000;

/** Reports each spell of typing, which a pause or a sent message ends. */
function useTypingHooks(componentId: string, hooks: string[]): { typed(): void; stop(): void } {
  const { report } = useVisit();
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  const tell = (hook: string): void => {
    if (hooks.includes(hook)) report({ type: "event", componentId, hook, data: { event: hook } });
  };
  const stop = (): void => {
    if (pause.current !== undefined) tell("onTypingStop");
    clearTimeout(pause.current);
    pause.current = undefined;
  };
  const typed = (): void => {
    if (pause.current === undefined) tell("onTypingStart");
    clearTimeout(pause.current);
    pause.current = setTimeout(stop, TYPING_PAUSE_MS);
  };
  return { typed, stop };
}

export function Chat({ id: componentId, hooks, props }: Shown<"chat">): ReactNode {
  const { placeholder, ended } = props;
  const { me, report } = useVisit();
  const { sessionId, timeIsUp } = me.view;
  const chat = me.chats.get(componentId);
  const { scroller, toEnd } = useFollowing(0, undefined);
  const [typed, setTyped] = useState("");
  const [sent, setSent] = useState<{ id: string; content: string }[]>([]);
  const [problem, setProblem] = useState("");
  const typing = useTypingHooks(componentId, hooks);
  const seen = useRef<Set<string>>(undefined);
  useEffect(() => {
    if (!chat) return;
    const fresh = seen.current ? chat.messages.filter(({ id }) => !seen.current?.has(id)) : [];
    seen.current = new Set(chat.messages.map(({ id }) => id));
    for (const { id: messageId, senderId, senderType } of hooks.includes("onMessageReceive") ? fresh : [])
      if (senderId !== sessionId)
        report({
          type: "event",
          componentId,
          hook: "onMessageReceive",
          data: { messageId, senderId, senderType },
        });
  });

  const send = (): void => {
    const content = typed.trim();
    if (!content) return;
    typing.stop();
    const { id, saved } = me.say(componentId, content);
    setSent((all) => [...all, { id, content }]);
    setTyped("");
    setProblem("");
    toEnd();
    saved.catch((error: unknown) => {
      setSent((all) => all.filter((each) => each.id !== id));
      setTyped((now) => [content, now].filter(Boolean).join("\n"));
      setProblem(`Not sent. ${errorMessage(error)}`);
    });
  };
  const closed = ended || timeIsUp;
  return (
    <section aria-label="Chat" className={cx(CARD, "flex h-[min(30rem,70dvh)] flex-col")}>
      <div
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
        tabIndex={0}
        role="log"
        aria-label="Messages"
        className="min-h-0 flex-1 overflow-y-auto rounded-t-xl p-3"
      >
        <div className="flex flex-col gap-3">
          {chat?.messages.map((message) => (
            <Said key={message.id} line={message} chat={props} />
          ))}
          {chat?.writing && (
            <div aria-hidden>
              <Said
                line={{
                  senderId: chat.writing.senderId,
                  senderType: "agent",
                  name: "",
                  content: chat.writing.text,
                }}
                chat={props}
              />
            </div>
          )}
          {sent
            .filter(({ id }) => !chat?.messages.some((message) => message.id === id))
            .map(({ id, content }) => (
              <Said
                key={id}
                line={{ senderId: sessionId, senderType: "participant", name: "", content }}
                chat={props}
                faint
              />
            ))}
          {ended && <p className="text-center text-muted text-sm">This chat has ended.</p>}
        </div>
      </div>
      <p role="alert" className={cx(PROBLEM, "px-3 pb-2 empty:hidden")}>
        {problem}
      </p>
      <div className="flex items-end gap-2 border-t p-2">
        <textarea
          aria-label="Message"
          rows={1}
          dir="auto"
          enterKeyHint="send"
          value={typed}
          disabled={closed}
          placeholder={placeholder}
          maxLength={LIMITS.study.messageChars}
          className={cx(CONTROL, "field-sizing-content max-h-32 resize-none")}
          onChange={({ target }) => {
            setTyped(target.value);
            typing.typed();
          }}
          onKeyDown={(event) => {
            // Safari ends a composition before the Enter that confirms it, and marks that key with 229.
            if (
              event.key !== "Enter" ||
              event.shiftKey ||
              event.nativeEvent.isComposing ||
              event.keyCode === 229
            )
              return;
            event.preventDefault();
            send();
          }}
        />
        <button type="button" disabled={closed} className={PRIMARY} onClick={send}>
          Send
        </button>
      </div>
    </section>
  );
}
