import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";
import { peakOf, type Series } from "./series.ts";

interface Props {
  series: Series;
  name: string;
  shape: "line" | "timeline";
}

/** Values from left to right, as a line or as columns. The pointer or the arrow keys read out each one. */
export function Course({ series: { points, format }, name, shape }: Props): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const last = points.length - 1;
  const at = Math.min(pointed ?? last, last);
  const peak = peakOf(points);
  const heightOf = (value: number): number => (100 * value) / peak;
  const line = points.map(({ value }, index) => `${index + 0.5},${100 - heightOf(value)}`).join(" ");
  const width = Math.min(0.8, points.length / 12);
  const columns = points.map(
    ({ value }, index) => `M${index + (1 - width) / 2},100v${-heightOf(value)}h${width}V100`,
  );
  const { label = "", value = 0 } = points[at] ?? {};

  const point = (index: number): void => setPointed(Math.max(0, Math.min(last, index)));
  function onPointerMove({ clientX, currentTarget }: PointerEvent): void {
    const box = currentTarget.getBoundingClientRect();
    point(Math.floor(((clientX - box.left) / box.width) * points.length));
  }
  function onKeyDown(event: KeyboardEvent): void {
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    point(index);
  }

  return (
    <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1.5 text-muted text-xs tabular-nums">
      <p aria-hidden className="col-start-2 truncate text-right">
        {label} <span className="ml-1 font-medium text-ink">{format(value)}</span>
      </p>
      <div aria-hidden className="-my-2 flex flex-col justify-between text-right">
        <span>{format(peak)}</span>
        <span>{format(0)}</span>
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label={name}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={`${label}: ${format(value)}`}
        className="relative h-40 border-y"
        onPointerMove={onPointerMove}
        onPointerLeave={() => setPointed(undefined)}
        onKeyDown={onKeyDown}
      >
        <svg
          aria-hidden
          viewBox={`0 0 ${points.length} 100`}
          preserveAspectRatio="none"
          className="size-full overflow-visible"
        >
          {pointed !== undefined && <rect x={at} width={1} height={100} className="fill-hover" />}
          {shape === "timeline" ? (
            <path d={columns.join("")} className="fill-chart-1" />
          ) : (
            <>
              <polygon points={`0.5,100 ${line} ${last + 0.5},100`} className="fill-chart-1/10" />
              <polyline
                points={line}
                vectorEffect="non-scaling-stroke"
                strokeLinejoin="round"
                className="fill-none stroke-2 stroke-chart-1"
              />
            </>
          )}
        </svg>
        {shape === "line" && (
          <span
            className="-translate-1/2 absolute size-2 rounded-full bg-chart-1"
            style={{ left: `${(100 * (at + 0.5)) / points.length}%`, top: `${100 - heightOf(value)}%` }}
          />
        )}
      </div>
      <div aria-hidden className="col-start-2 flex justify-between gap-4">
        <span className="truncate only:mx-auto">{points[0]?.label}</span>
        {last > 0 && <span className="truncate">{points[last]?.label}</span>}
      </div>
    </div>
  );
}
