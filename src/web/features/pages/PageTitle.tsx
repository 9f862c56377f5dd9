import { type ReactNode, useEffect, useRef } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { InlineText } from "../../ui/InlineText.tsx";
import { renamePage, unnamedPageId } from "./changes.ts";

interface Props {
  page: PageSummary;
  /** Called on Enter, to move on to the page's body. */
  onEnter?: () => void;
}

/** The page's large title, which its editors change in place. It has no margins of its own. */
export function PageTitle({ page, onEnter }: Props): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (unnamedPageId.get() !== page.id) return;
    unnamedPageId.set(undefined);
    field.current?.focus();
    field.current?.select();
  }, [page.id]);

  if (!page.can.edit) return <h1 className="page-title">{page.title}</h1>;
  return (
    <h1 className="page-title" aria-label={page.title}>
      <InlineText
        ref={field}
        aria-label="Title"
        placeholder="Untitled"
        value={page.title}
        onSave={(title) => renamePage(page, title)}
        onEnter={onEnter}
      />
    </h1>
  );
}
