import type { ReactNode } from "react";
import type { Overview } from "../../../../shared/studies/monitor.ts";
import { counted } from "../../../../shared/transfer.ts";
import { Button } from "../../../ui/Button.tsx";
import { cx } from "../../../ui/cx.ts";
import { RelativeTime } from "../../../ui/RelativeTime.tsx";
import { OPENER, Panel, STATUSES, Status, TABLE } from "./parts.tsx";

const ORDER = ["connected", "away", "completed"] as const;
const SCOPES: Record<string, string> = {
  session: "Participants by",
  group: "Groups by",
  pool: "Groups by treatment, in the pool",
};

export function Totals({ sessions, connected, completed, groups, tokens }: Overview): ReactNode {
  const totals: [string, number, string?][] = [
    ["Started", sessions],
    ["Connected", connected],
    ["Completed", completed, `(${Math.floor((100 * completed) / sessions)}%)`],
    ["Groups", groups],
    ["Tokens used", tokens],
  ];
  return (
    <dl className="grid @xl:grid-cols-5 grid-cols-3 gap-2">
      {totals.map(([label, value, note]) => (
        <div key={label} className="rounded-lg bg-subtle px-3 py-2">
          <dt className="text-muted text-xs">{label}</dt>
          <dd className="wrap-anywhere font-semibold @xl:text-xl text-base tabular-nums">
            {value.toLocaleString()}
            {note && <span className="font-normal text-muted text-xs"> {note}</span>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** `parts` are colours with their shares of the whole width. */
function Bar({ parts }: { parts: [string, number][] }): ReactNode {
  return (
    <div aria-hidden className="flex h-1.5 overflow-hidden rounded-full bg-subtle">
      {parts.map(([colour, share]) => (
        <span key={colour} className={colour} style={{ width: `${100 * share}%` }} />
      ))}
    </div>
  );
}

type PagesProps = Overview & { chosen: string; onChoose: (pageId: string) => void };

export function Pages({ pages, sessions, chosen, onChoose }: PagesProps): ReactNode {
  return (
    <Panel title="Pages">
      <table className={cx(TABLE, "max-sm:[&_tr>*+*]:pl-0!")}>
        <thead>
          <tr>
            <th className="w-full">Page</th>
            {ORDER.map((status) => (
              <th key={status} className="text-right">
                <Status status={status} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {pages.map((page) => (
            <tr key={page.pageId} className={cx(page.pageId === chosen && "bg-accent-soft")}>
              <th scope="row">
                <button
                  type="button"
                  title="List only the participants on this page"
                  aria-pressed={page.pageId === chosen}
                  className={cx(OPENER, "wrap-anywhere")}
                  onClick={() => onChoose(page.pageId === chosen ? "" : page.pageId)}
                >
                  {page.pageId}
                </button>
                <Bar parts={ORDER.map((status) => [STATUSES[status].colour, page[status] / sessions])} />
              </th>
              {ORDER.map((status) => (
                <td key={status} className={cx("text-right", page[status] === 0 && "text-muted")}>
                  {page[status].toLocaleString()}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

export function Queues({ queues }: Overview): ReactNode {
  if (queues.length === 0) return null;
  return (
    <Panel title="Queues">
      <table className={TABLE}>
        <thead>
          <tr>
            <th>Pool</th>
            <th className="text-right">Waiting</th>
            <th className="text-right">Connected</th>
            <th className="text-right">First joined</th>
          </tr>
        </thead>
        <tbody>
          {queues.map(({ poolId, waiting, connected, since }) => (
            <tr key={poolId}>
              <td className="wrap-anywhere">{poolId}</td>
              <td className="text-right">{waiting.toLocaleString()}</td>
              <td className="text-right">{connected.toLocaleString()}</td>
              <td className="text-right">
                <RelativeTime at={since} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

export function Conditions({ conditions }: Overview): ReactNode {
  if (conditions.length === 0) return null;
  return (
    <Panel title="Conditions">
      {conditions.map(({ scope, name, counts }) => {
        const most = counts.reduce((most, { count }) => Math.max(most, count), 1);
        return (
          <table key={`${scope}:${name}`} className="m-3 not-last:mb-0 tabular-nums">
            <caption className="wrap-anywhere pb-1 text-left text-muted text-xs">
              {SCOPES[scope]} “{name}”
            </caption>
            <tbody>
              {counts.map(({ condition, count }) => (
                <tr key={condition}>
                  <th scope="row" className="wrap-anywhere w-1/3 py-0.5 pr-3 text-left font-normal">
                    {condition}
                  </th>
                  <td>
                    <Bar parts={[["bg-chart-2", count / most]]} />
                  </td>
                  <td className="w-14 text-right">{count.toLocaleString()}</td>
                </tr>
              ))}
            </tbody>
          </table>
        );
      })}
    </Panel>
  );
}

type ErrorsProps = Overview["agentErrors"] & { onWatch: (sessionId: string) => void };

export function AgentErrors({ count, latest, onWatch }: ErrorsProps): ReactNode {
  if (count === 0) return null;
  const total = <span className="text-danger text-xs">{counted(count, "failure")}</span>;
  return (
    <Panel title="Agents' errors" controls={total} className="border-danger/50">
      <ul className="divide-y">
        {latest.map(({ id, sessionId, agentId, message, at }) => (
          <li key={id} className="flex items-center gap-3 px-3 py-1.5">
            <p className="wrap-anywhere min-w-0 flex-1">
              <span className="font-medium">{agentId}:</span> {message}{" "}
              <RelativeTime at={at} className="whitespace-nowrap text-muted text-xs" />
            </p>
            <Button size="sm" onClick={() => onWatch(sessionId)}>
              Open chat
            </Button>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
