import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Gauge, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  CLOSED_AGENT,
  PURPOSES,
  type Purpose,
  tokensOf,
  type UsageReport,
  type UsageSpender,
} from "../../../shared/usage.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { showDialog } from "../../ui/dialogs.tsx";
import { Select } from "../../ui/Field.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Section } from "../../ui/Section.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { Breakdown } from "./Breakdown.tsx";
import { figure, OwnCapDialog, showCaps } from "./caps.tsx";

const PERIODS = { 1: "Today", 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last year" };

/** The one member, agent or model that the screen is narrowed to. */
interface Only {
  field: "userId" | "agentId" | "model";
  id: string;
  name: string;
}

const nameOf = ({ name }: UsageSpender): string => name ?? CLOSED_AGENT;
const dayName = ({ id }: { id: string }): string =>
  new Date(id).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

function Today({ report, cap }: { report: UsageReport; cap: number | null }): ReactNode {
  const { everyone, today, resetsAt, caps } = report;
  const reached = cap !== null && today >= cap;
  const time = new Date(resetsAt).toLocaleTimeString(undefined, { timeStyle: "short" });
  return (
    <Section
      title={everyone ? "The workspace today" : "Your tokens today"}
      description={`A day ends at midnight UTC, which is ${time} for you.`}
      action={everyone && <Button onClick={() => showCaps(caps)}>Set caps</Button>}
    >
      <p>
        <span className="font-semibold text-xl tabular-nums">{figure(today)}</span>{" "}
        <span className="text-muted">
          {cap === null ? "tokens, with no cap" : `of ${figure(cap)} tokens`}
        </span>
      </p>
      {cap !== null && (
        <div aria-hidden className="mt-2 h-1.5 overflow-hidden rounded-full bg-subtle">
          <div
            className={cx("h-full", reached ? "bg-danger" : "bg-accent")}
            style={{ width: `${reached ? 100 : (100 * today) / cap}%` }}
          />
        </div>
      )}
      {reached && (
        <p className="mt-2 text-danger">The cap is reached. No model answers until it resets or is raised.</p>
      )}
    </Section>
  );
}

function Tables({ report, onPick }: { report: UsageReport; onPick(only: Only): void }): ReactNode {
  const spenders = (scope: "member" | "agent", by: string, field: Only["field"]): ReactNode => {
    const today = (row: UsageSpender): ReactNode => (
      <>
        <span className={cx(row.cap !== null && row.today >= row.cap && "text-danger")}>
          {figure(row.today)}
        </span>
        <span className="text-muted"> / </span>
        <button
          type="button"
          className="text-accent underline"
          aria-label={`Cap for ${nameOf(row)}: ${row.cap === null ? "none" : figure(row.cap)}`}
          onClick={() =>
            showDialog((close) => (
              <OwnCapDialog scope={scope} spender={row} usual={report.caps[scope]} onClose={close} />
            ))
          }
        >
          {row.cap === null ? "none" : figure(row.cap)}
        </button>
      </>
    );
    return (
      <Breakdown
        by={by}
        rows={report[`${scope}s`]}
        nameOf={nameOf}
        onPick={(row) => onPick({ field, id: row.id, name: nameOf(row) })}
        today={report.everyone ? today : undefined}
      />
    );
  };
  return (
    <>
      {report.everyone && spenders("member", "Member", "userId")}
      {spenders("agent", "Agent", "agentId")}
      <Breakdown
        by="Model"
        rows={report.models}
        nameOf={({ id }) => id}
        onPick={({ id }) => onPick({ field: "model", id, name: id })}
      />
      <Breakdown by="Purpose" rows={report.purposes} nameOf={({ id }) => PURPOSES[id as Purpose]} />
      <Breakdown by="Day" rows={report.days.toReversed()} nameOf={dayName} />
    </>
  );
}

export default function UsageSettings(): ReactNode {
  const [days, setDays] = useState(30);
  const [only, setOnly] = useState<Only>();
  const filter = { days, ...(only && { [only.field]: only.id }) };
  const usage = useQuery({
    queryKey: ["usage", filter],
    queryFn: () => api("GET /api/usage", filter),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  return (
    <Loaded query={usage}>
      {(report) => {
        const { total, everyone, caps, members } = report;
        const estimated =
          total.estimatedTokens > 0 ? `, of which ${figure(total.estimatedTokens)} are estimated` : "";
        return (
          <>
            <Today report={report} cap={everyone ? caps.workspace : (members[0]?.cap ?? null)} />
            <div className="mb-6 flex flex-wrap items-center gap-3">
              <Select
                aria-label="Period"
                value={days}
                onChange={(event) => setDays(Number(event.target.value))}
              >
                {Object.entries(PERIODS).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </Select>
              {only && (
                <Button icon={X} className="max-w-full" onClick={() => setOnly(undefined)}>
                  <span className="truncate">Only {only.name}</span>
                </Button>
              )}
              <p role="status" className="text-muted">
                {figure(tokensOf(total))} tokens{estimated}
              </p>
            </div>
            {total.calls === 0 && (
              <EmptyState
                icon={Gauge}
                title="No tokens used in this period"
                description="Every call to a model is counted here."
              />
            )}
            <Tables report={report} onPick={setOnly} />
          </>
        );
      }}
    </Loaded>
  );
}
