import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { FileFacts, LibraryItem } from "../../../shared/library.ts";
import type { Snippet } from "../../../shared/search.ts";
import { api } from "../../api.ts";
import { cx } from "../../ui/cx.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { findPassage, sought } from "../pages/passage.ts";
import { formatSize } from "./format.ts";

const SHOWN_BYTES = 128 * 1024;

const reveal = (mark: HTMLElement | null): void => mark?.scrollIntoView({ block: "center" });

/** A file's text, with the match of the search that led here marked and brought into view. */
function WithMatch({ pageId, text }: { pageId: string; text: string }): ReactNode {
  const hit = sought.use();
  const [snippet, setSnippet] = useState<Snippet>();
  useEffect(() => {
    if (hit?.id !== pageId) return;
    setSnippet(hit.snippet);
    sought.set(undefined);
  }, [hit, pageId]);
  const range = useMemo(() => findPassage(text, snippet), [text, snippet]);
  if (!range) return text;
  return (
    <>
      {text.slice(0, range.from)}
      <mark key={range.from} ref={reveal} className="bg-warning-soft text-ink outline-2 outline-warning">
        {text.slice(range.from, range.to)}
      </mark>
      {text.slice(range.to)}
    </>
  );
}

interface PaperProps {
  item: LibraryItem;
  text: string;
  /** In even-width type, with its lines unbroken. */
  code: boolean;
  note?: string;
}

export function Paper({ item, text, code, note }: PaperProps): ReactNode {
  return (
    <div className="absolute inset-0 flex flex-col bg-canvas">
      {note && <p className="border-b bg-sidebar px-4 py-2 text-muted text-xs">{note}</p>}
      <section
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
        aria-label={`Contents of ${item.title}`}
        className="min-h-0 flex-1 overflow-auto -outline-offset-2"
      >
        <pre
          className={cx(
            "p-5 leading-relaxed [tab-size:4]",
            code
              ? "w-max font-mono text-xs"
              : "wrap-anywhere mx-auto max-w-3xl whitespace-pre-wrap font-sans",
          )}
        >
          <WithMatch pageId={item.id} text={text} />
        </pre>
      </section>
    </div>
  );
}

/** A text file as it is written, or the start of a large one. */
export function TextPreview({ item, file }: { item: LibraryItem; file: FileFacts }): ReactNode {
  const { version, size, kind } = file;
  const isCut = size > SHOWN_BYTES;
  const query = useQuery({
    queryKey: ["file-start", item.id, version],
    staleTime: Number.POSITIVE_INFINITY,
    queryFn: async ({ signal }) => {
      const headers: HeadersInit = isCut ? { range: `bytes=0-${SHOWN_BYTES - 1}` } : {};
      const input = { pageId: item.id, version };
      const response = await api.fetch("GET /api/pages/{pageId}/file", input, { headers, signal });
      const text = legacyHookDecode(new Uint8Array(await response.arrayBuffer()));
      // The cut may have gone through a character.
      return isCut ? text.replace(/\uFFFD$/, "") : text;
    },
  });
  const cut = `The first ${formatSize(SHOWN_BYTES)} of ${formatSize(size)}. Download the file for the rest.`;
  const note = isCut ? cut : size === 0 ? "This file is empty." : undefined;
  return (
    <Loaded query={query}>
      {(text) => <Paper item={item} text={text} code={kind !== "text"} note={note} />}
    </Loaded>
  );
}
