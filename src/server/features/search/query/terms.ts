import { queryTerms, type Term } from "../words.ts";

/** How a request is put, as against what it is for. English only. */
const FILLER = new Set(
  `a about all an and any anything are at be been by called can containing could did do does everything file files
  find for from get give had has have how i in is it its list locate look looking me mention mentioning mentions my
  named need of on or our please regarding related s say says search see show showing some something tell that the
  their there these this those titled to us want was we were what when where which who why with you your`.split(
    /\s+/,
  ),
);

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
  return queryTerms(text).flatMap(({ word, prefix }): Term | [] => {
    if (quoted.includes(word)) return { word, prefix: false };
    return FILLER.has(word) ? [] : { word, prefix, forms: otherForms(word) };
  });
}

export const QUOTED = /["“][^"“”]+["”]/g;

export const finished = (terms: Term[]): Term[] => terms.map((term) => ({ ...term, prefix: false }));
