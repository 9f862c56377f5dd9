import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import { cx } from "../../ui/cx.ts";
import { Input } from "../../ui/Field.tsx";
import type { LabelEdit } from "./changes.ts";
import { tagsQuery } from "./queries.ts";

const OFFERED = 6;

const tidy = (typed: string): string =>
  typed
    .replace(/^[\s#]+/, "")
    .trim()
    .toLowerCase();

interface Props {
  driveId: string;
  /** A note says how many of several files have the tag. */
  tags: { tag: string; note?: string }[];
  /** Without it, the tags are only shown. */
  onChange?: (edit: LabelEdit) => void;
}

/** Takes a tag on Enter, a comma or leaving the field, and offers those that the drive already has. */
function TagInput({ driveId, tags, onChange }: Required<Props>): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [focused, setFocused] = useState(false);
  const [pointed, setPointed] = useState(-1);
  const known = useQuery({ ...tagsQuery(driveId), enabled: focused }).data?.items ?? [];
  const wanted = tidy(typed);
  const offers = known
    .filter(({ tag }) => focused && tag.includes(wanted) && !tags.some((has) => has.tag === tag && !has.note))
    .sort((a, b) => Number(b.tag.startsWith(wanted)) - Number(a.tag.startsWith(wanted)))
    .slice(0, OFFERED);

  const add = (names: string[], rest = ""): void => {
    const addTags = names.map(tidy).filter(Boolean);
    if (addTags.length > 0) onChange({ addTags });
    setTyped(rest);
    setPointed(-1);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter") add([offers[pointed]?.tag ?? typed]);
    else if (event.key === "ArrowDown") setPointed(Math.min(pointed + 1, offers.length - 1));
    else if (event.key === "ArrowUp") setPointed(Math.max(pointed - 1, -1));
    else return;
    event.preventDefault();
  };
  return (
    <div className="relative">
      <Input
        role="combobox"
        aria-label="Add a tag"
        aria-autocomplete="list"
        aria-expanded={offers.length > 0}
        aria-controls={id}
        aria-activedescendant={offers[pointed] && `${id}-${pointed}`}
        placeholder="Add a tag"
        autoComplete="off"
        maxLength={LIMITS.labels.tagChars * LIMITS.labels.tags}
        value={typed}
        onChange={({ target }) => {
          const names = target.value.split(",");
          add(names.slice(0, -1), names.at(-1));
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setFocused(true)}
        onBlur={() => {
          setFocused(false);
          add([typed]);
        }}
      />
      <div
        id={id}
        role="listbox"
        aria-label="Tags in this drive"
        hidden={offers.length === 0}
        className="floating absolute inset-x-0 top-9 p-1"
      >
        {offers.map(({ tag, count }, at) => (
          // biome-ignore lint/a11y/useFocusableInteractive: the field keeps the focus
          <div
            key={tag}
            id={`${id}-${at}`}
            role="option"
            aria-selected={at === pointed}
            className={cx(
              "flex h-7 cursor-pointer items-center gap-2 rounded px-2 hover:bg-hover",
              at === pointed && "bg-hover",
            )}
            onMouseDown={(event) => {
              event.preventDefault();
              add([tag]);
            }}
          >
            <span className="flex-1 truncate">{tag}</span>
            <span aria-hidden className="text-muted text-xs">
              {count.toLocaleString()}
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}

export function TagEditor({ driveId, tags, onChange }: Props): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      {tags.length > 0 && (
        <ul aria-label="Tags" className="flex flex-wrap gap-1.5">
          {tags.map(({ tag, note }) => (
            <li key={tag} className="flex h-6 min-w-0 items-center gap-1 rounded bg-hover px-2 text-xs">
              <span className="truncate">{tag}</span>
              {note && <span className="shrink-0 text-muted">{note}</span>}
              {onChange && (
                <button
                  type="button"
                  aria-label={`Remove tag ${tag}`}
                  className="-mr-2 -ml-1 flex size-6 shrink-0 items-center justify-center rounded text-muted hover:text-ink"
                  onClick={() => onChange({ removeTags: [tag] })}
                >
                  <X aria-hidden className="size-3" />
                </button>
              )}
            </li>
          ))}
        </ul>
      )}
      {onChange ? (
        <TagInput driveId={driveId} tags={tags} onChange={onChange} />
      ) : (
        tags.length === 0 && <p className="text-muted">None</p>
      )}
    </div>
  );
}
