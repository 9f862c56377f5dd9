import { isDate } from "../../../../shared/blocks/grammar.ts";
import type { Measure } from "../../../../shared/blocks/types.ts";
import type { GroupBy, LibraryTotals } from "../../../../shared/library.ts";
import { formatSize } from "../../library/format.ts";

export interface Point {
  key: string;
  label: string;
  value: number;
}

export interface Series {
  points: Point[];
  format(value: number): string;
}

/** Past this many periods, each would be narrower than a pixel. */
const PERIODS = 1500;

const LABELS: Partial<Record<GroupBy, Intl.DateTimeFormatOptions>> = {
  day: { dateStyle: "medium" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

/** Adds the periods with no files, so that equal distances are equal times. Keys are ISO dates, cut short. */
function withGaps(points: Point[], by: GroupBy): Point[] {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return points;
  const values = new Map(points.map(({ key, value }) => [key, value]));
  const label = new Intl.DateTimeFormat(undefined, { ...LABELS[by], timeZone: "UTC" });
  const filled: Point[] = [];
  for (const date = new Date(first.key); filled.length < PERIODS && !Number.isNaN(date.getTime()); ) {
    const key = date.toISOString().slice(0, first.key.length);
    filled.push({ key, label: label.format(date), value: values.get(key) ?? 0 });
    if (key >= last.key) return filled;
    if (by === "day") date.setUTCDate(date.getUTCDate() + 1);
    else date.setUTCMonth(date.getUTCMonth() + (by === "month" ? 1 : 12));
  }
  return points;
}

export function seriesOf(
  groups: LibraryTotals["groups"],
  by: GroupBy,
  measure: Measure,
  overTime: boolean,
): Series {
  const points = groups.map((group) => ({ key: group.key, label: group.label, value: group[measure] }));
  const format = measure === "size" ? formatSize : (value: number): string => value.toLocaleString();
  if (!isDate(by)) return { format, points: points.sort((a, b) => b.value - a.value) };
  return { format, points: overTime ? withGaps(points, by) : points };
}

/** At most `most` points: the largest in their order, then the sum of the rest. */
export function largest(points: Point[], most: number): Point[] {
  if (points.length <= most) return points;
  const kept = new Set(points.toSorted((a, b) => b.value - a.value).slice(0, most - 1));
  const rest = points.filter((point) => !kept.has(point));
  const value = rest.reduce((sum, point) => sum + point.value, 0);
  return [
    ...points.filter((point) => kept.has(point)),
    { key: " rest", label: `${rest.length} others`, value },
  ];
}

export const peakOf = (points: Point[]): number => Math.max(1, ...points.map(({ value }) => value));
