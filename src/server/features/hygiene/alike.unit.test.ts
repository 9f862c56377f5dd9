import fc from "fast-check";
import { expect, test } from "vitest";
import { groupAlike } from "./alike.ts";

const item = (bits: bigint) => ({ likeness: bits.toString(16).padStart(16, "0") });
const flipped = (bits: bigint, places: number[]) =>
  places.reduce((all, at) => all ^ (1n << BigInt(at)), bits);

test("two hashes are a group exactly when at most four bits differ", () => {
  const places = fc.uniqueArray(fc.integer({ min: 0, max: 63 }), { maxLength: 8 });
  fc.assert(
    fc.property(fc.bigInt({ min: 0n, max: 2n ** 64n - 1n }), places, (bits, changed) => {
      const groups = groupAlike([item(bits), item(flipped(bits, changed))], () => true);
      expect(groups).toHaveLength(changed.length <= 4 ? 1 : 0);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a chain of small differences does not join its ends", () => {
  const chain = [0n, 0xfn, 0xffn].map(item);
  expect(groupAlike(chain, () => true)).toEqual([chain.slice(0, 2)]);
});

test("the work stays linear when every hash is the same", () => {
  let comparisons = 0;
  groupAlike(Array(5000).fill(item(1n)), () => ++comparisons < 0);
  expect(comparisons).toBeLessThanOrEqual(5000 * 500);
});
