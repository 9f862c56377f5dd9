import { type ReactNode, useMemo, useState } from "react";
import { diffHunks } from "../../../shared/hunks.ts";
import { Button } from "../../ui/Button.tsx";

const CONTEXT_LINES = 2;
const CONTEXT_CHARS = 400;
/** Laying out a megabyte of text, or thousands of changes, at once would freeze the tab. */
const CHUNK_CHARS = 20_000;
const CHUNK_CHANGES = 200;

function Fold({ label, onClick }: { label: string; onClick: () => void }): ReactNode {
  return (
    <Button variant="ghost" size="sm" className="my-1 flex! w-full bg-subtle text-xs" onClick={onClick}>
      {label}
    </Button>
  );
}

function Chunked({ text }: { text: string }): ReactNode {
  const [shown, setShown] = useState(CHUNK_CHARS);
  if (text.length <= shown) return text;
  return (
    <>
      {text.slice(0, shown).toWellFormed()}
      <Fold label="Show more" onClick={() => setShown(shown * 4)} />
    </>
  );
}

/** Unchanged text, of which only the lines next to a change show at first. */
function Unchanged({ text, first, last }: { text: string; first: boolean; last: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const head = first
    ? ""
    : text
        .slice(0, CONTEXT_CHARS)
        .split("\n")
        .slice(0, CONTEXT_LINES + 1)
        .join("\n");
  const tail = last
    ? ""
    : text
        .slice(-CONTEXT_CHARS)
        .split("\n")
        .slice(-CONTEXT_LINES - 1)
        .join("\n");
  const folded = text.slice(head.length, Math.max(head.length, text.length - tail.length));
  const lines = folded.split("\n").length - 1;
  if (open || (lines < 4 && folded.length < CONTEXT_CHARS)) return <Chunked text={text} />;
  return (
    <>
      {head}
      <Fold
        label={lines > 1 ? `Show ${lines} unchanged lines` : "Show unchanged text"}
        onClick={() => setOpen(true)}
      />
      {tail}
    </>
  );
}

/** A change of nothing but line breaks would otherwise be invisible. */
const visible = (text: string): string => (text.trim() ? text : text.replaceAll("\n", "↵\n"));

/** What changed between two texts, word by word. The comparison is time-capped, and coarser past the cap. */
export function TextDiff({ before, after }: { before: string; after: string }): ReactNode {
  const hunks = useMemo(() => diffHunks(before, after), [before, after]);
  const [shown, setShown] = useState(CHUNK_CHANGES);
  const end = hunks.at(-1)?.to;
  if (end === undefined) return <p className="text-muted">The text did not change.</p>;
  return (
    <div className="wrap-anywhere whitespace-pre-wrap leading-relaxed">
      {hunks.slice(0, shown).map(({ from, to, text }, index) => (
        <span key={from}>
          <Unchanged text={before.slice(hunks[index - 1]?.to ?? 0, from)} first={index === 0} last={false} />
          {from < to && (
            <del className="rounded-xs bg-danger-soft text-danger">
              <Chunked text={visible(before.slice(from, to))} />
            </del>
          )}
          {text && (
            <ins className="rounded-xs bg-success-soft text-success no-underline">
              <Chunked text={visible(text)} />
            </ins>
          )}
        </span>
      ))}
      {hunks.length > shown ? (
        <Fold label={`Show more of the ${hunks.length} changes`} onClick={() => setShown(shown * 4)} />
      ) : (
        <Unchanged text={before.slice(end)} first={false} last />
      )}
    </div>
  );
}
