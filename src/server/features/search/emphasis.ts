/**
 * How much a page dwells on a word: BM25's measure, in steps. It is known when the page is indexed, so the
 * best pages for one word are read from the top step down, without scoring all the others that hold it.
 */

/** Each is a letter, put before the word. From the strongest. */
export const STEPS = [..."abcdefgh"];

const USUAL_WORDS = 300;
/** Twice in a page of usual length. Each step is √2 times the one below. */
const LEAST = 2;

/** The words that a page dwells on, each after its step's letter. */
export function emphasized(words: string[]): string[] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const least = LEAST * (0.25 + (0.75 * words.length) / USUAL_WORDS);
  const marked: string[] = [];
  for (const [word, count] of counts) {
    if (count < least) continue;
    const above = Math.floor(2 * Math.log2(count / least));
    marked.push(STEPS[Math.max(0, STEPS.length - 1 - above)] + word);
  }
  return marked;
}
