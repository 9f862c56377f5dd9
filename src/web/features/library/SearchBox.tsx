import { Search, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Input } from "../../ui/Field.tsx";
import { Spinner } from "../../ui/Spinner.tsx";

const TYPING_PAUSE_MS = 200;

interface Props {
  label: string;
  query: string;
  busy: boolean;
  onChange: (query: string) => void;
  /** The down arrow moves on to the results. */
  onLeave: () => void;
}

export function SearchBox({ label, query, busy, onChange, onLeave }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(query);
  const sent = useRef(query);
  const send = (text: string): void => {
    if (text.trim() === sent.current) return;
    sent.current = text.trim();
    onChange(sent.current);
  };
  const sendTyped = useEffectEvent(send);
  useEffect(() => {
    const timer = setTimeout(() => sendTyped(typed), typed ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [typed]);
  // The query also changes by a chip's button and by going back.
  useEffect(() => {
    if (query !== sent.current) setTyped(query);
    sent.current = query;
  }, [query]);

  return (
    <search className="relative min-w-0 flex-1">
      <span className="pointer-events-none absolute top-2 left-2.5 text-muted">
        {busy ? <Spinner /> : <Search aria-hidden />}
      </span>
      <Input
        ref={input}
        role="searchbox"
        enterKeyHint="search"
        aria-label={label}
        placeholder="Search, such as “last year’s PDFs about pricing”"
        maxLength={LIMITS.search.queryChars}
        value={typed}
        className="truncate px-8!"
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Enter") send(typed);
          else if (event.key === "Escape") setTyped("");
          else if (event.key === "ArrowDown") onLeave();
          else return;
          event.preventDefault();
        }}
      />
      {typed && (
        <IconButton
          icon={X}
          label="Clear search"
          size="sm"
          className="absolute top-1 right-1"
          onClick={() => {
            setTyped("");
            input.current?.focus();
          }}
        />
      )}
    </search>
  );
}
