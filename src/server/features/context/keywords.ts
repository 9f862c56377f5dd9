import { SMALL_WORDS } from "../search/query/terms.ts";
import { queryTerms, type Term } from "../search/words.ts";

const KEYWORDS = 12;
/** A long message is mostly pasted material, with the request at one end. */
const END_CHARS = 500;

/** English only. In other languages such words are discounted by how many pages hold them. */
const FILLER = new Set([
  ...SMALL_WORDS,
  ...`also am as but hello help here hey hi if into just know let like more no not ok out should so than thank thanks
  them then they up use will would yes`.split(/\s+/),
]);

/** "buttons" and "priced" should find "button" and "pricing". */
function loosen(word: string): Term {
  const stem = /^([a-z]{4,}?)(?:ing|ies|es|ed|s|e|y)?$/.exec(word)?.[1];
  return { word: stem ?? word, prefix: stem !== undefined };
}

/** The words of a question that are worth searching for. */
export function keywords(question: string): Term[] {
  const ends =
    question.length > 2 * END_CHARS
      ? `${question.slice(0, END_CHARS)} ${question.slice(-END_CHARS)}`
      : question;
  const terms = queryTerms(ends)
    .map(({ word }) => word)
    .filter((word) => !FILLER.has(word) && !/^[a-z]$/.test(word))
    .map(loosen);
  return [...new Map(terms.map((term) => [term.word, term])).values()]
    .sort((a, b) => b.word.length - a.word.length)
    .slice(0, KEYWORDS);
}
