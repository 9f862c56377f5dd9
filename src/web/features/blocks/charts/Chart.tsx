import type { ReactNode } from "react";
import type { TotalsAsk } from "../../../../shared/blocks/asks.ts";
import type { Plot } from "../../../../shared/blocks/types.ts";
import { useTotals } from "../answers.ts";
import { Answered, NoFiles } from "../parts.tsx";
import { Bars } from "./Bars.tsx";
import { Course } from "./Course.tsx";
import { Pie } from "./Pie.tsx";
import { seriesOf } from "./series.ts";

export function Chart({ ask, plot: { chart, measure } }: { ask: TotalsAsk; plot: Plot }): ReactNode {
  return (
    <Answered answer={useTotals(ask)} subject="drive" waiting="h-52">
      {({ groups, groupBy = "type" }) => {
        if (groups.length === 0) return <NoFiles />;
        const name = `${measure === "size" ? "Size" : "Files"} by ${groupBy}`;
        const series = seriesOf(groups, groupBy, measure, chart === "line" || chart === "timeline");
        return (
          <div className="flex flex-col gap-2">
            {chart === "bar" ? (
              <Bars series={series} name={name} />
            ) : chart === "pie" ? (
              <Pie series={series} name={name} />
            ) : (
              <Course series={series} name={name} shape={chart} />
            )}
            <p aria-hidden className="text-muted text-xs">
              {name}
            </p>
          </div>
        );
      }}
    </Answered>
  );
}
