import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { FileFacts, LibraryItem } from "../../../shared/library.ts";
import { api } from "../../api.ts";
import { cx } from "../../ui/cx.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { formatSize } from "./format.ts";

const SHOWN_BYTES = 128 * 1024;

interface PaperProps {
  label: string;
  text: string;
  /** In even-width type, with its lines unbroken. */
  code: boolean;
  note?: string;
}

export function Paper({ label, text, code, note }: PaperProps): ReactNode {
  return (
    <div className="absolute inset-0 flex flex-col bg-canvas">
      {note && <p className="border-b bg-sidebar px-4 py-2 text-muted text-xs">{note}</p>}
      <section
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
        aria-label={`Contents of ${label}`}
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
          {text}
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
      {(text) => <Paper label={item.title} text={text} code={kind !== "text"} note={note} />}
    </Loaded>
  );
}
