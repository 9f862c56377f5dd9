import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { cx } from "../../ui/cx.ts";
import { errorMessage } from "../../ui/errorMessage.ts";
import type { Draft } from "./draft.ts";
import { labelled, type Mentioned, mentionAt } from "./mentions.ts";
import { type Finder, useOffers } from "./useOffers.tsx";

interface Mentions {
  list: ReactNode;
  /** For the text field that the list belongs to. */
  aria: ComponentProps<"textarea">;
  /** Gives whether the list took the key. */
  onKey(event: KeyboardEvent): boolean;
}

/** Offers pages after an `@` at the caret. `onPick` gets the new draft and where the caret goes. */
export function useMentions(
  draft: Draft,
  caret: number | null,
  onPick: (draft: Draft, caret: number) => void,
  finder?: Finder,
): Mentions {
  const id = useId();
  const [dismissedAt, setDismissedAt] = useState<number>();
  const [moved, setMoved] = useState({ query: "", index: 0 });
  const found = caret === null ? undefined : mentionAt(draft.text, caret, draft.mentions);
  if (!found && dismissedAt !== undefined) setDismissedAt(undefined);
  const at = found?.from === dismissedAt ? undefined : found;
  const query = at?.query ?? "";
  const { items: pages, ...search } = useOffers(at?.query, finder);
  const active = moved.query === query ? Math.min(moved.index, pages.length - 1) : 0;
  // Words that find nothing are ordinary writing.
  if (!at || (pages.length === 0 && query.includes(" "))) return { list: null, aria: {}, onKey: () => false };

  const pick = (page: Mentioned): void => {
    const mention = labelled(page, draft.mentions);
    const head = `${draft.text.slice(0, at.from)}@${mention.title} `;
    const text = head + draft.text.slice(at.from + 1 + query.length);
    onPick({ ...draft, text, mentions: [...draft.mentions, mention] }, head.length);
  };
  const onKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const page = pages[active];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const choosing = (key === "Enter" || key === "Tab") && !shiftKey;
    if (key === "Escape") setDismissedAt(at.from);
    else if (page && step) setMoved({ query, index: (active + step + pages.length) % pages.length });
    else if (page && choosing) pick(page);
    else return choosing && search.busy;
    return true;
  };
  const nothing = search.error
    ? errorMessage(search.error)
    : search.busy
      ? "Searching…"
      : finder
        ? "Nothing found"
        : "No page found";
  const list = (
    <div className="floating absolute inset-x-0 bottom-full mb-1.5 max-w-sm p-1">
      {pages.length === 0 ? (
        <p className="px-2 py-1.5 text-muted">{query || finder ? nothing : "Type a page's name"}</p>
      ) : (
        <div id={id} role="listbox" aria-label={finder ? "Files, folders and people" : "Pages"}>
          {pages.map((page, index) => (
            <button
              key={page.id}
              id={`${id}-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              className={cx(
                "flex w-full items-center gap-2 rounded-md px-2 py-1.5 text-left",
                index === active && "bg-hover",
              )}
              onPointerMove={() => setMoved({ query, index })}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => pick(page)}
            >
              {page.icon}
              <span className="max-w-[70%] shrink-0 truncate">{page.title}</span>
              <span className="truncate text-muted text-xs">
                {page.path?.slice(0, -page.title.length - 1)}
              </span>
            </button>
          ))}
        </div>
      )}
    </div>
  );
  return {
    list,
    onKey,
    aria: pages.length > 0 ? { "aria-controls": id, "aria-activedescendant": `${id}-${active}` } : {},
  };
}
