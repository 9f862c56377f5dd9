import type { LibrarySort } from "../../../../shared/library.ts";
import { queryTerms, type Term } from "../words.ts";

/** English words that say nothing of a subject. */
export const SMALL_WORDS =
  `about all an and any are at be been by can could did do does for from get give had has have
  how in is it its me my need of on or our please say says see show some tell that the their there these this those
  to us want was we were what when where which who why with you your`.split(/\s+/);

const ORDERS: [RegExp, LibrarySort][] = [
  [/\b(?:largest|biggest)\b/i, "largest"],
  [/\bsmallest\b/i, "smallest"],
  [/\b(?:newest|latest|recent|recently)\b/i, "newest"],
  [/\b(?:oldest|earliest)\b/i, "oldest"],
];

/** How a request is put, as against what it is for. */
const FILLER = new Set([
  ...SMALL_WORDS,
  ...`a am anything biggest called containing earliest everything file files find i largest latest list locate look
  looking many mention mentioning mentions most much named newest oldest recent recently regarding related s search
  showing smallest something titled ve whats wheres would`.split(/\s+/),
]);

/** Words that are filler only as part of a phrase: "M" is also a size, and "like" a button. */
const PHRASES =
  /\b(?:I|we)(?:['’]d|\s+would)\s+like\b|\b(?:I|we|you|they)['’](?:m|d|ll|re)\b|\btrying\s+to\b/gi;

/** The order that a text asks for, as in "the largest videos". */
export const orderOf = (text: string): LibrarySort | undefined =>
  ORDERS.find(([pattern]) => pattern.test(text.replace(QUOTED, "")))?.[1];

const IRREGULAR = [
  ["person", "people"],
  ["child", "children"],
  ["man", "men"],
  ["woman", "women"],
  ["mouse", "mice"],
  ["foot", "feet"],
  ["tooth", "teeth"],
  ["goose", "geese"],
  ["leaf", "leaves"],
  ["knife", "knives"],
  ["wolf", "wolves"],
  ["shelf", "shelves"],
  ["analysis", "analyses"],
  ["index", "indices", "indexes"],
];
/** These are not each other's plurals. */
const NO_PLURAL = new Set([
  "new",
  "news",
  "len",
  "lens",
  "http",
  "https",
  "canva",
  "io",
  "ios",
  "his",
  "its",
]);

/** The word's plural or singular. A form that is no word finds nothing, and so does no harm. */
function otherForms(word: string): string[] {
  const irregular = IRREGULAR.find((forms) => forms.includes(word));
  if (irregular) return irregular.filter((form) => form !== word);
  if (!/^[a-z]{3,}$/.test(word) || NO_PLURAL.has(word)) return [];
  if (/..[^aeiou]ies$/.test(word)) return [`${word.slice(0, -3)}y`, word.slice(0, -1)];
  if (/(?:[sxz]|[cs]h|..o)es$/.test(word)) return [word.slice(0, -2), word.slice(0, -1)];
  if (/(?:ss|[xz]|[cs]h)$/.test(word)) return [`${word}es`];
  if (/[ui]s$/.test(word)) return [`${word}es`, word.slice(0, -1)];
  if (word.endsWith("s")) return [word.slice(0, -1)];
  if (/[^aeiou]y$/.test(word)) return [`${word.slice(0, -1)}ies`];
  return word.endsWith("o") ? [`${word}s`, `${word}es`] : [`${word}s`];
}

export const isFiller = (text: string): boolean => queryTerms(text).every(({ word }) => FILLER.has(word));

/**
 * The words of a text that say what is looked for, each in the singular and the plural. Quoted words are all
 * kept, as they are. The word that ends the text may be unfinished.
 */
export function subjectTerms(text: string): Term[] {
  const quoted = queryTerms((text.match(QUOTED) ?? []).join(" ")).map(({ word }) => word);
  // "IT" and "US" are names.
  const acronyms: string[] = /[a-z]/.test(text) ? (text.match(/\b(?!AND\b|OR\b)[A-Z]{2,3}\b/g) ?? []) : [];
  const plain = text.replace(new RegExp(`(${QUOTED.source})|${PHRASES.source}`, "gi"), "$1");
  return queryTerms(plain).flatMap(({ word, prefix }): Term | [] => {
    if (quoted.includes(word) || (FILLER.has(word) && acronyms.includes(word.toUpperCase())))
      return { word, prefix: false };
    return FILLER.has(word) ? [] : { word, prefix, forms: otherForms(word) };
  });
}

export const QUOTED = /["“][^"“”]+["”]/g;

export const finished = (terms: Term[]): Term[] => terms.map((term) => ({ ...term, prefix: false }));
