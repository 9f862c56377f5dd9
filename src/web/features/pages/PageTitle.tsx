import { type ReactNode, useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { renamePage, unnamedPageId } from "./changes.ts";

interface Props {
  page: PageSummary;
  /** Called on Enter, to move on to the page's body. */
  onEnter?: () => void;
}

/** The page's large title, which its editors change in place. It has no margins of its own. */
export function PageTitle({ page, onEnter }: Props): ReactNode {
  const [draft, setDraft] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (unnamedPageId.get() !== page.id) return;
    unnamedPageId.set(undefined);
    field.current?.focus();
    field.current?.select();
  }, [page.id]);

  if (!page.can.edit) return <h1 className="page-title">{page.title}</h1>;
  return (
    <h1 className="page-title relative" aria-label={page.title}>
      {/* The hidden copy gives the field its height. */}
      <span className="invisible">{draft ?? page.title} </span>
      <textarea
        ref={field}
        aria-label="Title"
        placeholder="Untitled"
        maxLength={LIMITS.titleChars}
        value={draft ?? page.title}
        className="absolute inset-0 size-full resize-none overflow-hidden outline-none"
        onChange={(event) => setDraft(event.target.value.replace(/\s*\n\s*/g, " "))}
        onBlur={() => {
          if (draft !== undefined) renamePage(page, draft);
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
    </h1>
  );
}
