import { mayHoldBlocks } from "./fences.ts";
import { BLOCKS, COMPONENTS } from "./grammar.ts";

const FIELDS = [...Object.values(BLOCKS), ...Object.values(COMPONENTS)].flatMap(({ fields }) =>
  Object.entries(fields),
);
const namesOf = (shown: boolean): string =>
  FIELDS.flatMap(([name, { kind }]) => (["line", "markdown"].includes(kind) === shown ? name : [])).join("|");

const FENCE = /^( {0,3})(`{3,}|~{3,})[ \t]*block[ \t]*$([\s\S]*?)(?:^\1\2|$(?![\s\S]))/gim;
const QUERIES = /^queries:.*(?:\n .*)*/m;
const SETTING = new RegExp(`^[ -]*(?:(?:id|type|${namesOf(false)}):.*|(?:${namesOf(true)}):)`, "gm");

/** Markdown without its blocks' ids, searches and settings, so that one page's search does not find another's. */
export const withoutSettings = (markdown: string): string =>
  mayHoldBlocks(markdown)
    ? markdown.replace(FENCE, (_, __, ___, body: string) => body.replace(QUERIES, "").replace(SETTING, ""))
    : markdown;
