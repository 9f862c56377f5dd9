import { CLOSED_AGENT, type Totals, type UsageGroup, type UsageSpender } from "../shared/usage.ts";
import { withServer } from "./connection.ts";
import { print } from "./terminal.ts";

interface Options {
  days: string;
  by: "member" | "agent" | "day" | "model" | "purpose";
  member?: string;
  agent?: string;
  model?: string;
  json?: boolean;
}

const figure = (count: number | null): string => count?.toLocaleString("en") ?? "none";
const amounts = ({ calls, inputTokens, outputTokens }: Totals): string[] =>
  [calls, inputTokens, outputTokens].map(figure);

const cells = (row: UsageGroup | UsageSpender): string[] =>
  "name" in row
    ? [row.name ?? CLOSED_AGENT, ...amounts(row), figure(row.today), figure(row.cap), row.id]
    : [row.id, ...amounts(row)];

/** The first column to the left, and the others to the right. */
function table(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return rows.map((row) =>
    row.map((cell, at) => cell[at === 0 ? "padEnd" : "padStart"](widths?.[at] ?? 0)).join("  "),
  );
}

export async function showUsage({ days, by, member, agent, model, json }: Options): Promise<void> {
  if (!/^\d+$/.test(days)) throw new Error(`--days must be a whole number; it is "${days}".`);
  const report = await withServer((api) =>
    api("GET /api/usage", { days: Number(days), userId: member, agentId: agent, model }),
  );
  const head = [
    by,
    "calls",
    "input",
    "output",
    ...(by === "member" || by === "agent" ? ["today", "cap", "id"] : []),
  ];
  print(json, report, [
    `${report.everyone ? "The workspace's" : "Your"} tokens from ${report.from} to ${report.to}, UTC`,
    "",
    ...table([head, ...report[`${by}s`].map(cells), ["Total", ...amounts(report.total)]]),
  ]);
}
