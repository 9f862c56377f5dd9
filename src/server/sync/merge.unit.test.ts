import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyHunks, diffHunks } from "../../shared/hunks.ts";
import { normalizeText } from "../../shared/text.ts";
import { merge } from "./merge.ts";

const SEEDED = {
  seed: Number(process.env.TEST_SEED ?? 20270102),
  numRuns: Number(process.env.TEST_RUNS ?? 1000),
};

function merged(base: string, wanted: string, current: string) {
  const { edits, overlaps } = merge(base, normalizeText(wanted), current);
  return { text: applyHunks(current, edits), overlaps };
}

describe("changes that do not overlap", () => {
  test.each([
    ["different words of a line", "one two three", "ONE two THREE", "one 2 three", "ONE 2 THREE"],
    [
      "typing on after a replaced word",
      "Meet on Thursday",
      "Meet on Friday",
      "Meet on Thursday at noon",
      "Meet on Friday at noon",
    ],
    ["a full stop after a replaced word", "on Thursday", "on Friday", "on Thursday.", "on Friday."],
    ["both append a line", "a\n", "a\nagent\n", "a\nperson\n", "a\nperson\nagent\n"],
    ["an append while the last line is being typed", "a\n", "a\nagent\n", "a\nper", "a\nagent\nper"],
    ["the same change twice", "a b c", "a x c", "a x c d", "a x c d"],
    [
      "one of several equal lines",
      "- x\n- x\n- x\n",
      "top\n- x\n- x\n- x\n",
      "- x\n- x y\n- x\n",
      "top\n- x\n- x y\n- x\n",
    ],
    [
      "different words of a Chinese sentence",
      "我们星期四在北京开会",
      "我们星期五在北京开会",
      "我们星期四在上海开会",
      "我们星期五在上海开会",
    ],
    ["neighbouring emoji", "👩‍👩‍👧 and 👍🏽", "👩‍👩‍👦 and 👍🏽", "👩‍👩‍👧 and 👍🏿", "👩‍👩‍👦 and 👍🏿"],
    ["a line deleted above an edit", "a\nb\nc\n", "a\nc\n", "a\nb\nC\n", "a\nC\n"],
    ["a write with CRLF", "a\nb\n", "A\r\nb\r\n", "a\nb c\n", "A\nb c\n"],
  ])("%s", (_, base, wanted, current, expected) => {
    expect(merged(base, wanted, current)).toEqual({ text: expected, overlaps: [] });
  });
});

describe("overlaps leave the person's text alone", () => {
  test.each([
    ["the same word", "on Thursday", "on Friday", "on Thursdays"],
    ["typing inside a rewritten phrase", "the quick fox", "a slow dog", "the quick brown fox"],
    ["typing in a deleted line", "a\nb\nc\n", "a\nc\n", "a\nb more\nc\n"],
    ["typing at the start of a deleted line", "a\nb\nc\n", "a\nc\n", "a\nso b\nc\n"],
    ["typing on at the end of a deleted last line", "a\nb", "a", "a\nb more"],
    ["editing a line that the person deleted", "a\nb c\nd\n", "a\nb x\nd\n", "a\nd\n"],
    ["two words at one spot", "a ", "a agent", "a person"],
    ["halves of a Chinese word", "星期四开会", "星期五开会", "礼拜四开会"],
    ["parts of one emoji", "👍🏽", "👎🏽", "👍🏿"],
    ["a letter and its accent", "cafe", "cafes", "cafe\u0301"],
  ])("%s", (_, base, wanted, current) => {
    const { text, overlaps } = merged(base, wanted, current);
    expect(text).toBe(current);
    expect(overlaps).toHaveLength(1);
  });

  test("a rewritten sentence is skipped whole, and the rest is applied", () => {
    const result = merged(
      "Lunch is served at noon\n\nold\n",
      "Dinner is cooked at seven\n\nnew\n",
      "Lunch is eaten at noon\n\nold\n",
    );
    expect(result).toEqual({
      text: "Lunch is eaten at noon\n\nnew\n",
      overlaps: [{ current: "Lunch is eaten at noon", wanted: "Dinner is cooked at seven" }],
    });
  });
});

const WORDS = [
  "the",
  "a",
  "naïve",
  "e\u0301te\u0301",
  "会议",
  "東京",
  "한국어",
  "👩‍👩‍👧",
  "👍🏽",
  "🇯🇵",
  "𝒳",
  "**b**",
  "-",
  "x",
];
const word = fc.constantFrom(...WORDS);
const line = fc.oneof(fc.array(word, { maxLength: 6 }), fc.constantFrom(["-", "x"], ["-", "x"], []));
const lines = fc.array(line, { minLength: 1, maxLength: 12 });
const step = fc.record({
  kind: fc.constantFrom("insert", "replace", "delete", "addLine", "deleteLine"),
  line: fc.nat(),
  at: fc.nat(),
  script: fc.constantFrom("w", "文", "é"),
});
type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;
const steps = fc.array(step, { minLength: 1, maxLength: 4 });

