import type { ReactNode } from "react";
import type { Snippet } from "../../../shared/search.ts";

/** A passage with its matches marked. With little room, `lead` keeps only so many characters before the first. */
export function Marked({ snippet, lead }: { snippet: Snippet; lead?: number }): ReactNode {
  return snippet.map(({ text, match }, at) => {
    if (match)
      return (
        <mark key={`${at}`} className="bg-transparent font-semibold text-ink">
          {text}
        </mark>
      );
    const isLong = at === 0 && snippet.length > 1 && lead !== undefined && text.length > lead;
    return isLong ? `…${text.slice(-lead - 1).replace(/^\S*\s*/, "")}` : text;
  });
}
