import { type ReactNode, useState } from "react";
import type { UsageGroup } from "../../../shared/usage.ts";
import { Button } from "../../ui/Button.tsx";
import { Section } from "../../ui/Section.tsx";
import { figure } from "./caps.tsx";

const FIRST_ROWS = 10;
const FIGURE = "px-3 py-2 text-right tabular-nums";

interface Props<Row> {
  by: string;
  rows: Row[];
  nameOf(row: Row): string;
  /** Narrows the screen to one row. */
  onPick?(row: Row): void;
  today?(row: Row): ReactNode;
}

export function Breakdown<Row extends UsageGroup>({
  by,
  rows,
  nameOf,
  onPick,
  today,
}: Props<Row>): ReactNode {
  const [all, setAll] = useState(false);
  if (rows.length === 0) return null;
  return (
    <Section title={`By ${by.toLowerCase()}`}>
      <div className="overflow-x-auto rounded-lg border">
        <table className="w-full">
          <thead className="text-muted text-xs [&_th]:font-medium">
            <tr>
              <th className="w-full px-3 py-2 text-left">{by}</th>
              <th className={`${FIGURE} max-sm:hidden`}>Calls</th>
              <th className={FIGURE}>Input</th>
              <th className={FIGURE}>Output</th>
              {today && <th className={`${FIGURE} whitespace-nowrap`}>Today / cap</th>}
            </tr>
          </thead>
          <tbody>
            {(all ? rows : rows.slice(0, FIRST_ROWS)).map((row) => (
              <tr key={row.id} className="border-t">
                <th scope="row" className="min-w-24 px-3 py-2 text-left font-normal [overflow-wrap:anywhere]">
                  {onPick ? (
                    <button type="button" className="text-left hover:underline" onClick={() => onPick(row)}>
                      {nameOf(row)}
                    </button>
                  ) : (
                    nameOf(row)
                  )}
                </th>
                <td className={`${FIGURE} max-sm:hidden`}>{figure(row.calls)}</td>
                <td className={FIGURE}>{figure(row.inputTokens)}</td>
                <td className={FIGURE}>{figure(row.outputTokens)}</td>
                {today && <td className={`${FIGURE} sm:whitespace-nowrap`}>{today(row)}</td>}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {!all && rows.length > FIRST_ROWS && (
        <Button size="sm" className="mt-2" onClick={() => setAll(true)}>
          Show all {figure(rows.length)}
        </Button>
      )}
    </Section>
  );
}
