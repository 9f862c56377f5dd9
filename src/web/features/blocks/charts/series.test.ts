import { expect, test } from "vitest";
import { largest, seriesOf } from "./series.ts";

const groups = (counts: Record<string, number>) =>
  Object.entries(counts).map(([key, count]) => ({ key, label: key, count, size: 100 - count }));

test.each([
  ["month", { "2025-11": 1, "2026-02": 2 }, [1, 0, 0, 2]],
  ["day", { "2024-02-28": 1, "2024-03-01": 2 }, [1, 0, 2]],
  ["year", { "1969": 1, "1971": 2 }, [1, 0, 2]],
  ["day", { "1970-01-01": 1, "2026-01-01": 2 }, [1, 2]],
] as const)("periods with no files are filled in, by %s, unless there are too many", (by, counts, values) => {
  expect(seriesOf(groups(counts), by, "count", true).points.map(({ value }) => value)).toEqual(values);
});

test("groups are ordered by the measure shown, and the smallest are summed", () => {
  const { points } = seriesOf(groups({ a: 1, b: 4, c: 2, d: 3 }), "tag", "count", false);
  expect(largest(points, 3).map(({ label, value }) => `${label} ${value}`)).toEqual([
    "b 4",
    "d 3",
    "2 others 3",
  ]);
});
