import type { Snippet } from "../../../shared/search.ts";
import { createStore } from "../../ui/store.ts";

/** The search hit that was last chosen, until its page has shown the passage. */
export const sought = createStore<{ id: string; snippet?: Snippet } | undefined>(undefined);

/**
 * Where a snippet's first match is in the text that it came from. A snippet has lost its markup, so this is in
 * the line that has the match and the most of its other words.
 */
export function findPassage(text: string, snippet: Snippet = []): { from: number; to: number } | undefined {
  const at = snippet.findIndex(({ match }) => match);
  const match = snippet[at]?.text;
  if (!match) return undefined;
  const words = new Set(snippet.flatMap((part) => part.text.match(/[\p{L}\p{N}]+/gu) ?? []));
  const before = snippet[at - 1]?.text.replace(/^…/, "") ?? "";
  let best: { from: number; held: number } | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\n]+/g)) {
    const first = line.indexOf(match);
    if (first < 0) continue;
    const held = [...words].filter((word) => line.includes(word)).length;
    if (best && held <= best.held) continue;
    const exact = line.indexOf(before + match);
    best = { from: index + (exact < 0 ? first : exact + before.length), held };
    if (held === words.size) break;
  }
  return best && { from: best.from, to: best.from + match.length };
}
