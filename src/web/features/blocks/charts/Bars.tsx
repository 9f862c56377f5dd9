import type { ReactNode } from "react";
import { largest, peakOf, type Series } from "./series.ts";

const BARS = 12;

/** Bars lie on their side, where names have room. They are a table, to a screen reader as to the eye. */
export function Bars({ series, name }: { series: Series; name: string }): ReactNode {
  const points = largest(series.points, BARS);
  const peak = peakOf(points);
  return (
    <table aria-label={name} className="w-full table-fixed">
      <tbody>
        {points.map(({ key, label, value }) => (
          <tr key={key} className="h-7">
            <th scope="row" title={label} className="w-[28%] truncate pr-3 text-left font-normal">
              {label}
            </th>
            <td>
              <div className="mr-16 flex items-center gap-2">
                <div
                  className="h-4 min-w-px shrink-0 rounded-sm bg-chart-1"
                  style={{ width: `${(100 * value) / peak}%` }}
                />
                <span className="whitespace-nowrap text-muted text-xs tabular-nums">
                  {series.format(value)}
                </span>
              </div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
