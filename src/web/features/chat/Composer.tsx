import { useMutation } from "@tanstack/react-query";
import { ArrowUp, AtSign, Square } from "lucide-react";
import { nanoid } from "nanoid";
import { type KeyboardEvent, type ReactNode, type RefObject, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { LIMITS } from "../../../shared/limits.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { type Draft, draftOf } from "./draft.ts";
import { AttachButton, attachImages, Images, useUploading } from "./images.tsx";
import { withLinks } from "./mentions.ts";
import type { ConversationSource, Outgoing } from "./source.ts";
import { useMentions } from "./useMentions.tsx";
import type { Finder } from "./useOffers.tsx";

const TYPING_EVERY_MS = 3000;
/** Safari ends a composition before the Enter that confirms it, which then has only this code to show for it. */
const IME_KEY_CODE = 229;
const TEXT = "wrap-anywhere whitespace-pre-wrap px-3 pt-2.5 pb-1 leading-relaxed max-md:text-base";

interface Props {
  source: ConversationSource;
  field: RefObject<HTMLTextAreaElement | null>;
  placeholder: string;
  context: Pick<Outgoing, "pageContext" | "bucketId">;
  finder?: Finder;
  /** Shown beside the buttons: what goes along with the message. */
  chips?: ReactNode;
  onSent: () => void;
  /** Present while there is a run to stop. */
  onStop?: () => void;
}

/** The message box. Its text stays in it until the server has stored the message. */
export function Composer({
  source,
  field,
  placeholder,
  context,
  finder,
  chips,
  onSent,
  onStop,
}: Props): ReactNode {
  const store = draftOf(source.key);
  const draft = store.use();
  const [caret, setCaret] = useState<number | null>(null);
  const typedAt = useRef(0);
  const put = (next: Draft, at: number): void => {
    flushSync(() => store.set(next));
    field.current?.focus();
    field.current?.setSelectionRange(at, at);
    setCaret(at);
  };
  const mentions = useMentions(draft, caret, put, finder);
  const { images = [] } = draft;
  const coming = useUploading(source.key);

  const send = useMutation({
    async mutationFn(): Promise<void> {
      const sent = store.get();
      const content = withLinks(sent.text, sent.mentions).trim();
      if (content.length > LIMITS.chatMessageChars)
        throw new Error(
          `A message holds at most ${LIMITS.chatMessageChars.toLocaleString("en")} characters. Put the text in a page, and mention it.`,
        );
      const people = sent.mentions.filter(({ person, title }) => person && content.includes(`@${title}`));
      const [mentions, attachments] = [people, sent.images ?? []].map((some) => some.map(({ id }) => id));
      const message = JSON.stringify([content, attachments]);
      const attempt = sent.attempt?.message === message ? sent.attempt : { id: nanoid(), message };
      store.set({ ...sent, attempt });
      await source.send({ id: attempt.id, content, mentions, attachments, ...context });
      // What was typed meanwhile begins the next message.
      const now = store.get();
      const text = now.text.startsWith(sent.text) ? now.text.slice(sent.text.length) : now.text;
      const later = now.images?.filter(({ id }) => !attachments?.includes(id));
      store.set({ text, mentions: text ? now.mentions : [], images: later });
      typedAt.current = 0;
    },
    onSuccess: onSent,
  });
  const ready = (/\S/.test(draft.text) || images.length > 0) && coming === 0 && !send.isPending;

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (mentions.onKey(event)) event.preventDefault();
    // A touch keyboard has no Shift+Enter, so there Enter makes a new line.
    else if (event.key === "Enter" && !event.shiftKey && !matchMedia("(pointer: coarse)").matches) {
      event.preventDefault();
      if (ready) send.mutate();
    }
  };
  const type = ({ value, selectionEnd }: HTMLTextAreaElement): void => {
    store.set({ ...store.get(), text: value });
    setCaret(selectionEnd);
    if (!value || Date.now() - typedAt.current < TYPING_EVERY_MS) return;
    typedAt.current = Date.now();
    // A lost hint is not worth a message.
    source.typing?.().catch(() => {});
  };
  const startMention = (): void => {
    const at = field.current?.selectionEnd ?? draft.text.length;
    const head = draft.text.slice(0, at).replace(/\w$/, "$& ");
    put({ ...draft, text: `${head}@${draft.text.slice(at)}` }, head.length + 1);
  };

  return (
    <div data-keep-clear className="relative">
      {mentions.list}
      {send.error && (
        <p role="alert" className="mb-1.5 rounded-md bg-danger-soft px-3 py-2 text-danger">
          Not sent. {errorMessage(send.error)}
        </p>
      )}
      <div className="rounded-xl border bg-raised shadow-xs has-[textarea:focus]:border-accent">
        <Images
          images={images}
          coming={coming}
          className="px-3 pt-3"
          onRemove={(image) => store.set({ ...draft, images: images.filter((other) => other !== image) })}
        />
        <div className="relative">
          {/* The hidden copy gives the field its height. */}
          <div className={`${TEXT} invisible max-h-[35dvh] overflow-hidden`}>
            {draft.text.slice(0, 5000)}{" "}
          </div>
          <textarea
            ref={field}
            dir="auto"
            aria-label="Message"
            aria-autocomplete="list"
            {...mentions.aria}
            placeholder={placeholder}
            value={draft.text}
            className={`${TEXT} absolute inset-0 size-full resize-none outline-none placeholder:truncate`}
            onChange={({ target }) => type(target)}
            onSelect={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
            onBlur={() => setCaret(null)}
            onKeyDown={onKeyDown}
            onPaste={(event) => {
              // Word and Excel put a picture of the copied text beside it. A copied file comes with at most its name.
              const { files, types } = event.clipboardData;
              if (
                !source.attach ||
                files.length === 0 ||
                (types.includes("text/plain") && types.includes("text/html"))
              )
                return;
              event.preventDefault();
              void attachImages(source, files);
            }}
          />
        </div>
        <div className="flex items-center gap-1 p-1.5">
          <IconButton icon={AtSign} label={finder ? "Mention" : "Mention a page"} onClick={startMention} />
          {source.attach && <AttachButton source={source} />}
          <div className="flex min-w-0 flex-1 gap-1">{chips}</div>
          {onStop && (
            <Button size="sm" onClick={onStop}>
              <Square aria-hidden className="size-3! fill-current" /> Stop
            </Button>
          )}
          <IconButton
            icon={ArrowUp}
            label="Send"
            shortcut="Enter"
            variant="primary"
            disabled={!ready}
            onClick={() => {
              send.mutate();
              field.current?.focus();
            }}
          />
        </div>
      </div>
    </div>
  );
}
