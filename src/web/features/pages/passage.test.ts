import { expect, test } from "vitest";
import { findPassage } from "./passage.ts";

/** The text with the found passage in brackets, for a snippet whose matches are between bars. */
function found(text: string, snippet: string) {
  const parts = snippet.split("|").map((part, at) => ({ text: part, match: at % 2 === 1 }));
  const range = findPassage(text, parts);
  return range && `${text.slice(0, range.from)}[${text.slice(range.from, range.to)}]${text.slice(range.to)}`;
}

test.each([
  ["A plan.\n- The **launch** plan", "The |launch| |plan|", "A plan.\n- The **[launch]** plan"],
  ["plan one\nplan two", "|plan| two", "plan one\n[plan] two"],
  ["A planet has a plan", "…has a |plan|", "A planet has a [plan]"],
  ["東京\n明日は東京へ", "明日は|東京|へ", "東京\n明日は[東京]へ"],
  ["Since rewritten", "The |plan|", undefined],
  ["Only the title matched", "Only the title matched", undefined],
])("a passage is found in %j", (text, snippet, marked) => {
  expect(found(text, snippet)).toBe(marked);
});
