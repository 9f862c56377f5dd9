import { type ComponentProps, type ReactNode, useState } from "react";
import { LIMITS } from "../../shared/limits.ts";

interface Props extends Pick<ComponentProps<"textarea">, "ref" | "aria-label" | "placeholder" | "onFocus"> {
  value: string;
  /** Called on Enter or on leaving the field, and only if something was typed. */
  onSave: (typed: string) => void;
  onEnter?: (() => void) | undefined;
}

/** A title that is changed where it stands, wrapping as text does. Escape drops what was typed. */
export function InlineText({ value, onSave, onEnter, ...field }: Props): ReactNode {
  const [draft, setDraft] = useState<string>();
  return (
    <span className="wrap-anywhere relative block whitespace-pre-wrap">
      {/* The hidden copy gives the field its height. */}
      <span className="invisible">{draft ?? value} </span>
      <textarea
        {...field}
        maxLength={LIMITS.titleChars}
        value={draft ?? value}
        className="absolute inset-0 size-full resize-none overflow-hidden outline-none [text-decoration:inherit]"
        onChange={(event) => setDraft(event.target.value.replace(/\s*\n\s*/g, " "))}
        onBlur={() => {
          if (draft !== undefined) onSave(draft);
          setDraft(undefined);
        }}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Escape") setDraft(undefined);
          if (event.key !== "Enter") return;
          event.preventDefault();
          event.currentTarget.blur();
          onEnter?.();
        }}
      />
    </span>
  );
}
