const LETTER = String.raw`[\p{L}\p{N}\p{M}_]`;
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmer}\p{scx=Myanmar}]`;
/** What belongs to the character before it: accents, skin tones, flag tags and joined emoji. */
const ATTACHED = String.raw`(?:[\p{M}\p{Emoji_Modifier}\u{E0020}-\u{E007F}]|\u200d\p{Extended_Pictographic}?)*`;

// Intl.Segmenter slows down with the length of its input, so it gets short runs, and only where it is needed.
const TOKEN = new RegExp(
  [
    `((?:[${UNSPACED}&&${LETTER}]\\p{M}*){1,100})`,
    `[${LETTER}--${UNSPACED}]+(?:['’][${LETTER}--${UNSPACED}]+)*`,
    String.raw`\p{Regional_Indicator}{2}`,
    String.raw`\n`,
    `.${ATTACHED}`,
  ].join("|"),
  "gsv",
);
const segmenter = new Intl.Segmenter("und", { granularity: "word" });

/** Words, and single spaces, marks and emoji. Joined, they give the text back. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  for (const [token, unspaced] of text.matchAll(TOKEN)) {
    if (unspaced) for (const { segment } of segmenter.segment(unspaced)) words.push(segment);
    else words.push(token);
  }
  return words;
}

const ENDS_IN_LETTER = new RegExp(`${LETTER}$`, "u");
const STARTS_WITH_LETTER = new RegExp(`^${LETTER}`, "u");

/** Whether putting these texts side by side would run two words together. */
export const wouldFuse = (left: string, right: string): boolean =>
  ENDS_IN_LETTER.test(left.slice(-2)) && STARTS_WITH_LETTER.test(right);
