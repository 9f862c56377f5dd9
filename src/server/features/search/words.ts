/** Both databases are given words made here, so that they agree on what a word is. */

/** Scripts that are written without spaces, or whose words carry their particles. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ーｰﾞﾟ\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const WORD = new RegExp(
  `((?:[${UNSPACED}]\\p{M}*)+)|[[\\p{L}\\p{N}]--[${UNSPACED}]][[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]*|\\p{Extended_Pictographic}`,
  "gv",
);
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "v");
const NON_ASCII = /[^\0-\x7f]+/g;
/** Accents, Hebrew and Arabic vowel points, the soft hyphen and variation selectors. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|[\ufe00-\ufe0f]|\u00ad/g;
/** Letters that Unicode does not decompose, and what people type for them. */
const TYPED_AS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
};
const TYPED = new RegExp(`[${Object.keys(TYPED_AS).join("")}]`, "g");
const WORD_CHARS = 64;

/** Text without its case and accents. Line breaks stay as they are. */
export const fold = (text: string): string =>
  text.toLowerCase().replace(NON_ASCII, (run) =>
    run
      // As letters, "™" would join the word before it.
      .replaceAll("™", " ")
      .normalize("NFKD")
      .toLowerCase()
      .replace(IGNORED, "")
      .replace(TYPED, (letter) => TYPED_AS[letter] ?? letter)
      .normalize("NFC"),
  );

/** What is compared to tell that a query is exactly a title. */
export const titleKey = (title: string): string => fold(title).replace(/\s+/g, " ").trim();

export const isUnspaced = (word: string): boolean => STARTS_UNSPACED.test(word);

/** Each word of a text where it stands. A run of unspaced script counts as one. */
export const wordsAt = (text: string): Iterable<RegExpExecArray> => text.matchAll(WORD);

const clip = (word: string): string =>
  word.length > WORD_CHARS ? word.slice(0, WORD_CHARS).toWellFormed() : word;

const pairs = (chars: string[]): string[] => chars.slice(1).map((char, index) => chars[index] + char);

/** The words to index. Unspaced script gives each character and each pair, so any part of it is found. */
export function indexWords(text: string): string[] {
  const words: string[] = [];
  for (const word of fold(text).match(WORD) ?? []) {
    if (word.charCodeAt(0) < 128 || !isUnspaced(word)) words.push(clip(word));
    else for (const part of [...word, ...pairs([...word])]) words.push(part);
  }
  return words;
}

export interface Term {
  word: string;
  /** Whether it also stands for longer words that start with it. */
  prefix: boolean;
  /** Other words that do as well, such as its plural. */
  forms?: string[];
}

/** A term as single words, any one of which satisfies it. */
export const spellings = ({ word, prefix, forms = [] }: Term): Term[] => [
  { word, prefix },
  ...forms
    .filter((form) => !(prefix && form.startsWith(word)))
    .map((form) => ({ word: form, prefix: false })),
];

/** A name with spaces where its case changes or its digits start: "myPDFReport2025" has four parts. */
export const nameParts = (name: string): string =>
  name.replace(
    /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\p{N})|(?<=\p{N})(?=\p{L}{3})/gu,
    " ",
  );

/** The words that a query asks for. Everything else in it, operators included, only separates them. */
export function queryTerms(query: string): Term[] {
  const words = (fold(query).match(WORD) ?? []).flatMap((word) =>
    isUnspaced(word) && [...word].length > 1 ? pairs([...word]) : [clip(word)],
  );
  return [...new Set(words)].map((word) => ({
    word,
    prefix: !isUnspaced(word) && words.indexOf(word) === words.length - 1,
  }));
}

const LINK_TARGET =
  /\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*){0,3}(?: "[^"\n]*")?\)|(?<![\w/])\/(?:p|api\/pages)\/[a-z0-9]{20}\b(?:\/file)?/g;

/** Markdown without the addresses of its links and images, which a reader does not see. */
export const withoutTargets = (markdown: string): string =>
  markdown.replace(LINK_TARGET, (target) => (target.startsWith("]") ? "]" : ""));
