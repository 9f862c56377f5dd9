import { sql } from "kysely";
import type { CapScope, Purpose } from "../../../shared/usage.ts";
import { TurnFailure } from "../../agent/budget.ts";
import type { Db } from "../../platform/database.ts";
import { addJobs } from "../../platform/jobs.ts";
import type { Tables } from "../../platform/tables.ts";
import { dayOf, nextDay } from "./days.ts";

/** Whom a call is charged to, beside the workspace. */
export interface Spender {
  purpose: Purpose;
  userId?: string | undefined;
  agentId?: string;
}

export type CapRow = Tables["tokenCaps"];

export const COLUMN = { member: "userId", agent: "agentId" } as const;

/** Others in a chat read this too, so it names no member or agent. */
const WHOSE: Record<CapScope, string> = {
  workspace: "The workspace",
  member: "The member that this is charged to",
  agent: "This agent",
};

export class CapReached extends TurnFailure {
  readonly spender: Spender;

  constructor(spender: Spender, scope: CapScope, tokens: number) {
    super(
      "cap",
      `${WHOSE[scope]} has reached the daily cap of ${tokens.toLocaleString("en")} tokens. It resets at 00:00 UTC on ${dayOf(nextDay(Date.now()))}. An admin can raise it under Settings, Usage.`,
    );
    this.spender = spender;
  }
}

/** The row that holds for one member or agent: its own, else the default. */
export const capOf = (caps: CapRow[], scope: CapScope, id = ""): CapRow | undefined =>
  caps.find((cap) => cap.scope === scope && cap.id === id) ?? (id ? capOf(caps, scope) : undefined);

/** Today's rows that count against caps, and their sum. */
export const countedToday = (db: Db) =>
  db
    .selectFrom("tokenUsage")
    .select(sql<number>`cast(coalesce(sum("inputTokens" + "outputTokens"), 0) as bigint)`.as("tokens"))
    .where("day", "=", dayOf(Date.now()))
    .where("purpose", "!=", "ownKeys");

/** The cap that bars this spender now, if one does. Where none is set, it costs one small query. */
export async function reachedCap(db: Db, spender: Spender): Promise<CapReached | undefined> {
  if (spender.purpose === "ownKeys") return undefined;
  const ids = { workspace: "", member: spender.userId, agent: spender.agentId };
  const named = Object.values(ids).map((id) => id ?? "");
  const caps = await db.selectFrom("tokenCaps").selectAll().where("id", "in", named).execute();
  for (const scope of ["workspace", "member", "agent"] as const) {
    const id = ids[scope];
    const cap = id === undefined ? null : (capOf(caps, scope, id)?.tokens ?? null);
    if (cap === null) continue;
    const rows =
      scope === "workspace" ? countedToday(db) : countedToday(db).where(COLUMN[scope], "=", id ?? "");
    if ((await rows.executeTakeFirstOrThrow()).tokens >= cap) return new CapReached(spender, scope, cap);
  }
  return undefined;
}

/** Has a running job run again when the caps reset or change. The wait uses none of its attempts. */
export async function waitForCaps(db: Db, spender: Spender, kind: string, key: string): Promise<void> {
  await addJobs(db, kind, [key], nextDay(Date.now()));
  // A cap that was raised a moment ago found no job to wake.
  if (!(await reachedCap(db, spender))) await addJobs(db, kind, [key]);
}

/** The kinds of job that call `waitForCaps`. A study's deadline may fall on midnight too. */
const WAITING_KINDS = ["describe", "embed", "automate-ask"];

export async function wakeWaiting(trx: Db): Promise<void> {
  await trx
    .updateTable("jobs")
    .set({ runAt: Date.now() })
    .where("kind", "in", WAITING_KINDS)
    .where("runAt", "=", nextDay(Date.now()))
    .execute();
}
