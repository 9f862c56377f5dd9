import { isFiller } from "../src/server/features/search/query/terms.ts";
import type { Text } from "./corpus.ts";

export type Queries = Record<"rare" | "two-word" | "common" | "literal", string[]>;

/** Patterns with no plain text, of the sort that people look for. The last two have no telling shape either. */
export const PATTERNS = [
  "[0-9]{3}-[0-9]{2}-[0-9]{4}",
  "[0-9]{4}( [0-9]{4}){3}",
  "[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}",
  "([0-9a-f]{2}:){5}[0-9a-f]{2}",
  "[$][0-9]+[.][0-9]{2}",
  "[0-9]{1,2}/[0-9]{1,2}/[0-9]{4}",
  "[a-z]{40,}",
  "^[A-Z][a-z]+( [A-Z][a-z]+){9}",
];

/** Patterns that many pages match, so that both sides stop early. */
export const FREQUENT_PATTERNS = [
  "[0-9]{4}-[0-9]{2}-[0-9]{2}",
  "[a-z]+@[a-z]+[.][a-z]+",
  "[A-Z]{3,}_[A-Z]{3,}",
];

const evenly = <T>(all: T[], count: number): T[] =>
  all.filter((_, index) => index % Math.ceil(all.length / count) === 0);

/** Queries that are drawn from the pages by how many of them hold each word. */
export function drawQueries(pages: Text[]): Queries {
  const wordsOf = ({ content }: Text): string[] => content.toLowerCase().match(/\b[a-z]{5,14}\b/g) ?? [];
  const held = new Map<string, number>();
  for (const page of pages)
    for (const word of new Set(wordsOf(page))) held.set(word, (held.get(word) ?? 0) + 1);
  const words = [...held].sort((a, b) => b[1] - a[1]).filter(([word]) => !isFiller(word));
  const rare = words.filter(([, count]) => count <= 20).map(([word]) => word);
  // Words that stand together somewhere, as those that people search for do.
  const pairs = evenly(pages, 200).flatMap(({ content }) => {
    const found =
      content.slice(content.indexOf(" ", content.length / 2)).match(/\b[a-z]{5,14} [a-z]{5,14}\b/g) ?? [];
    return found.find((pair) => !pair.split(" ").some(isFiller)) ?? [];
  });
  return {
    rare: evenly(rare, 60),
    "two-word": evenly([...new Set(pairs)], 40),
    common: words.slice(0, 12).map(([word]) => word),
    literal: evenly(rare.slice(1), 8).map((word) => `(?i)\\b${word}\\b\\W*\\w*`),
  };
}
