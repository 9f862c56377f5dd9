import type { ReactNode } from "react";
import { largest, type Series } from "./series.ts";

const SLICES = 6;
const percent = new Intl.NumberFormat(undefined, { style: "percent" });

/** A ring, and a legend that says all that the ring does, in the same order. */
export function Pie({ series, name }: { series: Series; name: string }): ReactNode {
  const points = largest(series.points, SLICES);
  const total = points.reduce((sum, { value }) => sum + value, 0) || 1;
  let end = 0;
  const slices = points.map((point, at) => {
    const share = point.value / total;
    end += share;
    return { ...point, share, start: end - share, color: `var(--color-chart-${at + 1})` };
  });
  const gap = slices.length > 1 ? 0.6 : 0;
  return (
    <div className="flex flex-wrap items-center justify-center gap-x-8 gap-y-3">
      <svg aria-hidden viewBox="-50 -50 100 100" className="size-40 shrink-0 -rotate-90">
        {slices.map(({ key, share, start, color }) => (
          <circle
            key={key}
            r={39}
            fill="none"
            stroke={color}
            strokeWidth={22}
            pathLength={100}
            strokeDasharray={`${Math.max(0, 100 * share - gap)} 100`}
            strokeDashoffset={-100 * start}
          />
        ))}
      </svg>
      <table aria-label={name} className="w-72 max-w-full table-fixed">
        <tbody>
          {slices.map(({ key, label, value, share, color }) => (
            <tr key={key} className="h-7">
              <th scope="row" title={label} className="truncate text-left font-normal">
                <span className="mr-2 inline-block size-2.5 rounded-sm" style={{ background: color }} />
                {label}
              </th>
              <td className="w-18 text-right tabular-nums">{series.format(value)}</td>
              <td className="w-12 text-right text-muted tabular-nums">{percent.format(share)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
