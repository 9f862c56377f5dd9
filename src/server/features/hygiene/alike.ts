/** How many of 64 bits may differ between near-duplicates. */
const MAX_DISTANCE = 4;
/** A crowded band is searched only this far back, which keeps the whole linear. */
const MAX_COMPARISONS = 100;

type Bits = readonly [high: number, low: number];

/** Five bands of about 13 bits: one more than may differ, so near-duplicates are equal in at least one. */
const bandsOf = ([high, low]: Bits): number[] =>
  [high, high >>> 13, low, low >>> 13, ((high >>> 26) << 6) | (low >>> 26)].map(
    (bits, band) => (band << 13) | (bits & 0x1fff),
  );

function ones(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/**
 * Groups items by their `likeness`. The first of each group is the earliest in `items`, and every other is
 * close to that very one: a chain of small differences never joins two things that are far apart.
 */
export function groupAlike<T extends { likeness: string }>(
  items: T[],
  comparable: (first: T, other: T) => boolean,
): [T, ...T[]][] {
  type Group = { bits: Bits; members: [T, ...T[]] };
  const groups: Group[] = [];
  const bands = new Map<number, Group[]>();
  const nearest = (item: T, [high, low]: Bits, keys: number[]): Group | undefined => {
    for (const key of keys) {
      const found = bands
        .get(key)
        ?.findLast(
          ({ bits, members }) =>
            ones(bits[0] ^ high) + ones(bits[1] ^ low) <= MAX_DISTANCE && comparable(members[0], item),
        );
      if (found) return found;
    }
    return undefined;
  };
  for (const item of items) {
    const half = (start: number): number => Number.parseInt(item.likeness.slice(start, start + 8), 16) | 0;
    const bits: Bits = [half(0), half(8)];
    const keys = bandsOf(bits);
    const near = nearest(item, bits, keys);
    near?.members.push(item);
    if (near) continue;
    const group: Group = { bits, members: [item] };
    groups.push(group);
    for (const key of keys) {
      const band = bands.get(key) ?? [];
      if (band.push(group) > MAX_COMPARISONS) band.shift();
      bands.set(key, band);
    }
  }
  return groups.map(({ members }) => members).filter((members) => members.length > 1);
}