const render = (text: string[][], newline = "\n") => text.map((words) => words.join(" ") + newline).join("");
const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);

/** Each word that `who` writes occurs nowhere else. */
function edit(base: string[][], all: Step[], who: string, mayTouch = (_line: number) => true) {
  const text = base.map((words) => [[...words]]);
  for (const [n, { kind, line, at, script }] of all.entries()) {
    const slot = mayTouch(line % base.length) ? text[line % base.length] : undefined;
    const words = slot?.[0];
    if (!slot || !words) continue;
    const fresh = `${script}${who}${n}`;
    if (kind === "addLine") slot.push([fresh]);
    else if (kind === "deleteLine") slot.shift();
    else
      words.splice(at % (words.length + 1), kind === "insert" ? 0 : 1, ...(kind === "delete" ? [] : [fresh]));
  }
  return text;
}

describe("properties", () => {
  test("a diff gives the new text, and never cuts a character apart", () => {
    const text = fc
      .array(fc.constantFrom(...WORDS, " ", "\n", "\n", "."), { maxLength: 60 })
      .map((parts) => parts.join(""));
    const graphemes = new Intl.Segmenter();
    fc.assert(
      fc.property(text, text, (before, after) => {
        const hunks = diffHunks(before, after);
        expect(applyHunks(before, hunks)).toBe(after);
        const edges = [...[...graphemes.segment(before)].map(({ index }) => index), before.length];
        for (const { from, to } of hunks) expect(edges).toEqual(expect.arrayContaining([from, to]));
      }),
      SEEDED,
    );
  });

  test("no person's word is lost, doubled or run into another, and a clean merge has all the agent's", () => {
    let clean = 0;
    fc.assert(
      fc.property(lines, steps, steps, fc.constantFrom("\n", "\r\n"), (base, person, agent, newline) => {
        const current = render(edit(base, person, "P").flat());
        const wanted = render(edit(base, agent, "A").flat(), newline);
        const { text, overlaps } = merged(render(base), wanted, current);
        const by = (who: string, source: string) => wordsOf(source).filter((found) => found.includes(who));
        expect(by("P", text)).toEqual(by("P", current));
        expect(text).not.toContain("\r");
        if (overlaps.length > 0) return;
        clean++;
        expect(by("A", text)).toEqual(by("A", wanted));
        expect([...WORDS, ...wordsOf(current), ...wordsOf(wanted)]).toEqual(
          expect.arrayContaining(wordsOf(text)),
        );
      }),
      SEEDED,
    );
    expect(clean).toBeGreaterThan(SEEDED.numRuns / 3);
  });

  test("edits to different sections merge exactly, and undo removes only the agent's", () => {
    fc.assert(
      fc.property(lines, steps, steps, (body, person, agent) => {
        const personal = (index: number) => index % 2 === 0;
        const typed = edit(body, person, "P", personal);
        const written = edit(body, agent, "A", (index) => !personal(index));
        const sections = (pick: (index: number) => string[][] | undefined) =>
          render(body.flatMap((_, index) => [[`# Part${index}`], ...(pick(index) ?? [])]));
        const base = sections((index) => body.slice(index, index + 1));
        const current = sections((index) => typed[index]);
        const wanted = sections((index) => written[index]);
        const both = sections((index) => (personal(index) ? typed : written)[index]);
        expect(merged(base, wanted, current)).toEqual({ text: both, overlaps: [] });
        expect(merged(wanted, base, both)).toEqual({ text: current, overlaps: [] });
      }),
      SEEDED,
    );
  });

  test("changing one word in two ways is always a conflict", () => {
    fc.assert(
      fc.property(lines, lines, word, word, (above, below, left, right) => {
        const around = (middle: string) => render([...above, [left, middle, right], ...below]);
        const { text, overlaps } = merged(around("Thursday"), around("Friday"), around("Thursdays"));
        expect(text).toBe(around("Thursdays"));
        expect(overlaps).toEqual([{ current: "Thursdays", wanted: "Friday" }]);
      }),
      SEEDED,
    );
  });
});

test("texts with nothing in common still diff correctly, within the time cap", () => {
  const text = (seed: number) =>
    fc.sample(fc.constantFrom("a ", "b ", "c\n", "d "), { seed, numRuns: 100_000 }).join("");
  const [before, after] = [text(1), text(2)];
  expect(applyHunks(before, diffHunks(before, after)) === after).toBe(true);
});
