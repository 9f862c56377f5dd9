import { expect, test } from "vitest";
import { type Edit, replayOf } from "./history.ts";

test("every frame has the text and the authors that editing character by character gives", () => {
  let seed = 7;
  const below = (limit: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const typed = new Map<string | null, string[]>([
    [null, []],
    ["note", []],
  ]);
  const edits: Edit[] = [];
  const expected = [structuredClone(typed)];
  while (edits.length < 650) {
    const [field, author] = [below(2) ? null : "note", "ABC".charAt(below(3))];
    const marks = typed.get(field) ?? [];
    const [position, inserted] = [below(marks.length + 1), "wxyz".slice(below(5))];
    const gone = marks.splice(position, below(4), ...[...inserted].map((letter) => author + letter));
    const deleted = gone.map((mark) => mark[1]).join("");
    edits.push({ timestamp: "", testRun: null, author, field, position, deleted, inserted });
    expected.push(structuredClone(typed));
  }
  const frameAfter = replayOf(edits);
  for (const count of [1, 650, 0, 400, 399, 200, ...Array.from({ length: 50 }, () => below(651))]) {
    for (const [field, marks] of expected[count] ?? []) {
      const spans = frameAfter(count).get(field) ?? [];
      expect(spans.flatMap(({ author, text }) => [...text].map((letter) => author + letter))).toEqual(marks);
      expect(spans.every(({ author, text }, index) => text && author !== spans[index - 1]?.author)).toBe(
        true,
      );
    }
  }
});
