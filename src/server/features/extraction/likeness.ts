/** Hashes of 64 bits that differ little between near-duplicates. What has too few features to tell gets none. */

const MIN_WORDS = 20;
const MIN_BITS = 4;
/** Less than this is what compression does to an even area. */
const NOISE = 1;

const hex = (bits: boolean[]): string =>
  bits
    .reduce((all, bit) => (all << 1n) | BigInt(bit), 0n)
    .toString(16)
    .padStart(16, "0");

/** A difference hash, from 8 rows of 9 grey pixels: whether each is brighter than the one before. */
export function imageLikeness(grey: Uint8Array): string | undefined {
  const bits = Array.from({ length: 64 }, (_, bit) => {
    const at = bit + (bit >> 3);
    return (grey[at + 1] ?? 0) - (grey[at] ?? 0) > NOISE;
  });
  const set = bits.filter(Boolean).length;
  return set < MIN_BITS || set > 64 - MIN_BITS ? undefined : hex(bits);
}

function hash(text: string, seed: number): number {
  let value = seed;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

/** A SimHash of the distinct pairs of neighbouring words. A Chinese or Japanese character counts as a word. */
export function textLikeness(text: string): string | undefined {
  const words =
    text
      .toLowerCase()
      .normalize("NFC")
      .match(/[\u3040-\u9fff]|[^\s\p{P}\p{S}\u3040-\u9fff]+/gu) ?? [];
  if (words.length < MIN_WORDS) return undefined;
  const pairs = new Set(words.map((word, index) => `${words[index - 1] ?? ""} ${word}`));
  const votes = new Int32Array(64);
  for (const pair of pairs) {
    const high = hash(pair, 0x811c9dc5);
    const low = hash(pair, high);
    for (let bit = 0; bit < 64; bit++)
      votes[bit] = (votes[bit] ?? 0) + (((bit < 32 ? high : low) >>> bit) & 1);
  }
  return hex(Array.from(votes, (count) => 2 * count > pairs.size));
}
