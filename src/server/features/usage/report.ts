import { sql } from "kysely";
import { PANEL_AGENT } from "../../../shared/turns.ts";
import {
  PURPOSES,
  Totals,
  tokensOf,
  type UsageGroup,
  type UsageReport,
  type UsageSpender,
} from "../../../shared/usage.ts";
import { inBatches, isoTime } from "../../platform/database.ts";
import { requireMembership } from "../accounts/members.ts";
import type { Context } from "../operation.ts";
import { COLUMN, capOf, countedToday } from "./caps.ts";
import { DAY_MS, dayOf, nextDay } from "./days.ts";

export interface UsageFilter {
  days: number;
  userId?: string | undefined;
  agentId?: string | undefined;
  model?: string | undefined;
}

const AMOUNTS = Totals.keyof().options;
const SUMS = AMOUNTS.map((name) => sql<number>`cast(sum(${sql.ref(name)}) as bigint)`.as(name));

const sumOf = (groups: Totals[]): Totals =>
  Object.fromEntries(
    AMOUNTS.map((name) => [name, groups.reduce((sum, group) => sum + group[name], 0)]),
  ) as Totals;

const largestFirst = <T extends UsageGroup>(groups: T[]): T[] =>
  groups.sort((a, b) => tokensOf(b) - tokensOf(a) || a.id.localeCompare(b.id));

/** Names of members, and titles of only those agents and studies that the caller can open. */
async function namesOf({ db, actor }: Context, ids: string[]): Promise<Map<string, string>> {
  const names = new Map([[PANEL_AGENT.id, PURPOSES.panel as string]]);
  for (const batch of inBatches(ids)) {
    const users = db.selectFrom("users").select(["id", "name"]).where("id", "in", batch);
    for (const { id, name } of await users.execute()) names.set(id, name);
    const pages = db.selectFrom("pages").select(["id", "title", "scopeId"]).where("id", "in", batch);
    for (const { id, title, scopeId } of await pages.execute())
      if (actor.rights.has(scopeId)) names.set(id, title);
  }
  return names;
}

/** An admin's report covers everyone, and a member's only what was charged to them. */
export async function usageReport(context: Context, filter: UsageFilter): Promise<UsageReport> {
  const { db, actor } = context;
  const everyone = (await requireMembership(context)).role === "admin";
  const now = Date.now();
  const from = dayOf(now - (filter.days - 1) * DAY_MS);
  let rows = db.selectFrom("tokenUsage").select(SUMS).where("day", ">=", from);
  let today = countedToday(db);
  if (!everyone) {
    rows = rows.where("userId", "=", actor.userId);
    today = today.where("userId", "=", actor.userId);
  }
  for (const column of ["userId", "agentId", "model"] as const) {
    const value = filter[column];
    if (value) rows = rows.where(column, "=", value);
  }
  const by = (column: "day" | "model" | "purpose" | "userId" | "agentId"): Promise<UsageGroup[]> =>
    rows.select(sql.ref<string>(column).as("id")).groupBy(column).orderBy(column).execute();
  const caps = await db.selectFrom("tokenCaps").selectAll().execute();

  /** `idle` are listed even without usage, so that their caps can be seen and set. */
  async function spenders(scope: "member" | "agent", idle: string[]): Promise<UsageSpender[]> {
    const column = COLUMN[scope];
    const groups = new Map(idle.map((id) => [id, { ...sumOf([]), id }]));
    for (const group of await by(column)) if (group.id) groups.set(group.id, group);
    const spent = await today.select(sql.ref<string>(column).as("id")).groupBy(column).execute();
    const todays = new Map(spent.map(({ id, tokens }) => [id, tokens]));
    const names = await namesOf(context, [...groups.keys()]);
    return largestFirst([...groups.values()]).map((group) => {
      const cap = capOf(caps, scope, group.id);
      return {
        ...group,
        name: names.get(group.id) ?? null,
        today: todays.get(group.id) ?? 0,
        cap: cap?.tokens ?? null,
        ownCap: cap?.id === group.id,
      };
    });
  }

  const unfiltered = !filter.userId && !filter.agentId && !filter.model;
  const members = everyone ? await db.selectFrom("members").select("userId").execute() : [actor];
  const capped = everyone ? caps.filter(({ scope, id }) => scope === "agent" && id) : [];
  const days = await by("day");
  const usual = (scope: keyof UsageReport["caps"]): number | null => capOf(caps, scope)?.tokens ?? null;
  return {
    everyone,
    from,
    to: dayOf(now),
    resetsAt: isoTime(nextDay(now)),
    today: (await today.executeTakeFirstOrThrow()).tokens,
    caps: { workspace: usual("workspace"), member: usual("member"), agent: usual("agent") },
    total: sumOf(days),
    days,
    models: largestFirst(await by("model")),
    purposes: largestFirst(await by("purpose")),
    members: await spenders("member", unfiltered ? members.map(({ userId }) => userId) : []),
    agents: await spenders("agent", unfiltered ? capped.map(({ id }) => id) : []),
  };
}
